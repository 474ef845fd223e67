import type { Sql } from '@holdpoint/database';
import { keyIdOf } from '../digests';

/** How many open gates could not be claimed, or asked for again, with this digest key alone. */
export async function openGatesNotUnder(sql: Sql, secret: string): Promise<number> {
  // Not parsed as JSON, because Postgres refuses some that an ask may hold.
  const [row] = await sql.query<{ count: number }>(
    `SELECT count(*)::int FROM gate.gates JOIN gate.events USING (workspace, position)
     WHERE is_open AND strpos(gate.whole(body), $1) = 0`,
    [`"keyId":"${keyIdOf(secret)}"`],
  );
  return row!.count;
}

/** Until when some limit counts calls that were stored under another digest key. Null if none does. */
export async function limitsNotUnder(sql: Sql, secret: string): Promise<Date | null> {
  const [row] = await sql.query<{ until: Date | null }>(
    `SELECT max(counts_until) AS until FROM gate.limit_series WHERE key_id NOT IN ('', $1) AND counts_until > now()`,
    [keyIdOf(secret)],
  );
  return row!.until;
}
