import { isJsonObject, type Json } from './value';
import { canonicalJson } from './write';

/** How each mask begins. */
export const MASK_START = '[masked:';

export const hasMask = (value: unknown): boolean => typeof value === 'string' && value.includes(MASK_START);

/** Whether two values could be the same one, where a text with a mask in it stands for anything. */
export function mayBeSame(one: Json, other: Json): boolean {
  if (one === other || hasMask(one) || hasMask(other)) return true;
  if (Array.isArray(one) && Array.isArray(other))
    return one.length === other.length && one.every((item, index) => mayBeSame(item, other[index]!));
  if (!isJsonObject(one) || !isJsonObject(other)) return canonicalJson(one) === canonicalJson(other);
  const [ours, theirs] = [Object.keys(one), Object.keys(other)];
  const hasMaskedKey = [...ours, ...theirs].some(hasMask);
  const isSame = (key: string) =>
    Object.hasOwn(other, key) ? mayBeSame(one[key]!, other[key]!) : hasMaskedKey;
  return ours.length === theirs.length && ours.every(isSame);
}
