// From anyone's text to text that is safe to show.
import { type Line as ConsoleLine, line, quoted, type Style, textOf } from '@holdpoint/console';
import type { Block, Line, Span } from './model';

const LONGEST_ESCAPE = 24;
const STYLES: Partial<Record<Style, Span['style']>> = {
  strong: 'strong',
  faint: 'faint',
  id: 'code',
  code: 'code',
  bad: 'strong',
};

/** Text of any number of lines, with whatever could hide something spelt out. */
export function visible(text: string): string {
  const rows = quoted(text).map((row) => textOf(row.slice(1)));
  return rows.some((row) => row.trim()) ? rows.join('\n') : '⟨blank⟩';
}

/** The longest start of `text` within `units` that ends neither in a surrogate pair nor in an escape. */
export function startOf(text: string, units: number): string {
  if (text.length <= units) return text;
  const start = text.slice(0, units).replace(/[\ud800-\udbff]$/, '');
  const opened = start.lastIndexOf('⟨');
  return opened > 0 && opened > start.lastIndexOf('⟩') && start.length - opened < LONGEST_ESCAPE
    ? start.slice(0, opened)
    : start;
}

/** Of text that is already visible. */
export const clipped = (text: string, units: number): string =>
  text.length <= units ? text : `${startOf(text, units - 1)}…`;

/** A name or a title on one line. */
export const brief = (text: string, units: number): string => clipped(textOf(line(text)), units);

export const strong = (text: string): Span => ({ text, style: 'strong' });
export const faint = (text: string): Span => ({ text, style: 'faint' });
export const mono = (text: string): Span => ({ text, style: 'code' });

type Absent = false | null | undefined;

/** Strings are taken as they are, so they must be our own words or already visible. */
export const words = (...parts: (string | Span | Absent)[]): Line =>
  parts.flatMap((part) =>
    !part ? [] : typeof part === 'string' ? [{ text: part }] : part.text ? [part] : [],
  );

/** A block of the lines that are there, or nothing. */
export function paragraph(...lines: (Line | Absent | '')[]): Block[] {
  const present = lines.filter((each): each is Line => Array.isArray(each) && each.length > 0);
  return present.length > 0 ? [{ type: 'text', lines: present }] : [];
}

/** Without the padding that lines it up in a terminal. */
export function fromConsole(spans: ConsoleLine): Line {
  const start = spans.findIndex(({ text }) => text.trim());
  const rest = start < 0 ? [] : spans.slice(start);
  return rest.map(({ text, style }) => ({ text: text.trim() ? text : ' ', style: style && STYLES[style] }));
}

export const plainOf = (block: Block): string =>
  block.type === 'text' ? block.lines.map(textOf).join('\n') : block.text;

/** Where there is no markup, a bar keeps someone else's lines from passing for ours. */
export const barredOf = (block: Block): string =>
  block.type === 'text' ? plainOf(block) : block.text.replace(/^/gm, '│ ');

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
