import type { Sql } from '@holdpoint/database';

/** The `type` column of a row whose event has been erased. */
export const TOMBSTONE = 'erased';

/** Turns the events of these gates' or tasks' streams into tombstones. The caller must log that it did. */
export async function eraseStreams(sql: Sql, workspace: string, streams: readonly string[]): Promise<void> {
  await sql.query('SELECT count(*) FROM unnest($2::text[]) AS stream, gate.erase($1, stream)', [
    workspace,
    streams,
  ]);
}
