// What the operator's commands ask of the tables, with no service running and no key.
import { hasTable, type Sql } from '@holdpoint/database';
import { keyIdOf } from './seal';

/** How many webhooks are not sealed at all, and how many are sealed with none of these keys. */
export async function webhooksNotUnder(sql: Sql, keys: readonly string[]) {
  if (!(await hasTable(sql, 'webhook', 'endpoints'))) return { inTheClear: 0, underOthers: 0 };
  // As JSON, because a schema that has not been migrated lacks the column.
  const [counts] = await sql.query<{ inTheClear: number; underOthers: number }>(
    `SELECT count(*) FILTER (WHERE key_id IS NULL)::int AS "inTheClear",
       count(*) FILTER (WHERE key_id IS NOT NULL AND key_id <> ALL($1))::int AS "underOthers"
     FROM (SELECT to_jsonb(e) ->> 'key_id' AS key_id FROM webhook.endpoints e) keys`,
    [keys.map(keyIdOf)],
  );
  return counts!;
}

export async function dropWebhooks(sql: Sql, workspace: string, ids: readonly string[]): Promise<void> {
  await sql.query('DELETE FROM webhook.endpoints WHERE workspace = $1 AND id = ANY($2)', [workspace, ids]);
}
