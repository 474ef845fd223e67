// Values that are named by their column: in an SQL insert, a CSV file or a Markdown table.
import { atMost, type Hint, hintOfName } from '../judge/names';
import { lineEnd, quotedAt } from '../judge/quotes';
import type { Scan } from '../scan';
import { eachMatch, endOf, matchAt } from '../search';

const INSERT = /\(([\w\s,"`[\]]{1,1000})\)\s{0,20}VALUES\s{0,20}\(/gi;
const SQL_EXPRESSION = /(?:[^,()'\n]|\([^()\n]{0,100}\)){0,200}/y;
const SQL_NEXT = /\s{0,20}(?:,|(\)\s{0,20},\s{0,20}\())\s{0,20}/y;
const HEADER = /(?<=^|\n)\|?[A-Za-z_" -]{1,40}([,|\t])(?:[\w" -]{1,40}\1){0,40}[\w" -]{0,40}(?=\r?\n)/g;

function hintsOfColumns(names: readonly string[]): (Hint | undefined)[] | undefined {
  const hints = names.map((name) => hintOfName(name.trim()));
  return hints.some(Boolean) ? hints : undefined;
}

function readInsert(scan: Scan, match: RegExpExecArray): number {
  const { text } = scan;
  const hints = hintsOfColumns((match[1] ?? '').split(','));
  let at = endOf(match);
  if (!hints) return at;
  for (let column = 0; ;) {
    const [quoted, hint] = [quotedAt(text, at), hints[column]];
    if (quoted && hint) scan.literal(quoted.start, quoted.end, hint);
    at = quoted?.after ?? at + (matchAt(text, at, SQL_EXPRESSION)?.[0].length ?? 0);
    const next = matchAt(text, at, SQL_NEXT);
    if (!next) return at;
    [at, column] = [endOf(next), next[1] ? 0 : column + 1];
  }
}

function readRows(scan: Scan, header: RegExpExecArray): number {
  const { text } = scan;
  const separator = header[1] ?? ',';
  const hints = hintsOfColumns(header[0].split(separator));
  let at = endOf(header);
  while (hints && at < text.length) {
    let start = at + (text[at] === '\r' ? 2 : 1);
    const end = lineEnd(text, start);
    const cells = text.slice(start, end).split(separator);
    if (cells.length !== hints.length) break;
    cells.forEach((cell, column) => {
      const [hint, value] = [hints[column], cell.trim().replace(/^["`]|["`]$/g, '')];
      const from = start + cell.indexOf(value);
      if (hint && !/[\s()]/.test(value)) scan.literal(from, from + value.length, atMost('likely', hint));
      start += cell.length + 1;
    });
    at = end;
  }
  return at;
}

export function findInTables(scan: Scan): void {
  eachMatch(scan.text, INSERT, (match) => readInsert(scan, match));
  eachMatch(scan.text, HEADER, (match) => readRows(scan, match));
}
