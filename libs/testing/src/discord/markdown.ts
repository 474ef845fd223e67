// Reads markdown as Discord's clients do: at each position the first rule that matches wins.

export interface Shown {
  text: string;
  live: string[];
}

type Rule = [pattern: RegExp, show: (match: RegExpExecArray) => Shown];

const inert = (text = ''): Shown => ({ text, live: [] });
/** A zero-width space beside a backtick is the only way to keep it from closing code, and nobody sees it. */
const code = (text = '') => inert(text.replaceAll('`\u200b', '`'));
const alive = ([whole, address]: RegExpExecArray): Shown => ({
  text: address ?? whole,
  live: [address ?? whole],
});
const inner = (match: RegExpExecArray) => readMarkdown(match[1] ?? '');

const RULES: Rule[] = [
  [/```(?:[\w+.#-]+?\n)?\n*([^\n][^]*?)\n*```/y, (match) => code(match[1])],
  [/(?<=^|\n) *>>> ([^]*)/y, inner],
  [/(?<=^|\n) *> ([^\n]*)/y, inner],
  [/(?<=^|\n) *(?:#{1,3}|-#|[-*]|\d+\.) +([^\n]+)/y, inner],
  [/\\([^0-9A-Za-z\s])/y, (match) => inert(match[1])],
  [/(`+)([^]*?[^`])\1(?!`)/y, (match) => code(match[2])],
  [
    /\[((?:\\[^]|[^\\\]])+)\]\(\s*<?([^\s>)]+)>?\s*\)/y,
    (match) => ({ text: inner(match).text, live: [match[2] ?? ''] }),
  ],
  [/<(?:@[!&]?\d+|#\d+|\/[^:>]+:\d+|a?:\w+:\d+|t:-?\d+(?::\w)?|id:\w+)>|@everyone|@here/y, alive],
  [/<([a-z]+:[^\s>]+)>/iy, alive],
  [/(?:https?|steam|discord):\/\/[^\s<]+|discord(?:app)?\.(?:gg|com|gift|new)\/[^\s<]+/iy, alive],
  [/:(?!\d+:)[\w+-]+:/y, alive],
  [/\*\*((?:\\[^]|[^\\])+?)\*\*(?!\*)/y, inner],
  [/__((?:\\[^]|[^\\])+?)__(?!_)/y, inner],
  [/\*(?=\S)((?:\\[^]|[^\\*])+?)\*(?!\*)/y, inner],
  [/\b_((?:\\[^]|[^\\_])+?)_\b/y, inner],
  [/~~([^]+?)~~/y, inner],
  // A spoiler hides its text.
  [/\|\|[^]+?\|\|/y, () => inert()],
];

export function readMarkdown(source: string): Shown {
  const shown = inert();
  let at = 0;
  while (at < source.length) {
    const { length, text, live } = readAt(source, at);
    shown.text += text;
    shown.live.push(...live);
    at += length;
  }
  return shown;
}

function readAt(source: string, at: number): Shown & { length: number } {
  for (const [pattern, show] of RULES) {
    pattern.lastIndex = at;
    const match = pattern.exec(source);
    if (match) return { ...show(match), length: match[0].length };
  }
  return { ...inert(source[at]), length: 1 };
}
