import {
  type ErasedGate,
  type ErasureQuery,
  type LoggedEvent,
  type Page,
  ProblemError,
  readOwnJson,
} from '@holdpoint/contracts';
import type { Sql } from '@holdpoint/database';
import { type Caller, visibleAgents } from '../callers';
import { personCalled } from '../gates';
import { Conditions, pageOf } from '../store';

export const HISTORY_TABLES = {
  IndexVerdicts1798000000020: `
    CREATE INDEX events_erasures ON gate.events (workspace, position) WHERE type = 'holdpoint.content.erased.v1';`,
};

export async function findDecider(sql: Sql, caller: Caller, name: string): Promise<{ name: string }> {
  const person = await personCalled(sql, caller.workspace, name);
  if (person) return { name: person };
  const where = new Conditions()
    .and('workspace = ?', caller.workspace)
    .and('agent = ANY(?)', visibleAgents(caller))
    .and('? = ANY(decided_by)', name);
  const gates = await sql.query(`SELECT FROM gate.gates WHERE ${where.toString()} LIMIT 1`, where.values);
  if (gates.length > 0) return { name };
  throw new ProblemError(
    'not_found',
    'There is no such person, and nobody else has decided a gate under that name. Check its spelling.',
  );
}

export async function pageOfErased(sql: Sql, caller: Caller, query: ErasureQuery): Promise<Page<ErasedGate>> {
  // The event's own fields come before any text of a user's, in which a quote would be escaped.
  const requestedAt = `coalesce(substring(body FROM '"requestedAt":"([^"]+)"'), substring(body FROM '"time":"([^"]+)"'))::timestamptz`;
  const where = new Conditions()
    .and(`type = 'holdpoint.content.erased.v1' AND workspace = ?`, caller.workspace)
    .and('agent = ANY(?)', visibleAgents(caller))
    .and('agent = ?', query.agent)
    .and('position < ?', query.cursor)
    .andTime(`${requestedAt} >=`, query.since)
    .andTime(`${requestedAt} <=`, query.until);
  const rows = await sql.query<{ position: string; body: string }>(
    `SELECT position, body FROM gate.events WHERE ${where.toString()} ORDER BY position DESC LIMIT ${query.limit + 1}`,
    where.values,
  );
  return pageOf(rows, query.limit, ({ body }) => {
    const { time, data } = readOwnJson<LoggedEvent<'holdpoint.content.erased.v1'>>(body);
    const { positions: _positions, ...erasure } = data;
    return { requestedAt: time, ...erasure, erasedAt: time };
  });
}
