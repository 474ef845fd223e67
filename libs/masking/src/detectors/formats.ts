import { looksRandom } from '../judge/randomness';
import type { Scan } from '../scan';
import { eachMatch, endOf, nextIndex } from '../search';
import { type Format, PROBABLE, UNMISTAKABLE } from './provider-formats';

/** The start of a word, also after an escaped newline, a percent escape, or the `bot` of a Telegram URL. */
const WORD_START = String.raw`(?:(?<![A-Za-z0-9])|(?<=\\[nrt]|%[0-9A-F]{2}|/bot))`;
const SHORTEST_TOKEN = 16;

export const FORMAT_KINDS = [...UNMISTAKABLE, ...PROBABLE].map(([kind]) => kind);

function detector(formats: readonly Format[], accepts: (token: string) => boolean) {
  const choices = formats.map(([, pattern]) => `(${pattern.source})`).join('|');
  // Most places fail the lookaheads, which is far cheaper than failing every format. An earlier mask is a run of NUL.
  const any = new RegExp(`(?!\\0)${WORD_START}(?=[^\\s"',;\\0]{${SHORTEST_TOKEN}})(?:${choices})`, 'g');
  const rows = formats.map(([kind, , runsOn = '']) => ({
    kind,
    stop: new RegExp(`[^A-Za-z0-9${runsOn}]`, 'g'),
  }));

  return (scan: Scan): void => {
    const { text } = scan;
    if (text.length < SHORTEST_TOKEN) return;
    eachMatch(text, any, (match) => {
      const row = rows[match.indexOf(match[0], 1) - 1];
      if (!row) return undefined;
      let end = nextIndex(text, endOf(match), row.stop);
      while (text[end - 1] === '.') end--;
      if (accepts(text.slice(match.index, end))) scan.add(match.index, end, row.kind);
      return end;
    });
  };
}

export const findUnmistakableTokens = detector(UNMISTAKABLE, () => true);
export const findProbableTokens = detector(PROBABLE, looksRandom);
