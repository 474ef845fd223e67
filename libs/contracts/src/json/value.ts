export type Json = null | boolean | number | ExactNumber | string | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}

/** A JSON number that a double would round, such as 9007199254740993, kept as it was written. */
export class ExactNumber {
  constructor(readonly text: string) {}

  toString(): string {
    return this.text;
  }

  /** `JSON.stringify` cannot write raw digits, so it gets them as a string. `writeJson` writes the number. */
  toJSON(): string {
    return this.text;
  }
}

export function isJsonObject(value: unknown): value is JsonObject {
  return (
    typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof ExactNumber)
  );
}

/** One spelling for each value: the significant digits and a power of ten, so `1.50` and `15e-1` agree. */
export function canonicalNumber(text: string): string {
  const [mantissa = '', exponent = '0'] = text.toLowerCase().split('e');
  const sign = mantissa.startsWith('-') ? '-' : '';
  const [whole = '', fraction = ''] = mantissa.slice(sign.length).split('.');
  const digits = whole + fraction;
  let [start, end] = [0, digits.length];
  while (start < end && digits[start] === '0') start++;
  while (end > start && digits[end - 1] === '0') end--;
  if (start === end) return '0';
  return `${sign}${digits.slice(start, end)}e${BigInt(exponent) + BigInt(whole.length - end)}`;
}

/** A plain number wherever that loses nothing. */
export function numberFrom(text: string): number | ExactNumber {
  const value = Number(text);
  const shortest = String(value);
  const isExact =
    shortest === text || (Number.isFinite(value) && canonicalNumber(shortest) === canonicalNumber(text));
  return isExact ? value : new ExactNumber(text);
}
