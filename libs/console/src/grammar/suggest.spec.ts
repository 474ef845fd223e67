import { ExactNumber, mergePatch, writeJson } from '@holdpoint/contracts/json';
import { SEED } from '@holdpoint/testing';
import fc from 'fast-check';
import { CommandError } from '../errors';
import { requestOf } from '../execute';
import { parseLine } from './command';
import { argumentsOf, parseSuggestion } from './suggest';

const args = { amount: 900, code: '007', to: { city: 'Oslo', urgent: false }, tags: ['a'], memo: null };
const gateWith = (args) => ({ ask: { kind: 'tool', name: 'refund', args } });
const sent = (flags) => requestOf(parseLine(`reject k3f9 ${flags}`), gateWith(args));

test.each([
  ['--suggest amount=500', { amount: 500 }],
  ['—suggest code=008', { code: '008' }],
  ['--suggest amount=9007199254740993', { amount: new ExactNumber('9007199254740993') }],
  ['--suggest to.city="New York=1" --suggest=to.urgent=true', { to: { city: 'New York=1', urgent: true } }],
  [`--suggest tags='["b"]' --suggest memo='"x"'`, { tags: ['b'], memo: 'x' }],
  [`--suggest '{"amount": 5, "tags": null}'`, { amount: 5, tags: null }],
])('reject %s', (flags, suggest) => {
  expect(sent(`${flags} too much`)).toEqual({ verdict: 'reject', note: 'too much', suggest });
});

test.each([
  ['--suggest amount=1,500', 'amount must be a number'],
  ['--suggest amount=null', 'amount must be a number'],
  ['--suggest to.urgent=yes', 'must be true or false'],
  ['--suggest ammount=5', 'this call has amount, code, to.city'],
  ['--suggest 500', 'takes NAME=VALUE'],
  ['--suggest {"amount":5}', 'in single quotes'],
  ['--suggest amount=5 --suggest amount=6', 'two values'],
  ['--suggest', 'needs a value'],
])('reject %s says what is wrong', (flags, words) => {
  expect(() => sent(flags)).toThrow(words);
});

test('an approval takes no --suggest, which would run the call unchanged', () => {
  expect(() => parseLine('approve k3f9 --suggest amount=5')).toThrow('not a flag of this command');
});

test('any text is refused, or changes only the argument that it names', () => {
  const all = argumentsOf(args);
  const text = fc.oneof(fc.string(), fc.json({ maxDepth: 1 }));
  const property = fc.property(fc.constantFrom(...all), text, ({ path }, value) => {
    let patch;
    try {
      patch = parseSuggestion([`${path.join('.')}=${value}`], gateWith(args));
    } catch (error) {
      return expect(error).toBeInstanceOf(CommandError);
    }
    const others = (list) => writeJson(list.filter((each) => !`${each.path},`.startsWith(`${path},`)));
    expect(others(argumentsOf(mergePatch(args, patch)))).toBe(others(all));
  });
  fc.assert(property, { seed: SEED, numRuns: 500 });
});
