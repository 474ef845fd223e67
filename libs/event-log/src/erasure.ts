import type { Sql } from '@holdpoint/database';

/** The `type` column of a row whose event has been erased. */
export const TOMBSTONE = 'erased';

/** Makes tombstones of a gate's events, or of a task's and all its gates'. The caller must log that it did. */
export async function eraseStream(sql: Sql, workspace: string, stream: string): Promise<string[]> {
  const rows = await sql.query<{ position: string }>(
    'SELECT position FROM gate.erase($1, $2) AS position ORDER BY 1',
    [workspace, stream],
  );
  return rows.map(({ position }) => position);
}
