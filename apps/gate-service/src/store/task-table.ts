import type { Sql } from '@holdpoint/database';
import type { TaskState } from '@holdpoint/gate';
import { fromNewerVersion } from './gate-table';
import { escaped } from './ids';

/** Raise it when a task is folded from a new kind of event, so that an older replica leaves such a task alone. */
const FORMAT = 1;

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

export function parseTask({ position, version, format, state }: TaskRow): TaskRecord {
  if (format > FORMAT) throw fromNewerVersion('The task');
  return { position, version, state: JSON.parse(state) as TaskState };
}

export function readTasks(sql: Sql, workspace: string, ids: readonly string[]): Promise<TaskRow[]> {
  return sql.query(`SELECT ${TASK_COLUMNS} FROM gate.tasks WHERE workspace = $1 AND id = ANY($2)`, [
    workspace,
    ids,
  ]);
}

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
  await sql.query(
    `INSERT INTO gate.tasks SELECT * FROM json_populate_recordset(NULL::gate.tasks, $1)
     ON CONFLICT (workspace, id) DO UPDATE SET status = excluded.status, has_grants = excluded.has_grants,
       version = excluded.version, format = excluded.format, state = excluded.state`,
    [JSON.stringify(rows)],
  );
}
