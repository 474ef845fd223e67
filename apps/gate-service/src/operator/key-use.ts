import type { Sql } from '@holdpoint/database';
import { keyIdOf } from '../digests';

/** How many open gates could not be claimed, or asked for again, with this digest key alone. */
export async function openGatesNotUnder(sql: Sql, secret: string): Promise<number> {
  // Not parsed as JSON, because Postgres refuses some that an ask may hold.
  const [row] = await sql.query<{ count: number }>(
    `SELECT count(*)::int FROM gate.gates JOIN gate.events USING (workspace, position)
     WHERE is_open AND strpos(body, $1) = 0`,
    [`"keyId":"${keyIdOf(secret)}"`],
  );
  return row!.count;
}
