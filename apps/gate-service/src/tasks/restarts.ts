import type { LoggedEvent } from '@holdpoint/contracts';
import type { Sql } from '@holdpoint/database';
import { type Caller, visibleAgents } from '../callers';

const RESTARTS_AT_ONCE = 50;

export const RESTART_TABLES = {
  IndexRestarts1798000000210: `
    CREATE INDEX events_restarts ON gate.events (workspace, position) WHERE type = 'holdpoint.task.restarted.v1';`,
};

/** The next restarts that the caller may see, and the position up to which there is no other. */
export async function readRestarts(sql: Sql, caller: Caller, after: number, head: number) {
  const rows = await sql.query<{ body: string }>(
    `SELECT body FROM gate.events
     WHERE workspace = $1 AND type = 'holdpoint.task.restarted.v1' AND position > $2 AND position <= $3
       AND ($4::text[] IS NULL OR agent = ANY($4))
     ORDER BY position LIMIT ${RESTARTS_AT_ONCE}`,
    [caller.workspace, after, head, visibleAgents(caller)],
  );
  const events = rows.map(({ body }) => JSON.parse(body) as LoggedEvent<'holdpoint.task.restarted.v1'>);
  return { events, readTo: Number(events[RESTARTS_AT_ONCE - 1]?.position ?? head) };
}
