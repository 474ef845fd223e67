import type { Page } from '@holdpoint/contracts';

/** Takes rows that were read with a limit one higher. The cursor is the last one's `number`. */
export function paged<Row extends { number: string }, Item>(
  rows: Row[],
  limit: number,
  toItem: (row: Row) => Item,
): Page<Item> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return { items: rows.slice(0, limit).map(toItem), nextCursor: last?.number ?? null };
}
