// Risk and masking walk the same call several times. V8 sorts a wide object's keys whenever they are listed,
// and its lookups miss the processor's cache, so such an object is listed once.
import type { Json, JsonObject } from './value';

export interface Members {
  keys: readonly string[];
  /** In the order of `keys`. */
  values: readonly Json[];
}

const WIDE = 1000;
const listed = new WeakMap<JsonObject, Members>();

/** The object must not change afterwards. */
export function membersOf(object: JsonObject): Members {
  const known = listed.get(object);
  if (known) return known;
  const keys = Object.keys(object);
  const members = { keys, values: keys.map((key) => object[key] ?? null) };
  if (keys.length >= WIDE) listed.set(object, members);
  return members;
}
