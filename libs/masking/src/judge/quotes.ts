import { matchAt, nextIndex } from '../search';

export interface Quoted {
  start: number;
  end: number;
  /** Just past the closing quote. */
  after: number;
}

/** A quote with any prefix (`b"`, `$'`, `@"`), escaped as often as it is nested in other strings. */
const OPENER = /(?:[bruNE]|[$@])?("""|'''|\\{0,7}["'])/y;
const LINE_END = /[\n\r]/g;

function closerOf(text: string, from: number, quote: string): number {
  for (let at = text.indexOf(quote, from); at >= 0; at = text.indexOf(quote, at + 1)) {
    if (quote === "'" || text[at - 1] !== '\\' || text[at - 2] === '\\') return at;
  }
  return -1;
}

export const opensQuote = (text: string, at: number): RegExpExecArray | null => matchAt(text, at, OPENER);

/** The string that starts here, if it is closed. Each search ends at the next quote like it, so all are linear. */
export function quotedAt(text: string, at: number): Quoted | undefined {
  const opener = opensQuote(text, at);
  if (!opener) return undefined;
  const [whole, quote = ''] = opener;
  const start = at + whole.length;
  const end = closerOf(text, start, quote);
  return end < 0 ? undefined : { start, end, after: end + quote.length };
}

export const lineEnd = (text: string, from: number): number => nextIndex(text, from, LINE_END);

/** The places of the quotes that close a string. Only a shell lets a string run over the end of a line. */
export function closingQuotes(text: string, isShell: boolean): Set<number> {
  const closing = new Set<number>();
  let open = '';
  for (let at = 0; at < text.length; at++) {
    const char = text.charAt(at);
    if (char === '\\' && open !== "'") at++;
    else if (char === '\n' && !isShell) open = '';
    else if (char === '#' && isShell && !open && /^\s?$/.test(text.charAt(at - 1))) at = lineEnd(text, at);
    else if (char === open) {
      closing.add(at);
      open = '';
    } else if (!open && (char === '"' || char === "'")) open = char;
  }
  return closing;
}
