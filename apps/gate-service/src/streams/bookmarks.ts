import type { Sql } from '@holdpoint/database';

export const BOOKMARK_TABLES = {
  CreateBookmarks1798000000251: `
    -- A consumer has had every event up to here, from the stream or from the log. One with no row has had none.
    CREATE TABLE gate.bookmarks (
      workspace text COLLATE "C" NOT NULL,
      consumer  text COLLATE "C" NOT NULL,
      position  bigint NOT NULL,
      PRIMARY KEY (workspace, consumer)
    ) WITH (fillfactor = 20)`,
};

export async function readBookmarks(sql: Sql, workspace: string): Promise<Map<string, number>> {
  const rows = await sql.query<{ consumer: string; position: number }>(
    'SELECT consumer, position::float8 AS position FROM gate.bookmarks WHERE workspace = $1',
    [workspace],
  );
  return new Map(rows.map(({ consumer, position }) => [consumer, position]));
}

/** A bookmark only moves on, whichever replica is first. */
export async function moveBookmarks(sql: Sql, workspace: string, to: Map<string, number>): Promise<void> {
  if (to.size === 0) return;
  await sql.query(
    `INSERT INTO gate.bookmarks SELECT $1, * FROM unnest($2::text[], $3::bigint[]) ORDER BY 2
     ON CONFLICT (workspace, consumer) DO UPDATE SET position = greatest(bookmarks.position, excluded.position)`,
    [workspace, [...to.keys()], [...to.values()]],
  );
}
