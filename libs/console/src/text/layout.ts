import { eastAsianWidth } from 'get-east-asian-width';
import { type Span, type Style, styled } from './escape';
import { faint, type Line, line, type Part, textOf } from './line';

const MOST_BLANK_LINES = 3;

function columnsOf(character: string): number {
  if (character < '\u0300') return 1;
  return /[\p{Mn}\p{Me}]/u.test(character) ? 0 : eastAsianWidth(character.codePointAt(0)!);
}

/** Terminal columns. */
export function widthOf(spans: Line): number {
  let width = 0;
  for (const character of textOf(spans)) width += columnsOf(character);
  return width;
}

const spaces = (width: number): Span => ({ text: ' '.repeat(Math.max(0, width)) });
export const padded = (spans: Line, width: number): Line => [...spans, spaces(width - widthOf(spans))];

/** Marks the start of a line as a margin, which stays blank on the further rows if the line is wrapped. */
export const margin = (spans: Line): Line =>
  spans.map((span) => ({ ...span, continuation: spaces(widthOf([span])).text }));
export const indented = (lines: Line[], width = 2): Line[] =>
  lines.map((spans) => [...margin([spaces(width)]), ...spans]);

/** Text that is laid out already, such as YAML. */
export const verbatim = (text: string): Line[] =>
  text
    .trimEnd()
    .split('\n')
    .map((row) => line(row));

/** A bar before quoted text. None of our own lines starts with it. */
export const BAR: Span = { text: '│ ', style: 'faint', continuation: '┆ ' };

/** Text of any number of lines, each behind a bar so that it cannot pass for one of ours. */
export function quoted(text: string, style?: Style): Line[] {
  const lines: Line[] = [];
  let blanks: string[] = [];
  const add = (row: string) => lines.push([BAR, ...styled(style, row)]);
  const addBlanks = () => {
    if (blanks.length <= MOST_BLANK_LINES) blanks.forEach(add);
    else lines.push([BAR, { text: `⟨${blanks.length} blank lines⟩`, style: 'escape' }]);
    blanks = [];
  };
  for (const row of text.split('\n')) {
    if (/^ *$/.test(row)) blanks.push(row);
    else {
      addBlanks();
      add(row);
    }
  }
  addBlanks();
  return lines;
}

/** Splits a line after as many columns as fit, and at least one character. */
function split(spans: Line, columns: number): [Line, Line] {
  let width = 0;
  for (const [index, span] of spans.entries()) {
    let at = 0;
    for (const character of span.text) {
      const next = width + columnsOf(character);
      if (next > columns && width > 0) {
        return [
          [...spans.slice(0, index), { ...span, text: span.text.slice(0, at) }],
          [{ ...span, text: span.text.slice(at) }, ...spans.slice(index + 1)],
        ];
      }
      [width, at] = [next, at + character.length];
    }
  }
  return [spans, []];
}

/** For lists: at most so many columns, with an ellipsis that says how much is missing. */
export function cut(spans: Line, columns: number): Line {
  const [start, rest] = split(spans, columns);
  const ellipsis = faint(`… (+${[...textOf(rest)].length} cut)`);
  return widthOf(rest) <= widthOf(ellipsis) ? spans : [...start, ...ellipsis];
}

/**
 * Breaks a line that has a margin into rows that each keep it. Left to the terminal, a long value would
 * run on at the left edge, where it could pass for a line of ours.
 */
export function wrapped(spans: Line, columns: number): Line[] {
  const start = spans.findIndex((span) => span.continuation === undefined);
  if (start <= 0 || widthOf(spans) <= columns) return [spans];
  const first = spans.slice(0, start);
  const further = first.map((span) => ({ ...span, text: span.continuation ?? '' }));
  const room = Math.max(8, columns - widthOf(first));
  const cells = spans
    .slice(start)
    .flatMap(({ text, style }) => Array.from(text, (text) => ({ text, style })));
  const rows: Line[] = [];
  for (let at = 0; at < cells.length;) {
    let [end, width, afterSpace] = [at, 0, 0];
    for (; end < cells.length && (width += columnsOf(cells[end]?.text ?? '')) <= room; end++) {
      if (cells[end]?.text === ' ' && width > room / 2) afterSpace = end + 1;
    }
    if (end < cells.length && afterSpace) end = afterSpace;
    rows.push([...(at === 0 ? first : further), ...merged(cells.slice(at, end))]);
    at = end;
  }
  return rows;
}

function merged(cells: Span[]): Line {
  const spans: Line = [];
  for (const cell of cells) {
    const last = spans.at(-1);
    if (last && last.style === cell.style) last.text += cell.text;
    else spans.push({ ...cell });
  }
  return spans;
}

/** Aligned columns under faint headings. */
export function table(headings: string[], rows: Part[][]): Line[] {
  const cells = [headings.map(faint), ...rows.map((row) => row.map((cell) => line(cell)))];
  const widths = headings.map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, widthOf(row[column] ?? [])), 0),
  );
  return cells.map((row) =>
    row.flatMap((cell, column) =>
      column === row.length - 1 ? cell : padded(cell, (widths[column] ?? 0) + 2),
    ),
  );
}

/** A name in the margin, and its value beside it. A value of no lines leaves the field out. */
export function field(name: string, ...values: Part[]): Line[] {
  return fieldOf(
    name,
    values.filter(Boolean).map((value) => line(value)),
  );
}

export function fieldOf(name: string, lines: Line[]): Line[] {
  const [first, further] = [`${name} `, ''].map((label) => margin(padded(faint(label), 12)));
  return lines.map((value, index) => line(index === 0 ? first : further, value));
}
