import { isKnownEvent, ProblemError } from '@holdpoint/contracts';
import type { Database } from '@holdpoint/database';
import { LogWriter, readLog, TOMBSTONE } from '@holdpoint/event-log';
import { type ProjectionClass, UnitOfWork } from './unit-of-work';

const EVENTS_AT_ONCE = 2000;

export const fromNewerVersion = (what: string) =>
  new ProblemError(
    'unavailable',
    `${what} was written by a newer Holdpoint. Upgrade this server, or try another replica.`,
  );

/**
 * Makes a workspace's read tables again from its log, and returns the number of events. It holds the workspace's
 * lock in one transaction: readers see the old tables until it commits, and commands wait or get 503.
 */
export function rebuild(
  database: Database,
  projections: readonly ProjectionClass[],
  workspace: string,
  progress?: (done: number, total: number) => void,
) {
  return database.transaction(async (sql) => {
    const log = await LogWriter.lock(sql, workspace, 0);
    const total = log.position;
    // This changes the log's stamp, so that no replica goes on from what it read in the old tables.
    await sql.query('UPDATE gate.workspaces SET position = position WHERE name = $1', [workspace]);
    for (const table of projections.flatMap(({ tables }) => tables))
      await sql.query(`DELETE FROM gate.${table} WHERE workspace = $1`, [workspace]);
    for (let after = 0; after < total; progress?.(after, total)) {
      const events = await readLog(sql, workspace, { after, limit: EVENTS_AT_ONCE });
      const last = events.at(-1)?.position ?? total;
      if (events.length !== last - after) {
        throw new Error(
          `The log of "${workspace}" lacks events between positions ${after} and ${last}. Nothing was changed.`,
        );
      }
      const unknown = events.find(({ type }) => type !== TOMBSTONE && !isKnownEvent({ type }));
      if (unknown) throw fromNewerVersion(`The event ${unknown.type}`);
      await new UnitOfWork(log, projections).replay(events.filter(({ type }) => type !== TOMBSTONE));
      after = last;
    }
    return total;
  });
}
