import type { Sql } from '@holdpoint/database';

/** The `type` column of a row whose event has been erased. */
export const TOMBSTONE = 'erased';

/** Turns a stream's events into tombstones, and returns their positions. The caller must log that it did. */
export async function eraseStream(sql: Sql, workspace: string, stream: string): Promise<string[]> {
  const rows = await sql.query<{ position: string }>(
    'SELECT position FROM gate.erase($1, $2) AS position ORDER BY 1',
    [workspace, stream],
  );
  return rows.map(({ position }) => position);
}
