// Turns text into Postgres's tsvector and tsquery. Its own parser would keep an address or a path as one word, cannot
// split Japanese, and folds no accent in the C locale, so the words are made here, the same on every server.
import { ProblemError } from '@holdpoint/contracts';

const LETTER = String.raw`[\p{L}\p{N}\p{M}]`;
/** Scripts that put no space between words, or none before a particle. Each of their letters counts as a word. */
const UNSPACED = ['Han', 'Hiragana', 'Katakana', 'Hangul', 'Thai', 'Lao', 'Khmer', 'Myanmar']
  .map((script) => String.raw`\p{scx=${script}}`)
  .join('');
const SPACED = `[${LETTER}--[${UNSPACED}]]`;
const WORD = new RegExp(String.raw`${SPACED}+|${LETTER}|\p{Extended_Pictographic}`, 'gv');
/** Only so much of a word counts. */
const START = /^.{1,32}/u;
/** It ends between two words. Normalising a run of marks takes the square of its length, so a piece is short. */
const PIECE = /[^]{1,1000}[\p{L}\p{N}\p{M}]{0,100}[\p{M}\uff9e\uff9f]{0,4}/gu;
/** Accents, the vowel points of Hebrew and Arabic, and what cannot be seen. */
const IGNORED = /[\u0300-\u036f]|[\u0591-\u05bd]|[\u064b-\u065f]|\p{Default_Ignorable_Code_Point}/gu;
const PLAIN: Record<string, string> = { ß: 'ss', æ: 'ae', œ: 'oe', ø: 'o', ł: 'l', đ: 'd', ı: 'i', ς: 'σ' };
const NOT_PLAIN = new RegExp(`[${Object.keys(PLAIN).join('')}]`, 'g');
/** Where a part starts inside a word: `create|Refund`, `HTTP|Server`, `ORD|00|123`. */
const PART = /(?<=\p{Ll})\p{Lu}|(?<=\p{Lu})\p{Lu}(?=\p{Ll}{2})|(?<=\p{L})\d(?=\d\d)|(?<=(?<!\d)0+)[1-9]/gu;
/** A word with more is random, like a hash. */
const MOST_PARTS = 4;

// What a tsvector holds, with room to spare.
const [MOST_PLACES, MOST_REPEATS, MOST_BYTES] = [16_000, 250, 400_000];
/** Marks a text that is too long for the places of its words to be kept. No text has it as a word. */
const UNORDERED = "'~'";
const MOST_TERMS = 32;

function wordsIn(text: string): string[] {
  // A URL writes an address's @ as %40.
  const folded = text
    .normalize('NFKD')
    .replace(IGNORED, '')
    .normalize('NFC')
    .replace(/%40(?=[a-z])/gi, '@');
  return (folded.match(WORD) ?? []).map((word) => (word.length > 32 ? START.exec(word)![0] : word));
}

// A word has no quote or backslash, so nothing in it needs escaping.
const lexemeOf = (word: string) => `'${word.toLowerCase().replace(NOT_PLAIN, (letter) => PLAIN[letter]!)}'`;

/** The word, and the rest of it from each of its parts. */
function formsOf(word: string): string[] {
  const parts = /^(?:.[a-z]*|[1-9]\d*)$/.test(word) ? [] : [...word.matchAll(PART)];
  return parts.length > MOST_PARTS ? [word] : [word, ...parts.map(({ index }) => word.slice(index))];
}

/**
 * None for a text with no word, and several only for one with more different words than a tsvector takes.
 * `pause` is awaited between the pieces of a long text.
 */
export async function vectorsOf(text: string, pause?: () => Promise<void>): Promise<string[]> {
  const places = new Map<string, number[]>();
  let [place, isOrdered] = [0, true];
  for (const piece of text.match(PIECE) ?? []) {
    await pause?.();
    for (const word of wordsIn(piece)) {
      if (++place > MOST_PLACES) isOrdered = false;
      for (const lexeme of formsOf(word).map(lexemeOf)) {
        const known = places.get(lexeme);
        if (!known) places.set(lexeme, [place]);
        else if (isOrdered) isOrdered = known.push(place) <= MOST_REPEATS;
      }
    }
  }
  if (places.size === 0) return [];
  const ordered = isOrdered && Array.from(places, ([lexeme, at]) => `${lexeme}:${at.join()}`).join(' ');
  if (ordered && Buffer.byteLength(ordered) <= MOST_BYTES) return [ordered];

  const vectors: string[][] = [];
  let bytes = Infinity;
  for (const lexeme of places.keys()) {
    if (bytes > MOST_BYTES) [bytes, vectors[vectors.length]] = [0, [UNORDERED]];
    bytes += Buffer.byteLength(lexeme);
    vectors.at(-1)!.push(lexeme);
  }
  return vectors.map((lexemes) => lexemes.join(' '));
}

/**
 * Every term must match. A term ends at a space, and its words must follow each other, the last by its start. One in
 * double quotes may have spaces, and its last word must be whole. Any other sign only separates words.
 */
export function queryOf(typed: string): string {
  const terms = [...typed.matchAll(/["“„]([^"“”]*)["“”]|[^\s"“”„]+/g)].flatMap(([term, quoted]) => {
    const words = wordsIn(term);
    if (words.length === 0) return [];
    // One letter would be the start of a large part of all words.
    const isWhole = quoted !== undefined || words.at(-1)!.length === 1;
    const lexemes = words.map(lexemeOf);
    if (!isWhole) lexemes.push(`${lexemes.pop()}:*`);
    return words.length === 1
      ? lexemes
      : `(${lexemes.join(' <-> ')} | ${[UNORDERED, ...lexemes].join(' & ')})`;
  });
  if (terms.length === 0)
    throw new ProblemError(
      'invalid_request',
      'The search has no letter or digit. Signs alone cannot be found.',
    );
  if (terms.length > MOST_TERMS)
    throw new ProblemError('invalid_request', `The search has over ${MOST_TERMS} words. Use the rarest few.`);
  return terms.join(' & ');
}
