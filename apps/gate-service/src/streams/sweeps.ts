// What a full stream pushes out stays in the broker's file until the rest of that file has gone, and no command
// reaches it there. So when such an event is erased or pruned, the stream is swept: it drops a file's worth more.
import type { Sql } from '@holdpoint/database';

/** The most that NATS puts in one file. */
const FILE_BYTES = 8 * 2 ** 20;

export const SWEEP_TABLES = {
  CreateSweeps1798000000290: `
    CREATE TABLE gate.sweeps (
      workspace text COLLATE "C" PRIMARY KEY,
      -- The broker's file that has this position is yet to go, or 0.
      owed      bigint NOT NULL,
      -- Pruning up to here has been taken into account.
      pruned    bigint NOT NULL
    )`,
};

export interface Sweep {
  owed: number;
  pruned: number;
}

export async function readSweep(sql: Sql, workspace: string): Promise<Sweep> {
  const [row] = await sql.query<Sweep>(
    'SELECT owed::float8 AS owed, pruned::float8 AS pruned FROM gate.sweeps WHERE workspace = $1',
    [workspace],
  );
  return row ?? { owed: 0, pruned: 0 };
}

/** The files go in order, so the latest position speaks for all. */
export async function oweSweep(sql: Sql, workspace: string, position: number, pruned = 0): Promise<void> {
  await sql.query(
    `INSERT INTO gate.sweeps VALUES ($1, $2, $3) ON CONFLICT (workspace)
     DO UPDATE SET owed = greatest(sweeps.owed, excluded.owed), pruned = greatest(sweeps.pruned, excluded.pruned)`,
    [workspace, position, pruned],
  );
}

/** One that has become owed meanwhile stays so. */
export async function endSweep(sql: Sql, workspace: string, position: number): Promise<void> {
  await sql.query('UPDATE gate.sweeps SET owed = 0 WHERE workspace = $1 AND owed = $2', [
    workspace,
    position,
  ]);
}

/**
 * A position that cannot be in one file with `position`, or Infinity while the log has none: then the stream must
 * be emptied. A row is never longer than its message, so this errs on the far side.
 */
export async function pastFileOf(sql: Sql, workspace: string, position: number): Promise<number> {
  const [row] = await sql.query<{ past: number }>(
    `SELECT position::float8 AS past
     FROM (SELECT position, sum(octet_length(body)) OVER (ORDER BY position) AS bytes
           FROM gate.events WHERE workspace = $1 AND position > $2) later
     WHERE bytes > ${FILE_BYTES} ORDER BY position LIMIT 1`,
    [workspace, position],
  );
  return row?.past ?? Infinity;
}
