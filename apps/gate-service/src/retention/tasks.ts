// What pruning reads of tasks.
import type { Sql } from '@holdpoint/database';
import { readLog } from '@holdpoint/event-log';
import { keptUpToDate, parseTask, TASK_COLUMNS, type TaskRow } from '../gates';
import type { Row, Standing } from './rules';

const TASKS_AT_ONCE = 200;
const ROWS_AT_ONCE = 5000;
/** An erasure stays, with its tombstones: a restore repeats it from there, and an auditor is owed its reason. */
const PRUNABLE = `type NOT LIKE '%.erased.%'`;

export interface OldTask extends Pick<Standing, 'task' | 'has'> {
  position: number;
  /** The position of its last event. */
  last: number;
}

/** The next of the tasks that began after one position, and up to another. */
export const tasksBetween = (sql: Sql, workspace: string, after: number, until: number) =>
  read(sql, workspace, `t.position > $2 AND t.position <= $3 ORDER BY t.position LIMIT ${TASKS_AT_ONCE}`, [
    after,
    until,
  ]);

export const tasksNamed = (sql: Sql, workspace: string, ids: readonly string[]) =>
  read(sql, workspace, 'id = ANY($2)', [ids]);

async function read(sql: Sql, workspace: string, which: string, values: unknown[]): Promise<OldTask[]> {
  const taskAt = (table: string, condition: string) =>
    `coalesce(id IN (SELECT (SELECT task FROM gate.events WHERE workspace = $1 AND position = held.position)
                     FROM gate.${table} held WHERE workspace = $1 AND ${condition}), false)`;
  const rows = await sql.query<TaskRow & OldTask['has'] & { last: number }>(
    `SELECT ${TASK_COLUMNS},
       (SELECT position::float8 FROM gate.events e WHERE workspace = $1 AND task = t.id AND ${PRUNABLE}
        ORDER BY e.position DESC LIMIT 1) AS last,
       id IN (SELECT task FROM gate.gates WHERE workspace = $1 AND is_open) AS open,
       ARRAY[id, key] && ARRAY(SELECT DISTINCT from_task FROM gate.gates WHERE workspace = $1 AND is_open) AS source,
       ${taskAt('lasting_grants', 'lapses_at > now()')} AS "grant",
       ${taskAt('parked', 'dismissed_at IS NULL')} AS parked,
       EXISTS (SELECT FROM gate.continuations c
               WHERE workspace = $1 AND task = t.id AND NOT is_dropped AND key_hash IS NOT NULL) AS continuation
     FROM gate.tasks t WHERE workspace = $1 AND status <> 'erased' AND ${which}`,
    [workspace, ...values],
  );
  await keptUpToDate(sql, workspace, rows);
  return rows.map((row) => {
    const { position, last, open, source, grant, parked, continuation } = row;
    return { task: parseTask(row).state, position, last, has: { open, source, grant, parked, continuation } };
  });
}

/** Its events, without their text. */
export async function rowsOf(sql: Sql, workspace: string, taskId: string): Promise<Row[]> {
  const rows: Row[] = [];
  for (;;) {
    const page = await sql.query<Row>(
      `SELECT position::float8 AS position, stream, type, octet_length(body) AS bytes FROM gate.events e
       WHERE workspace = $1 AND task = $2 AND e.position > $3 AND ${PRUNABLE} ORDER BY e.position LIMIT ${ROWS_AT_ONCE}`,
      [workspace, taskId, rows.at(-1)?.position ?? 0],
    );
    rows.push(...page);
    if (page.length < ROWS_AT_ONCE) return rows;
  }
}

/** Those that the log still has, of positions in rising order. */
export async function* eventsAt(sql: Sql, workspace: string, rows: readonly { position: number }[]) {
  for (let next = 0; next < rows.length;) {
    const positions = rows.slice(next, next + 1000).map(({ position }) => position);
    const page = await readLog(sql, workspace, { positions, limit: positions.length });
    yield* page;
    // Large events cut a page short.
    next += positions.indexOf(page.at(-1)?.position ?? positions.at(-1)!) + 1;
  }
}
