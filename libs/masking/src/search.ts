// Long runs are measured by searching for what ends them, so no expression needs an open-ended quantifier.

/** Where the global expression `stop` next matches, or the end of the text. */
export function nextIndex(text: string, from: number, stop: RegExp): number {
  stop.lastIndex = from;
  return stop.exec(text)?.index ?? text.length;
}

/** Runs a sticky expression at one place, or a global one from that place on. */
export function matchAt(text: string, at: number, pattern: RegExp): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

export const endOf = (match: RegExpExecArray): number => match.index + match[0].length;

/** Visits each match of a global expression. `visit` may return a later place from which to go on. */
export function eachMatch(
  text: string,
  pattern: RegExp,
  visit: (match: RegExpExecArray) => number | void,
): void {
  for (let match = matchAt(text, 0, pattern); match;) {
    match = matchAt(text, Math.max(visit(match) ?? 0, endOf(match), match.index + 1), pattern);
  }
}

export const wordSet = (words: string): ReadonlySet<string> =>
  new Set(words.trim().split(/\s/).filter(Boolean));
