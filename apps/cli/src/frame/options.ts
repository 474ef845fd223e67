// Parsers for commander's options, and its help.
import { CliError } from '@holdpoint/contracts/cli-error';
import { type Command, InvalidArgumentError, Option } from 'commander';

const UNIT_SECONDS: Record<string, number> = { '': 1, s: 1, m: 60, h: 3600, d: 86_400 };

/** `90`, `90s`, `5m`, `2h` or `30d`, as seconds. */
export function duration(text: string): number {
  const [, number, unit = ''] = /^(\d{1,9})([smhd]?)$/.exec(text) ?? [];
  const seconds = Number(number) * (UNIT_SECONDS[unit] ?? NaN);
  if (seconds >= 1) return seconds;
  throw new InvalidArgumentError('Give a duration of a second or more, such as 90, 90s, 5m, 2h or 30d.');
}

export const durationOption = (flag: string, description: string, defaultSeconds: number): Option =>
  new Option(`${flag} <duration>`, description)
    .argParser(duration)
    .default(defaultSeconds, `${defaultSeconds}s`);

export function wholeNumber(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number from 1.');
}

/** For an option that may be repeated. */
export const repeated = (text: string, earlier: string[] = []): string[] => [...earlier, text];

/** For names: the option may be repeated, and each value may be a list with commas. */
export const names = (text: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...text.split(',').map((name) => name.trim()),
];

/** For a repeated `--label NAME=VALUE`. */
export function labels(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (name === undefined || value === undefined) throw new InvalidArgumentError('Give it as NAME=VALUE.');
  if (Object.hasOwn(earlier, name)) throw new InvalidArgumentError('That label is given twice.');
  return { ...earlier, [name]: value };
}

/** One or more of a fixed set of words, in any letter case. */
export function someOf(known: readonly string[]) {
  const parse = (text: string, earlier?: string[]): string[] => {
    const all = names(text.toLowerCase(), earlier);
    if (all.every((word) => known.includes(word))) return [...new Set(all)];
    throw new InvalidArgumentError(`Use one of: ${known.join(', ')}.`);
  };
  KEEP_EVERY_VALUE.add(parse);
  return parse;
}

const KEEP_EVERY_VALUE = new Set<unknown>([repeated, names, labels]);

/** Commander would keep only one of two values, also where one stands before a subcommand and one after it. */
export function refuseSecondValues(command: Command, given = new Map<string, string>()): void {
  for (const option of command.options) {
    if (option.isBoolean() || option.negate || option.variadic || KEEP_EVERY_VALUE.has(option.parseArg))
      continue;
    const name = option.name();
    command.on(`option:${name}`, (value: string) => {
      if (given.has(name) && given.get(name) !== value)
        throw new CliError('usage', `--${name} is given twice, and takes one value. Nothing was done.`);
      given.set(name, value);
    });
  }
  for (const each of command.commands) refuseSecondValues(each, given);
}

export const GATE_HELP = "The gate's id, or enough of its start to match only one";
export const FILE_HELP = 'YAML or JSON, or - for standard input';

/** For `command.addHelpText('after', …)`. */
export const examples = (...lines: string[]): string =>
  `\nExamples:\n${lines.map((example) => `  ${example}`).join('\n')}`;
