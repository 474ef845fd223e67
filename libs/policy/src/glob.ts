export const isGlob = (pattern: string): boolean => pattern.includes('*') || pattern.includes('?');

/**
 * `*` is any run of characters and `?` is one. Each part between stars takes its leftmost place and is never
 * tried again, so the name is walked once however many stars there are.
 */
export function matchesGlob(pattern: string, name: string): boolean {
  if (!isGlob(pattern)) return pattern === name;
  const characters = [...name];
  const fits = (part: string[], at: number) =>
    part.every((character, index) => character === '?' || character === characters[at + index]);

  const [first = [], ...middle] = pattern.split('*').map((part) => [...part]);
  const last = middle.pop();
  if (!last) return first.length === characters.length && fits(first, 0);

  const end = characters.length - last.length;
  if (end < first.length || !fits(first, 0) || !fits(last, end)) return false;
  let at = first.length;
  for (const part of middle) {
    while (at + part.length <= end && !fits(part, at)) at++;
    at += part.length;
    if (at > end) return false;
  }
  return true;
}
