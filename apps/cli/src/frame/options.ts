// Parsers for commander's options.
import { InvalidArgumentError } from 'commander';

const UNIT_SECONDS: Record<string, number> = { '': 1, s: 1, m: 60, h: 3600, d: 86_400 };

/** `90`, `90s`, `5m`, `2h` or `30d`, as seconds. */
export function duration(text: string): number {
  const [, number, unit = ''] = /^(\d{1,9})([smhd]?)$/.exec(text) ?? [];
  const seconds = Number(number) * (UNIT_SECONDS[unit] ?? NaN);
  if (seconds >= 1) return seconds;
  throw new InvalidArgumentError('Give a duration of a second or more, such as 90, 90s, 5m, 2h or 30d.');
}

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
