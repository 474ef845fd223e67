import { Database, type Sql } from '@holdpoint/database';
import { Background, Logger } from '@holdpoint/service';
import { Injectable } from '@nestjs/common';
import { Changes } from '../changes';
import type { UnitOfWork } from '../store';
import { KEEP_FROM_NOW, WAS_STOPPED } from './table';

const SWEEP_EVERY_MS = 2000;
// A longer gap between two sweeps means that we were down, frozen or asleep.
const DOWNTIME_MS = 6000;
const DROPPED_AT_ONCE = 200;

/** For an erasure. Nobody here can tell which of a task's answers repeat the gate's content, so all of them go. */
export async function dropChunks({ sql, workspace }: UnitOfWork, taskId: string): Promise<void> {
  const rows = await sql.query<{ id: string }>(
    `UPDATE gate.continuations SET is_dropped = true, kept_until = now(),
       failure = CASE status WHEN 'running' THEN 'erased' ELSE failure END,
       status = CASE status WHEN 'running' THEN 'failed' ELSE status END
     WHERE workspace = $1 AND task = $2 AND NOT is_dropped AND status <> 'ready' RETURNING id`,
    [workspace, taskId],
  );
  // A statement of its own, which sees a write that the first has waited for.
  await sql.query('DELETE FROM gate.chunks WHERE workspace = $1 AND continuation = ANY($2)', [
    workspace,
    rows.map(({ id }) => id),
  ]);
}

/** For a restore. One that had not ended in the backup may have run, and ended, since. */
export async function failContinuations(sql: Sql, workspace: string): Promise<void> {
  await sql.query(
    `UPDATE gate.continuations SET status = 'failed', failure = 'restored', kept_until = ${KEEP_FROM_NOW}
     WHERE workspace = $1 AND status IN ('ready', 'running')`,
    [workspace],
  );
}

/** For tasks that are pruned. They have no chunks left, and no turn that could be continued again. */
export async function dropContinuations({ sql, workspace }: UnitOfWork, taskIds: string[]): Promise<void> {
  await sql.query('DELETE FROM gate.continuations WHERE workspace = $1 AND task = ANY($2)', [
    workspace,
    taskIds,
  ]);
}

/** Fails the continuations whose runner is gone or whose task was stopped, and drops chunks when their time is up. */
@Injectable()
export class Upkeep extends Background {
  private upSinceMs = 0;
  private sweptAtMs = -Infinity;

  constructor(
    private readonly database: Database,
    private readonly changes: Changes,
    logger: Logger,
  ) {
    super('continuations', SWEEP_EVERY_MS, logger);
  }

  protected async repeat(): Promise<void> {
    // As with a gate's lease, our own downtime does not count. A sweep that fails is downtime.
    const startedMs = Date.now();
    if (startedMs - this.sweptAtMs > DOWNTIME_MS) this.upSinceMs = startedMs;
    this.sweptAtMs = -Infinity;
    const failed = await this.database.query<{ workspace: string; id: string }>(
      `WITH dropped AS (
         UPDATE gate.continuations SET is_dropped = true WHERE (workspace, id) IN (
           SELECT workspace, id FROM gate.continuations WHERE NOT is_dropped AND kept_until <= now()
           LIMIT ${DROPPED_AT_ONCE} FOR UPDATE SKIP LOCKED)
         RETURNING workspace, id
       ), deleted AS (
         DELETE FROM gate.chunks WHERE (workspace, continuation) IN (SELECT workspace, id FROM dropped)
       )
       UPDATE gate.continuations c SET status = 'failed', kept_until = ${KEEP_FROM_NOW},
         failure = CASE WHEN ${WAS_STOPPED} THEN 'task_stopped' ELSE 'runner_lost' END
       WHERE (workspace, id) IN (
         SELECT workspace, id FROM gate.continuations c WHERE status = 'running' AND (${WAS_STOPPED}
           OR lease_seconds < $1::float8 AND written_at + lease_seconds * interval '1 second' < now())
         FOR UPDATE SKIP LOCKED)
       RETURNING workspace, id`,
      [(startedMs - this.upSinceMs) / 1000],
    );
    for (const { workspace, id } of failed) this.changes.announceBesideLog(workspace, id);
    this.sweptAtMs = startedMs;
  }
}
