/** A stretch of text to hide. `end` is exclusive. */
export interface Span {
  start: number;
  end: number;
  kind: string;
}

/** Stands in for each character of an earlier mask, so that no rule reads a mask's own words. */
export const BLANK = '\0';

const MASK = /\[masked:([a-z][a-z0-9-]{0,39})\]/g;

export const maskOf = (kind: string): string => `[masked:${kind}]`;

export const MASKED_NAME = maskOf('name');

/** Only a kind that we write counts as a mask, so a secret cannot shelter inside an imitation. */
export function blankMasks(text: string, isKind: (kind: string) => boolean): string {
  if (!text.includes('[masked:')) return text;
  const blanks = new Map<string, string>();
  return text.replace(MASK, (mask, kind: string) => {
    if (!blanks.has(kind)) blanks.set(kind, isKind(kind) ? BLANK.repeat(mask.length) : mask);
    return blanks.get(kind)!;
  });
}

export const isAllBlank = (text: string): boolean =>
  text.startsWith(BLANK) && text === BLANK.repeat(text.length);

/** Joins spans that overlap. Of two that start together, the one found first names the kind. */
function merged(spans: readonly Span[]): Span[] {
  const result: Span[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    const last = result.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else result.push({ ...span });
  }
  return result;
}

/** Hides the spans, leaving alone the earlier masks, which are where `blanked` differs from `text`. */
export function hide(
  text: string,
  blanked: string,
  spans: readonly Span[],
  write: (span: Span) => string,
): string {
  let result = '';
  let copied = 0;
  const replace = (start: number, end: number, kind: string) => {
    if (start >= end) return;
    result += text.slice(copied, start) + write({ start, end, kind });
    copied = end;
  };
  const hasMasks = text !== blanked;
  for (const { start, end, kind } of merged(spans)) {
    let from = start;
    for (let at = start; hasMasks && at < end; at++) {
      if (text.charCodeAt(at) === blanked.charCodeAt(at)) continue;
      replace(from, at, kind);
      from = at + 1;
    }
    replace(from, end, kind);
  }
  return result + text.slice(copied);
}
