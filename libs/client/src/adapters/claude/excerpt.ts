/** The start of a text, in whole words: half a secret may no longer look like one to the server's masking. */
export function excerpt(text: string, length: number): string {
  if (text.length <= length) return text;
  const words = text.slice(0, length - 1).split(/(?<=\s)/);
  return `${words.slice(0, -1).join('').trimEnd()}…`;
}
