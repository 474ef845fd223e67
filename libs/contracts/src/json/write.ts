import { canonicalNumber, ExactNumber } from './value';

/**
 * `JSON.stringify`, except that an `ExactNumber` or a bigint keeps its digits, and that NaN and the
 * infinities throw instead of turning into null.
 */
export function writeJson(value: unknown): string {
  return (isPlain(value) ? JSON.stringify(value) : write(value, false)) ?? 'null';
}

/** The same text for the same JSON value: keys in UTF-16 order, and one spelling for each string and number. */
export function canonicalJson(value: unknown): string {
  return write(value, true) ?? 'null';
}

/** Whether the faster native writer would get it right. */
function isPlain(value: unknown): boolean {
  if (typeof value === 'number') return Number.isFinite(value);
  if (typeof value !== 'object' || value === null) return typeof value !== 'bigint';
  if (Array.isArray(value)) return value.every(isPlain);
  const object = value as Record<string, unknown>;
  if (typeof object.toJSON === 'function') return false;
  for (const key in object) if (typeof object[key] !== 'string' && !isPlain(object[key])) return false;
  return true;
}

function write(value: unknown, canonical: boolean): string | undefined {
  if (typeof value === 'number' && !Number.isFinite(value)) throw new TypeError(`JSON has no ${value}.`);
  if (typeof value === 'number' || typeof value === 'bigint' || value instanceof ExactNumber) {
    return canonical ? canonicalNumber(String(value)) : String(value);
  }
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (Array.isArray(value))
    return `[${Array.from(value, (item) => write(item, canonical) ?? 'null').join(',')}]`;

  const object = value as Record<string, unknown>;
  if (typeof object.toJSON === 'function') return write(object.toJSON.call(object), canonical);
  let members = '';
  for (const key of canonical ? Object.keys(object).sort() : Object.keys(object)) {
    const text = write(object[key], canonical);
    if (text !== undefined) members += `${members && ','}${JSON.stringify(key)}:${text}`;
  }
  return `{${members}}`;
}
