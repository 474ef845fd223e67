import { isKnownEvent, type LoggedEvent, readOwnJson } from '@holdpoint/contracts';
import type { Database, Sql } from '@holdpoint/database';
import { LogWriter, readLog, readStreams, type StoredEvent, TOMBSTONE } from '@holdpoint/event-log';
import { foldGate, fromNewerVersion, writeGates } from './gate-table';
import { READ_TABLES } from './migrations';
import { project } from './project';
import { foldTask, parseTask, readTasks, writeTasks } from './task-table';

const EVENTS_AT_ONCE = 2000;

/**
 * Makes a workspace's read tables again from its log, and returns the number of events. It holds the workspace's
 * lock in one transaction: readers see the old tables until it commits, and commands wait or get 503.
 */
export function rebuild(
  database: Database,
  workspace: string,
  progress?: (done: number, total: number) => void,
) {
  return database.transaction(async (sql) => {
    const { position: total } = await LogWriter.lock(sql, workspace, 0);
    // This changes the log's mark, so that no replica goes on from what it read in the old tables.
    await sql.query('UPDATE gate.workspaces SET position = position WHERE name = $1', [workspace]);
    for (const table of READ_TABLES)
      await sql.query(`DELETE FROM gate.${table} WHERE workspace = $1`, [workspace]);
    for (let after = 0; after < total; progress?.(after, total)) {
      const events = await readLog(sql, workspace, { after, limit: EVENTS_AT_ONCE });
      const last = events.at(-1)?.position ?? total;
      if (events.length !== last - after) {
        throw new Error(
          `The log of "${workspace}" lacks events between positions ${after} and ${last}. Nothing was changed.`,
        );
      }
      await replay(sql, workspace, events);
      after = last;
    }
    return total;
  });
}

async function replay(sql: Sql, workspace: string, events: readonly StoredEvent[]): Promise<void> {
  const rows = await readTasks(
    sql,
    workspace,
    events.flatMap(({ task }) => task ?? []),
  );
  const tasks = new Map(rows.map((row) => [row.id, parseTask(row)]));
  const newGates: string[] = [];

  for (const { body, type, stream, position, task } of events) {
    if (type === TOMBSTONE) continue;
    if (!isKnownEvent({ type })) throw fromNewerVersion(`The event ${type}`);
    const event = readOwnJson<LoggedEvent>(body);
    await project(sql, workspace, event, position);
    if (type === 'holdpoint.gate.requested.v1') newGates.push(stream);
    const record = task === null ? undefined : foldTask(tasks.get(task), event);
    if (record) tasks.set(record.state.id, record);
  }

  const { streams } = await readStreams(sql, workspace, newGates);
  await writeGates(
    sql,
    workspace,
    [...streams.values()].flatMap((stream) => foldGate(stream) ?? []),
  );
  await writeTasks(sql, workspace, [...tasks.values()]);
}
