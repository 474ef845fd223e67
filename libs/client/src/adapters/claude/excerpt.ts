/** What a secret is made of, and the first half of a surrogate pair. */
const UNBREAKABLE = /[!-~\ud800-\udbff]/;

/** The start of a text, cut between words: half a secret may no longer look like one to the server's masking. */
export function excerpt(text: string, length: number): string {
  if (text.length <= length) return text;
  let end = length - 1;
  while (end > 0 && UNBREAKABLE.test(text.charAt(end - 1))) end--;
  return `${text.slice(0, end).trimEnd()}…`;
}
