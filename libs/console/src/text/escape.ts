/** What a span means. Each surface chooses how that looks. */
export type Style = 'strong' | 'faint' | 'id' | 'code' | 'good' | 'bad' | 'warning' | 'escape';

/** Text that is safe to show: it holds no control, invisible or bidirectional character. */
export interface Span {
  text: string;
  style?: Style;
  /** What stands in its place on the further rows of a line that is wrapped. */
  continuation?: string;
}

const UNSEEN = String.raw`\p{C}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\u2800\ufffc\u{1d159}`;
const HIDING = new RegExp(
  [
    // Deeper than any sane indentation.
    ' {33,}',
    // The opening bracket too, so that typed text cannot pose as an escape.
    String.raw`(?! )[${UNSEEN}\p{Zs}⟨]`,
    // A tower of accents covers the rows around it.
    String.raw`(?<=\p{M}{4})\p{M}`,
  ].join('|'),
  'gu',
);
const NAMES: Record<string, string> = { '\0': 'NUL', '\t': 'TAB', '\n': 'LF', '\r': 'CR', '\x1b': 'ESC' };

function escapeOf(hidden: string, times: number): string {
  if (hidden.startsWith(' ')) return `⟨${hidden.length} spaces⟩`;
  const hex = (hidden.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0');
  return `⟨${NAMES[hidden] ?? `U+${hex}`}${times > 1 ? ` ×${times}` : ''}⟩`;
}

/** Any text as spans of one line, with whatever could hide or disguise something spelt out, as in `⟨U+202E⟩`. */
export function styled(style: Style | undefined, text: string): Span[] {
  const spans: Span[] = [];
  let [end, last, times] = [0, '', 0];
  for (const { 0: hidden, index } of text.matchAll(HIDING)) {
    if (index > end) spans.push({ text: text.slice(end, index), style });
    times = index === end && hidden === last ? times + 1 : 1;
    if (times > 1) spans.pop();
    spans.push({ text: escapeOf(hidden, times), style: 'escape' });
    [end, last] = [index + hidden.length, hidden];
  }
  if (end < text.length) spans.push({ text: text.slice(end), style });
  return spans;
}

const UNSEEN_IN_JSON = new RegExp(`[${UNSEEN}]`, 'gu');

/** As `\uXXXX` escapes, one for each UTF-16 unit. */
export const unitEscapes = (text: string): string =>
  text.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** The same JSON value, from compact JSON text, with nothing in it that a terminal would act on. */
export const escapeJson = (json: string): string => json.replace(UNSEEN_IN_JSON, unitEscapes);
