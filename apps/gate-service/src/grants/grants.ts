import {
  type EventData,
  type Grant,
  type GrantQuery,
  type Inspection,
  type LastingGrant,
  LIMITS,
  type Page,
  ProblemError,
} from '@holdpoint/contracts';
import { Database } from '@holdpoint/database';
import { type GateState, isLive, type Origin, SYSTEM, whyNoLastingGrant } from '@holdpoint/gate';
import { Injectable } from '@nestjs/common';
import { type Caller, visibleAgents } from '../callers';
import { agentStream, directoryIn } from '../directory';
import { Conditions, pageOf, type UnitOfWork } from '../store';
import { grantsIn } from './projection';

type Reason = EventData<'holdpoint.lasting-grant.ended.v1'>['reason'];

/** Those that count now, as a ruling stores them. */
export async function liveGrants(unit: UnitOfWork, agent: string, { project }: Inspection): Promise<Grant[]> {
  const live = (await grantsIn(unit, agent, project)).filter((grant) => isLive(grant, unit.now));
  return live.map(({ id, scope, by, at }) => ({ id, scope, by, at, project }));
}

/** Before one is given. Clears away those that have lapsed, and says why this caller may not give it. */
export async function makeRoomForGrant(
  unit: UnitOfWork,
  caller: Caller,
  gate: GateState,
): Promise<ProblemError | undefined> {
  const agent = await directoryIn(unit).find('agent', gate.agent);
  const why = agent && whyNoLastingGrant(caller, agent.owner);
  if (why) return new ProblemError('forbidden', why);
  if (gate.status !== 'pending') return undefined;
  const grants = await grantsIn(unit, gate.agent, gate.internal.inspection.project);
  const lapsed = grants.filter((grant) => !isLive(grant, unit.now));
  for (const grant of lapsed) await endGrant(unit, SYSTEM, grant, 'lapsed');
  if (grants.length - lapsed.length < LIMITS.lastingGrantsInProject) return undefined;
  return new ProblemError(
    'invalid_request',
    `grant would be past the limit of ${LIMITS.lastingGrantsInProject} for a project. Revoke one, or approve without it.`,
  );
}

/** Ends those that match, and returns how many there were. */
export async function endGrants(
  unit: UnitOfWork,
  origin: Origin,
  reason: Reason,
  where: { id?: string; agents?: readonly string[] } = {},
): Promise<number> {
  await unit.flush();
  const grants = await unit.sql.query<{ id: string; agent: string }>(
    `SELECT id, agent FROM gate.lasting_grants
     WHERE workspace = $1 AND ($2::text IS NULL OR id = $2) AND ($3::text[] IS NULL OR agent = ANY($3)) ORDER BY position`,
    [unit.workspace, where.id, where.agents],
  );
  for (const grant of grants) await endGrant(unit, origin, grant, reason);
  return grants.length;
}

function endGrant(
  unit: UnitOfWork,
  origin: Origin,
  { id, agent }: { id: string; agent: string },
  reason: Reason,
): Promise<void> {
  return unit.record(
    'holdpoint.lasting-grant.ended.v1',
    id,
    { ...origin, agent, grantId: id, reason },
    agentStream(agent),
  );
}

@Injectable()
export class GrantQueries {
  constructor(private readonly database: Database) {}

  async list(caller: Caller, query: GrantQuery): Promise<Page<LastingGrant>> {
    const where = new Conditions()
      .and('lapses_at > now() AND workspace = ?', caller.workspace)
      .and('agent = ANY(?)', visibleAgents(caller))
      .and('agent = ?', query.agent)
      .and('position < ?', query.cursor)
      .idStartsWith(query.idPrefix);
    const rows = await this.database.query<{ position: string; state: string }>(
      `SELECT position, state FROM gate.lasting_grants WHERE ${where.toString()} ORDER BY position DESC LIMIT ${query.limit + 1}`,
      where.values,
    );
    return pageOf(rows, query.limit, ({ state }) => JSON.parse(state) as LastingGrant);
  }
}
