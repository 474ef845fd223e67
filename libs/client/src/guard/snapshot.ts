import { ExactNumber, MAX_JSON_DEPTH } from '@holdpoint/contracts/json';

/**
 * A deep copy that holds just what JSON carries, so that the action gets nothing that the reviewer did not
 * see, and nothing that the caller changes later. Bigints stay bigints.
 */
export function snapshot<T>(value: T): T {
  return copy(value, 0) as T;
}

function copy(value: unknown, depth: number): unknown {
  if (typeof value === 'function' || typeof value === 'symbol') return undefined;
  if (typeof value === 'number' && !Number.isFinite(value)) throw new TypeError(`JSON has no ${value}.`);
  if (typeof value !== 'object' || value === null) return value;
  if (value instanceof ExactNumber) return new ExactNumber(value.text);
  if (depth > MAX_JSON_DEPTH) {
    throw new TypeError(`The ask refers to itself, or is nested deeper than ${MAX_JSON_DEPTH} levels.`);
  }
  if (Array.isArray(value)) return Array.from(value, (item) => copy(item, depth + 1) ?? null);
  const { toJSON } = value as { toJSON?: unknown };
  if (typeof toJSON === 'function') return copy(toJSON.call(value), depth + 1);

  const type = Object.prototype.toString.call(value).slice('[object '.length, -1);
  if (type !== 'Object') throw new TypeError(`JSON has no ${type}. Put plain objects and arrays in an ask.`);
  const members = Object.entries(value).map(([key, member]) => [key, copy(member, depth + 1)] as const);
  return Object.fromEntries(members.filter(([, member]) => member !== undefined));
}
