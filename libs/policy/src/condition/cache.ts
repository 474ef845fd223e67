/** Remembers results until their total weight passes the bound, then forgets the least recently used. */
export function cached<T>(
  make: (key: string) => T,
  maxWeight: number,
  weigh: (key: string, value: T) => number,
): (key: string) => T {
  const entries = new Map<string, { value: T; weight: number }>();
  let total = 0;
  return (key) => {
    let entry = entries.get(key);
    if (!entry) {
      const value = make(key);
      entry = { value, weight: weigh(key, value) };
      total += entry.weight;
    }
    entries.delete(key);
    entries.set(key, entry);
    if (total > maxWeight) {
      for (const [oldest, { weight }] of entries) {
        entries.delete(oldest);
        total -= weight;
        if (total <= maxWeight) break;
      }
    }
    return entry.value;
  };
}
