// Masks one of our own objects by a rule for each field. A field with no rule does not compile, and is never copied.

/** The rule of a field that has no room for a secret. */
export const COPY = Symbol('copy');

/** Free text may hold a secret, and so may an object once a field is added to it. */
type CopyOf<T> = string extends T ? never : [T] extends [string | number | boolean] ? typeof COPY : never;
type Copy<T> = [T] extends [readonly (infer Item)[]] ? CopyOf<Item> : CopyOf<T>;

// Unlike `keyof`, these two see the fields of every member of a union.
type FieldOf<T> = T extends unknown ? keyof T : never;
type ValueOf<T, K> = T extends unknown ? (K extends keyof T ? T[K] : never) : never;

type FieldMask<T> = ((value: NonNullable<T>) => T) | Copy<NonNullable<T>>;
type FieldMasks<T> = { [K in FieldOf<T>]: FieldMask<ValueOf<T, K>> };

/** A field that was left out stays out. */
export function maskFields<T extends object>(object: T, rules: NoInfer<FieldMasks<T>>): T {
  const ruleOf = rules as Record<string, typeof COPY | ((value: unknown) => unknown)>;
  const masked: Record<string, unknown> = {};
  for (const name of Object.keys(object)) {
    const rule = Object.hasOwn(ruleOf, name) ? ruleOf[name] : undefined;
    const value = object[name as keyof T];
    if (rule) masked[name] = rule === COPY || value == null ? value : rule(value);
  }
  return masked as T;
}
