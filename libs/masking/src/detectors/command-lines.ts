// Command lines turn up inside scripts, source code and prose, so this splits words rather than parses shell.
import { quotedAt } from '../judge/quotes';
import type { Scan } from '../scan';
import { eachMatch, matchAt, nextIndex } from '../search';
import { secretArguments } from './arguments';
import { PROGRAMS } from './programs';

const PROGRAM = new RegExp(
  String.raw`(?:(?<![\w./-])|(?<=bin/|\./|\\n))(?:${[...PROGRAMS.keys()].join('|')})(?:\.exe)?(?:(?=[ \t])|(\\?["'])(?=,))`,
  'g',
);
/** Spaces, a continued line, or the comma between two strings of a list. */
const GAP = /(?:[ \t]|\\\r?\n|(?<=["']),\s{0,40}\[?){0,200}/y;
const BARE_END = /[\s"'`;&|<>()\\]/g;

interface Word {
  text: string;
  /** Where the word's character `n` is in the text: `start + n`, and `shift` more from `quotedFrom` on. */
  start: number;
  quotedFrom: number;
  shift: number;
}

/** Reads to the end of the command, or to a word that an earlier reading took, so none is read twice. */
function readWords(text: string, from: number, taken: Uint8Array): Word[] {
  const words: Word[] = [];
  for (let at = from; at < text.length && !taken[at];) {
    taken[at] = 1;
    const bareEnd = text[at] === '$' && quotedAt(text, at) ? at : nextIndex(text, at, BARE_END);
    const quoted = quotedAt(text, bareEnd);
    if (!quoted && bareEnd === at) break;
    // A quote that hugs the end of a word and has a space or bracket after it closes an outer string.
    const closes = bareEnd > at && /^[\s),;\]}]?$/.test(text.charAt(quoted?.start ?? bareEnd));
    const inner = quoted && !closes ? text.slice(quoted.start, quoted.end) : '';
    const shift = (quoted?.start ?? bareEnd) - bareEnd;
    words.push({ text: text.slice(at, bareEnd) + inner, start: at, quotedFrom: bareEnd - at, shift });
    if (quoted && closes) break;
    at = quoted?.after ?? bareEnd;
    at += matchAt(text, at, GAP)?.[0].length ?? 0;
  }
  return words;
}

export function findInCommandLines(scan: Scan): void {
  let taken: Uint8Array | undefined;
  eachMatch(scan.text, PROGRAM, (match) => {
    taken ??= new Uint8Array(scan.text.length);
    const words = readWords(scan.text, match.index - (match[1]?.length ?? 0), taken);
    for (const { index, start, end, hint } of secretArguments(words.map(({ text }) => text))) {
      const word = words[index];
      if (!word) continue;
      const isQuoted = start >= word.quotedFrom;
      const origin = word.start + (isQuoted ? word.shift : 0);
      const last = Math.min(end ?? Infinity, isQuoted ? word.text.length : word.quotedFrom);
      scan.literal(origin + start, origin + last, hint);
    }
  });
}
