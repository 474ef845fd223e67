import { LRUCache } from 'lru-cache';

/** Remembers results until their total weight passes the bound, then forgets the least recently used. */
export function cached<T extends object>(
  make: (key: string) => T,
  maxWeight: number,
  weigh: (key: string, value: T) => number,
): (key: string) => T {
  const cache = new LRUCache<string, T>({
    maxSize: maxWeight,
    sizeCalculation: (value, key) => weigh(key, value),
    memoMethod: (key) => make(key),
  });
  return (key) => cache.memo(key);
}
