import { hookOptions } from '@holdpoint/coding-agents/hook-options';
import { buildProgram } from './program';

/** Every option that takes a value, with the words that lead to its command. */
const optionsOf = (command, path = []) => [
  ...command.options.filter(({ required }) => required).map((option) => [path, option]),
  ...command.commands.flatMap((each) => optionsOf(each, [...path, each.name()])),
];
const commandAt = (program, path) =>
  path.reduce((parent, name) => parent.commands.find((each) => each.name() === name), program);

const PAIRS = [
  ['11', '22'],
  ['a=1', 'b=2'],
  ['admin', 'auditor'],
  ['2030-01-01', '2031-01-01'],
];

function valueAfter(path, option, values) {
  const command = commandAt(buildProgram(), path);
  try {
    command.parseOptions(values.flatMap((value) => [option.long, value]));
    return { value: command.getOptionValue(option.attributeName()) };
  } catch (error) {
    return { error };
  }
}

test('no option of any command drops one of two values', () => {
  const options = optionsOf(buildProgram());
  const dropping = options.filter(([path, option]) => {
    if (option.argChoices?.length === 1) return false;
    const pairs = option.argChoices ? [option.argChoices.slice(0, 2)] : PAIRS;
    const pair = pairs.find(([value]) => !valueAfter(path, option, [value]).error);
    const { value, error } = valueAfter(path, option, pair);
    return error
      ? !/given twice/.test(error.message)
      : typeof value !== 'object' || Object.keys(value).length !== 2;
  });
  expect(options.length).toBeGreaterThan(100);
  expect(dropping.map(([path, { long }]) => [...path, long].join(' '))).toEqual([]);
});

test('nor is one dropped that stands before the command', async () => {
  const parsed = buildProgram().parseAsync(['--data', 'a', 'whoami', '--data', 'b'], { from: 'user' });
  await expect(parsed).rejects.toThrow('--data is given twice');
});

test('nor by the hook, which reads its own', () => {
  expect(() => hookOptions(['--lease', '5', '--lease', '6'])).toThrow('--lease is given twice');
});
