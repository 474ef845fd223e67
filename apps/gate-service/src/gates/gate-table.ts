import { isGateEvent, type LoggedEvent, ProblemError, readOwnJson, type Vote } from '@holdpoint/contracts';
import { prepared, type Sql } from '@holdpoint/database';
import { PRUNED, type StoredEvent, TOMBSTONE } from '@holdpoint/event-log';
import { dependsOnRoster, evolveGate, type GateState, isOpen, nextDue } from '@holdpoint/gate';
import { escaped, fromNewerVersion } from '../store';

export interface GateRecord {
  state: GateState;
  /** The position, text and size of its first event. */
  position: number;
  request: string;
  bytes: number;
}

/** Skipping an unknown event could bring a withdrawn approval back, so it is refused. */
export function foldGate(events: readonly StoredEvent[] | undefined): GateRecord | undefined {
  if (events?.[0]?.type === TOMBSTONE) {
    throw new ProblemError(
      'erased',
      'An admin erased this gate, and its call cannot be opened again. The log says who and why.',
    );
  }
  if (events?.[0]?.type === PRUNED) {
    throw new ProblemError(
      'erased',
      'This gate was pruned with its task, and its call cannot be opened again. A new call needs a new callId.',
    );
  }
  let state: GateState | undefined;
  for (const { body, type } of events ?? []) {
    const event = readOwnJson<LoggedEvent>(body);
    if (!isGateEvent(event)) throw fromNewerVersion(`The event ${type}`);
    state = evolveGate(state, event);
  }
  return state && recordOf(state, events![0]!);
}

export const recordOf = (state: GateState, { position, body }: StoredEvent): GateRecord => ({
  state,
  position,
  request: body,
  bytes: Buffer.byteLength(body),
});

/** Small enough to keep in memory by the thousand. */
export const isSmall = ({ bytes }: GateRecord) => bytes <= 8192;

const UPSERT_GATES =
  prepared(`INSERT INTO gate.gates SELECT * FROM json_populate_recordset(NULL::gate.gates, $1)
  ON CONFLICT (workspace, id) DO UPDATE SET version = excluded.version, status = excluded.status,
    is_open = excluded.is_open, decided_by = excluded.decided_by, due_at = excluded.due_at,
    verdicts = excluded.verdicts, is_narrow = excluded.is_narrow, is_stuck = excluded.is_stuck,
    coordinator = excluded.coordinator, from_agent = excluded.from_agent, from_task = excluded.from_task,
    indexed_version = excluded.indexed_version`);

export async function writeGates(sql: Sql, workspace: string, gates: readonly GateRecord[]): Promise<void> {
  if (gates.length === 0) return;
  await sql.query(UPSERT_GATES, [JSON.stringify(gates.map((gate) => rowOf(workspace, gate)))]);
}

/** Every vote that was cast, and the decision, which is `final`. */
function verdictsOf({ internal, decision }: GateState) {
  const whoAndWhen = ({ by, onBehalfOf, at }: Vote) => ({
    who: (onBehalfOf ? [by, onBehalfOf] : [by]).flatMap(({ id, name }) => [escaped(id), escaped(name)]),
    at,
  });
  const votes = internal.votesCast.map((vote) => ({ ...whoAndWhen(vote), verdict: 'approve', final: false }));
  return decision ? [...votes, { ...whoAndWhen(decision), verdict: decision.verdict, final: true }] : votes;
}

const delegationOf = ({ delegation, approval, internal }: GateState) =>
  delegation && {
    coordinator: approval.coordinator,
    from_agent: escaped(delegation.fromAgent),
    from_task: internal.sourceTaskId ?? (delegation.fromTask && escaped(delegation.fromTask)),
  };

function rowOf(workspace: string, { state, position, bytes }: GateRecord) {
  const verdicts = verdictsOf(state);
  return {
    workspace,
    id: state.id,
    position,
    bytes,
    agent: state.agent,
    task: state.task.id,
    call_id: escaped(state.callId),
    kind: state.kind,
    labels: Object.entries(state.labels).map(([name, value]) => escaped(`${name}:${value}`)),
    requested_at: state.requestedAt,
    lease_seconds: state.leaseSeconds,
    version: state.version,
    status: state.status,
    is_open: isOpen(state),
    decided_by: verdicts.flatMap(({ who }) => who),
    verdicts,
    is_narrow: dependsOnRoster(state),
    is_stuck: state.stuck !== null,
    ...delegationOf(state),
    indexed_version: state.version,
    due_at: nextDue(state)?.at ?? null,
  };
}
