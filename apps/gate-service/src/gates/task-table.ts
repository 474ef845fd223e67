import { type Fact, isGateEvent, isTaskEvent, ProblemError, readOwnJson } from '@holdpoint/contracts';
import { prepared, type Sql } from '@holdpoint/database';
import { readLog, type StoredEvent } from '@holdpoint/event-log';
import { evolveTask, type TaskFact, type TaskState } from '@holdpoint/gate';
import { escaped, fromNewerVersion } from '../store';

/**
 * The format since which each field has meant what it does. A new field, or one that is folded in a new way, takes
 * the next number: an older snapshot is then folded again from the log, and an older replica leaves a newer one alone.
 */
const FORMATS: Record<keyof TaskState, number> = {
  ...{ id: 1, key: 1, title: 1, agent: 1, owner: 1, unattended: 1, status: 1, stop: 1, turn: 1, mode: 1 },
  ...{ grants: 1, pinnedPolicyVersion: 1, usage: 1, startedAt: 1, updatedAt: 1, stops: 1, denials: 1 },
  ...{ config: 2, prompt: 2, restart: 2, haltedBy: 2, readyTurns: 2, isTurnAbandoned: 2 },
};
const FORMAT = Math.max(...Object.values(FORMATS));

export interface TaskRecord {
  state: TaskState;
  /** The position of its first event. */
  position: number;
  /** Of the task's own stream. */
  version: number;
}

export interface TaskRow {
  id: string;
  position: number;
  version: number;
  format: number;
  state: string;
}

export const TASK_COLUMNS = 'id, position::float8 AS position, version, format, state';

/** The status and the state in the row of an erased task. It stays, so that nothing is ever asked under its key again. */
export const ERASED = 'erased';

export function parseTask({ position, version, format, state }: TaskRow): TaskRecord {
  if (state === ERASED) {
    throw new ProblemError(
      'erased',
      'An admin erased this task, and its key cannot be used again. Start a new task, with another key. The log says who and why.',
    );
  }
  if (format > FORMAT) throw fromNewerVersion('The task');
  return { position, version, state: JSON.parse(state) as TaskState };
}

/** Replaces each snapshot of an older format with one that is folded from the log. */
async function upToDate(sql: Sql, workspace: string, rows: TaskRow[]): Promise<TaskRow[]> {
  for (const row of rows) {
    if (row.format >= FORMAT || row.state === ERASED) continue;
    const record = await refoldTask(sql, workspace, row.id);
    if (!record) throw new Error(`The log has no task ${row.id}. Run: holdpoint admin rebuild`);
    const { state, version } = record;
    Object.assign(row, { state: JSON.stringify(state), version, format: FORMAT });
  }
  return rows;
}

/** The same, outside a commit. It stores what it folds, or a task that is over would be folded for every list. */
export async function keptUpToDate(sql: Sql, workspace: string, rows: TaskRow[]): Promise<TaskRow[]> {
  for (const row of rows.filter(({ format }) => format < FORMAT)) {
    const before = row.state;
    await upToDate(sql, workspace, [row]);
    await sql.query(
      'UPDATE gate.tasks SET state = $3, version = $4, format = $5 WHERE workspace = $1 AND id = $2 AND state = $6',
      [workspace, row.id, row.state, row.version, FORMAT, before],
    );
  }
  return rows;
}

export async function readTasks(
  sql: Sql,
  workspace: string,
  ids: readonly string[],
  ofGates: readonly string[] = [],
): Promise<TaskRow[]> {
  const rows = await sql.query<TaskRow>(
    `SELECT ${TASK_COLUMNS} FROM gate.tasks
     WHERE workspace = $1 AND id = ANY($2::text[] || array(SELECT task FROM gate.gates WHERE workspace = $1 AND id = ANY($3)))`,
    [workspace, ids, ofGates],
  );
  return upToDate(sql, workspace, rows);
}

export function foldTask(
  before: TaskRecord | undefined,
  fact: TaskFact,
  { position, version }: StoredEvent,
): TaskRecord {
  return {
    state: evolveTask(before?.state ?? null, fact),
    position: before?.position ?? position,
    version: isTaskEvent(fact) ? version : (before?.version ?? 0),
  };
}

/** Folds a task from the log alone. Undefined if it has been erased. */
export async function refoldTask(
  sql: Sql,
  workspace: string,
  task: string,
  upTo?: number,
): Promise<TaskRecord | undefined> {
  const before = upTo && upTo + 1;
  let record: TaskRecord | undefined;
  for (
    let after = 0, events;
    (events = await readLog(sql, workspace, { task, after, before, limit: 2000 })).length > 0;
  ) {
    for (const event of events) {
      const fact = readOwnJson<Fact>(event.body);
      if (isGateEvent(fact) || isTaskEvent(fact)) record = foldTask(record, fact, event);
    }
    after = events.at(-1)!.position;
  }
  return record;
}

const UPSERT_TASKS =
  prepared(`INSERT INTO gate.tasks SELECT * FROM json_populate_recordset(NULL::gate.tasks, $1)
  ON CONFLICT (workspace, id) DO UPDATE SET status = excluded.status, has_grants = excluded.has_grants,
    version = excluded.version, format = excluded.format, state = excluded.state`);

export async function writeTasks(sql: Sql, workspace: string, tasks: readonly TaskRecord[]): Promise<void> {
  if (tasks.length === 0) return;
  const rows = tasks.map(({ state, position, version }) => ({
    workspace,
    id: state.id,
    position,
    agent: state.agent,
    key: escaped(state.key),
    status: state.status,
    has_grants: state.grants.length > 0,
    version,
    format: FORMAT,
    state: JSON.stringify(state),
  }));
  await sql.query(UPSERT_TASKS, [JSON.stringify(rows)]);
}

export async function writeErasedTask(sql: Sql, workspace: string, erasure: StoredEvent): Promise<void> {
  const { task, position, agent, version } = erasure;
  await sql.query('DELETE FROM gate.tasks WHERE workspace = $1 AND id = $2', [workspace, task]);
  await sql.query(
    `INSERT INTO gate.tasks (workspace, id, position, agent, key, status, has_grants, version, format, state)
     VALUES ($1, $2, $3, $4, '', '${ERASED}', false, $5, 0, '${ERASED}')`,
    [workspace, task, position, agent, version],
  );
}
