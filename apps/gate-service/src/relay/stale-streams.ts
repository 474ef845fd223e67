// A restore leaves a note, and gate-service acts on it when it next starts. So a restore needs no broker.
import type { Bus } from '@holdpoint/bus';
import type { Sql } from '@holdpoint/database';
import type { Logger } from '@holdpoint/service';

export const STALE_STREAM_TABLES = {
  AddStaleStreams1798000000004: `
    -- Has a row from a restore until gate-service has removed the broker's streams, which tell another history.
    CREATE TABLE gate.stale_streams (since timestamptz PRIMARY KEY DEFAULT now());`,
};

export async function markStreamsStale(sql: Sql): Promise<void> {
  await sql.query('INSERT INTO gate.stale_streams DEFAULT VALUES');
}

/**
 * The note goes last, so a crash repeats the work, and so may a second replica: the relay mends a deleted stream.
 * Every stream goes, since a workspace that the backup lacks may be added again under its name.
 */
export async function removeStaleStreams(sql: Sql, bus: Bus, logger: Logger): Promise<void> {
  if ((await sql.query('SELECT FROM gate.stale_streams')).length === 0) return;
  const workspaces = await bus.workspaces();
  for (const workspace of workspaces) await bus.eventStream(workspace).remove();
  // Each consumer starts again, and what its new stream is too short for comes from the log.
  await sql.query('UPDATE gate.bookmarks SET position = 0');
  await sql.query('DELETE FROM gate.sweeps');
  await sql.query('DELETE FROM gate.stale_streams');
  logger.info({ workspaces }, 'The database was restored, so the streams are made again from the log');
}
