// What an auditor asks of past gates, beyond the gates themselves.
import {
  type ErasedGate,
  type ErasureQuery,
  type GateQuery,
  isSameName,
  type LoggedEvent,
  type Page,
  ProblemError,
  readOwnJson,
} from '@holdpoint/contracts';
import type { Sql } from '@holdpoint/database';
import { type Caller, visibleAgents } from '../access/caller';
import { Conditions } from '../store/conditions';
import { Directory } from '../store/directory';
import { pageOf } from '../store/page';

export const asksOfVerdicts = ({ decidedBy, verdict, decidedSince, decidedUntil }: GateQuery) =>
  [decidedBy, verdict, decidedSince, decidedUntil].some((filter) => filter !== undefined);

/** All of them must hold for one verdict: that person's own, or with nobody named the one that settled the gate. */
export async function filterByVerdict(
  sql: Sql,
  workspace: string,
  where: Conditions,
  query: GateQuery,
): Promise<void> {
  const { decidedBy } = query;
  const names =
    decidedBy === undefined
      ? undefined
      : [decidedBy, (await personCalled(sql, workspace, decidedBy)) ?? decidedBy];
  const ofVerdict = where
    .nested(names ? 'true' : 'final')
    .and('who && ?', names)
    .and('verdict = ?', query.verdict)
    .andTime('at >=', query.decidedSince)
    .andTime('at <=', query.decidedUntil);
  where.and('decided_by && ?', names).andThat(
    `EXISTS (SELECT FROM jsonb_to_recordset(verdicts) AS v(who text[], verdict text, at timestamptz, final boolean)
             WHERE ${ofVerdict.toString()})`,
  );
}

export async function findDecider(sql: Sql, caller: Caller, name: string): Promise<string> {
  const person = await personCalled(sql, caller.workspace, name);
  if (person) return person;
  const where = new Conditions()
    .and('workspace = ?', caller.workspace)
    .and('agent = ANY(?)', visibleAgents(caller))
    .and('? = ANY(decided_by)', name);
  const gates = await sql.query(`SELECT FROM gate.gates WHERE ${where.toString()} LIMIT 1`, where.values);
  if (gates.length > 0) return name;
  throw new ProblemError(
    'not_found',
    'There is no such person, and nobody else has decided a gate under that name. Check its spelling.',
  );
}

/** The name as it is stored, of someone present or removed. */
async function personCalled(sql: Sql, workspace: string, typed: string): Promise<string | undefined> {
  const { people, removed } = await new Directory(sql, workspace).roster();
  return [...people, ...removed].find(({ id, name }) => id === typed || isSameName(name, typed))?.name;
}

export async function erasedGates(sql: Sql, caller: Caller, query: ErasureQuery): Promise<Page<ErasedGate>> {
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
