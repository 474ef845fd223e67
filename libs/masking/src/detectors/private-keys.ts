// A marker proves nothing, since anyone can type one. Only the lines of base64 that follow it are masked.
import { couldRun } from '../judge/executable';
import { isPath } from '../judge/harmless';
import type { Scan } from '../scan';
import { eachMatch, endOf, matchAt, nextIndex } from '../search';

const BEGIN =
  /BEGIN [A-Z0-9 ]{0,30}(?:PRIVATE KEY(?: BLOCK)?|SECRET KEY BLOCK|OpenVPN Static key V1) ?-{4,5}|Private-Lines: \d{1,3}/g;
/** What lies between two lines of a key in a file, a diff, a quoted mail, or a string in source code. */
const GAP =
  /(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,120}|\\{1,4}[nr]|\\\n|\n[-+#>](?=[ "'A-Za-z0-9/])|[\s"',\0]|[+.](?=\s)){0,200}/y;
const PLAIN_GAP = /^(?:\\{1,4}[nr]|\r?\n[-+]?[ \t]{0,40}){1,4}$/;
const BASE64_END = /[^A-Za-z0-9+/=]/g;
const FULL_LINE = 32;

export function findPrivateKeys(scan: Scan): void {
  const { text } = scan;
  eachMatch(text, BEGIN, (marker) => {
    let at = endOf(marker);
    let block: { start: number; end: number } | undefined;
    for (;;) {
      const gap = matchAt(text, at, GAP)?.[0] ?? '';
      const start = at + gap.length;
      const end = nextIndex(text, start, BASE64_END);
      const line = text.slice(start, end);
      const isKey =
        line.length >= FULL_LINE ? !isPath(line) : /=$/.test(line) || (line.length >= 4 && !couldRun(line));
      if (!isKey || (line.length < FULL_LINE && /^\w{2,31}=$/.test(line) && line.length % 4 !== 0)) break;
      if (block && PLAIN_GAP.test(gap)) block.end = end;
      else {
        if (block) scan.add(block.start, block.end, 'private-key');
        block = { start, end };
      }
      at = end;
    }
    if (block) scan.add(block.start, block.end, 'private-key');
    return at;
  });
}
