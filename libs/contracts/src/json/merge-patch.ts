import { isJsonObject, type Json, type JsonObject } from './value';
import { canonicalJson } from './write';

/** RFC 7396: a null removes a member, objects merge, and anything else replaces. Neither argument changes. */
export function mergePatch(target: Json | undefined, patch: JsonObject): JsonObject {
  // A map, and then `fromEntries`, so that a member named `__proto__` stays a member.
  const members = new Map(Object.entries(isJsonObject(target) ? target : {}));
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) members.delete(key);
    else members.set(key, isJsonObject(value) ? mergePatch(members.get(key), value) : value);
  }
  return Object.fromEntries(members);
}

/** Whether the target already is as the patch would make it. */
export const isPatched = (target: JsonObject, patch: JsonObject): boolean =>
  canonicalJson(mergePatch(target, patch)) === canonicalJson(target);

/** One value that a patch sets or removes. Undefined is no value. */
export interface Change {
  path: string[];
  from: Json | undefined;
  to: Json | undefined;
}

export function changesOf(target: JsonObject, patch: JsonObject, within: string[] = []): Change[] {
  return Object.entries(patch).flatMap(([key, value]) => {
    const [path, from] = [[...within, key], Object.hasOwn(target, key) ? target[key] : undefined];
    if (isJsonObject(from) && isJsonObject(value)) return changesOf(from, value, path);
    const to = isJsonObject(value) ? mergePatch({}, value) : (value ?? undefined);
    return canonicalJson({ value: from }) === canonicalJson({ value: to }) ? [] : [{ path, from, to }];
  });
}
