import type { Page } from '@holdpoint/contracts';

/** Makes a page of rows that were read with a limit one higher, which tells whether another page follows. */
export function pageOf<Row extends { position: string | number }, Item>(
  rows: readonly Row[],
  limit: number,
  toItem: (row: Row) => Item,
): Page<Item> {
  const shown = rows.slice(0, limit);
  return {
    items: shown.map(toItem),
    nextCursor: rows.length > limit ? String(shown.at(-1)?.position) : null,
  };
}
