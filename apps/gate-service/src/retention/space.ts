import { ProblemError } from '@holdpoint/contracts';
import type { Sql } from '@holdpoint/database';

/**
 * Lets Postgres use again the space of the rows that were pruned. To `shrink` is to give it to the file system, for
 * which each table is locked and written anew. A role that does not own the tables leaves them to autovacuum.
 */
export async function reclaimSpace(sql: Sql, shrink: boolean): Promise<void> {
  const tables = await sql.query<{ name: string }>(
    `SELECT format('gate.%I', tablename) AS name FROM pg_tables
     WHERE schemaname = 'gate' AND pg_has_role(tableowner, 'USAGE') ORDER BY 1`,
  );
  if (shrink && tables.length === 0) {
    throw new ProblemError(
      'invalid_request',
      'The pruning is done, but only the role that owns the tables can shrink them. Give DATABASE_URL the one that migrates.',
    );
  }
  for (const { name } of tables) await sql.query(`VACUUM (${shrink ? 'FULL, ' : ''}ANALYZE) ${name}`);
}
