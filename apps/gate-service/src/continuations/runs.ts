import { hash } from 'node:crypto';
import {
  type ChunksRequest,
  type Continuation,
  type GateRequest,
  ProblemError,
  type RunRequest,
  type TaskContinuation,
} from '@holdpoint/contracts';
import { Database } from '@holdpoint/database';
import type { TaskState } from '@holdpoint/gate';
import { Injectable } from '@nestjs/common';
import { Authority, type Caller } from '../callers';
import { Changes } from '../changes';
import { notFound } from '../directory';
import { GateReader, taskIn } from '../gates';
import { deriveId, escaped, type UnitOfWork } from '../store';
import { assertWins, bytesOf, isNewWrite } from './rules';
import { KEEP_FROM_NOW, lockOwn, type Row, runningIn, viewOf, WAS_STOPPED } from './table';

const DEFAULT_SECONDS = { lease: 15, keep: 3600 };

/** Whether the gate `$5` is older than a restore. Its turn may then have been continued, in what was lost. */
const PREDATES_RESTORE = `EXISTS (
  SELECT FROM gate.gates g JOIN gate.events e ON e.workspace = g.workspace AND e.position > g.position
  WHERE g.workspace = $1 AND g.id = $5 AND e.type = 'holdpoint.workspace.restored.v1')`;

/** For a call of the turn `$3`: another continuation that runs, or its own if that has failed. */
const IN_THE_WAY = `SELECT * FROM gate.continuations c
  WHERE workspace = $1 AND task = $2
    AND (status = 'running' AND (id = $3) = ${WAS_STOPPED} OR status = 'failed' AND id = $3)`;

/** Derived, so every process comes to the same one. It goes by the turn's number, since its gates may be erased. */
const nextIdOf = ({ idSalt }: Caller, { id, turn, readyTurns }: TaskState) =>
  turn?.status === 'ready' ? deriveId(idSalt, 'continuation', id, String(readyTurns)) : undefined;

/**
 * Refuses a new gate that is no part of the task's running continuation, or is part of one that has failed: its runner
 * may not have heard yet. A safety hold is never kept out.
 */
export async function assertNotContinuing(unit: UnitOfWork, task: TaskState | undefined, raw: GateRequest) {
  if (!task?.readyTurns || task.status === 'stopped' || raw.safetyHold) return;
  const values = [unit.workspace, task.id, escaped(raw.turn ?? '')];
  if (unit.isAhead) return unit.assumeNone(IN_THE_WAY, values);
  const rows = await unit.sql.query<Row>(IN_THE_WAY, values);
  if (rows.length === 0) return;
  if (rows.some(({ id }) => id === raw.turn))
    throw new ProblemError('conflict', 'This call is part of a continuation that has failed. Stop its run.');
  throw new ProblemError(
    'task_busy',
    "The task is running a continuation. Wait for its end or, if this call is part of it, send the continuation's id as `turn`.",
  );
}

/** The runner's side of a continuation. */
@Injectable()
export class Runs {
  constructor(
    private readonly database: Database,
    private readonly authority: Authority,
    private readonly gates: GateReader,
    private readonly changes: Changes,
  ) {}

  async find(caller: Caller, taskId: string): Promise<TaskContinuation> {
    const { workspace, name } = caller;
    await this.gates.settleOverdue(workspace, taskId);
    const task = await this.gates.task(workspace, taskId);
    if (task?.agent !== name) throw notFound('task');
    const id = nextIdOf(caller, task);
    const [next] = id
      ? await this.database.query<Row>(
          // One that can never start is shown as failed, or its application would wait for it.
          `INSERT INTO gate.continuations AS c (workspace, id, agent, task, status, failure)
           SELECT $1, $2, $3, $4, CASE WHEN failure IS NULL THEN 'ready' ELSE 'failed' END, failure
           FROM (SELECT CASE WHEN $6::boolean THEN 'task_stopped' WHEN ${PREDATES_RESTORE} THEN 'restored' END AS failure) turn
           ON CONFLICT (workspace, id) DO UPDATE SET
             status = CASE c.status WHEN 'ready' THEN excluded.status ELSE c.status END,
             failure = CASE c.status WHEN 'ready' THEN excluded.failure ELSE c.failure END
           RETURNING *`,
          [workspace, id, name, taskId, task.turn!.gates[0]!.id, task.isTurnAbandoned],
        )
      : [];
    const running = await runningIn(this.database, workspace, taskId);
    return {
      waitingFor:
        task.turn?.gates.flatMap(({ status, callId }) => (status === 'pending' ? callId : [])) ?? [],
      next: next ? viewOf(next) : null,
      running: running ? viewOf(running) : null,
    };
  }

  /** Under the workspace's lock, so that no other turn begins at the same moment. */
  async start(caller: Caller, id: string, request: RunRequest): Promise<Continuation> {
    const { leaseSeconds = DEFAULT_SECONDS.lease, keepSeconds = DEFAULT_SECONDS.keep } = request;
    const keyHash = hash('sha256', request.runKey);
    return this.authority.commit(caller, async (unit) => {
      const row = await lockOwn(unit.sql, caller, id);
      assertWins(row, keyHash);
      if (row.status === 'ready') await assertIsDue(unit, caller, row);
      const [started] = await unit.sql.query<Row>(
        `UPDATE gate.continuations SET status = 'running', key_hash = $3, position = coalesce(position, $4),
           lease_seconds = $5, keep_seconds = $6, written_at = clock_timestamp()
         WHERE workspace = $1 AND id = $2 RETURNING *`,
        [unit.workspace, id, keyHash, unit.position, leaseSeconds, keepSeconds],
      );
      return viewOf(started!);
    });
  }

  /** Under its own row's lock alone: however many answers stream, no verdict waits behind them. */
  async append(caller: Caller, id: string, request: ChunksRequest): Promise<Continuation> {
    const { workspace } = caller;
    const { after, chunks, end } = request;
    const written = await this.database.transaction(async (sql) => {
      const row = await lockOwn(sql, caller, id);
      if (!isNewWrite(row, hash('sha256', request.runKey), request)) return row;
      await sql.deferred.query(
        `INSERT INTO gate.chunks
         SELECT $1, $2, $3::int + number, sealed FROM unnest($4::text[]) WITH ORDINALITY AS new (sealed, number)`,
        [workspace, id, after, chunks],
      );
      const failure = end === 'finished' ? undefined : end;
      const [updated] = await sql.query<Row>(
        `UPDATE gate.continuations SET chunk_count = chunk_count + $3, bytes = bytes + $4, written_at = clock_timestamp(),
           status = $5::text, failure = $6, kept_until = CASE WHEN $5::text <> 'running' THEN ${KEEP_FROM_NOW} END
         WHERE workspace = $1 AND id = $2 RETURNING *`,
        [
          workspace,
          id,
          chunks.length,
          bytesOf(chunks),
          failure ? 'failed' : (end ?? 'running'),
          failure ?? null,
        ],
      );
      return updated!;
    });
    if (chunks.length > 0 || end) this.changes.announceBesideLog(workspace, id);
    return viewOf(written);
  }
}

async function assertIsDue(unit: UnitOfWork, caller: Caller, row: Row): Promise<void> {
  const task = await taskIn(unit, row.task);
  if (!task) throw notFound('task');
  if (task.isTurnAbandoned)
    throw new ProblemError(
      'task_stopped',
      'This run cannot resume: a safety hold halted it, or a restart with changes replaced it.',
    );
  if (task.stop)
    throw new ProblemError(
      'task_stopped',
      `${task.stop.by.name} stopped this task. It may go on after a restart.`,
    );
  if (nextIdOf(caller, task) !== row.id)
    throw new ProblemError(
      'conflict',
      'The task has had another turn since. Only its last can be continued.',
    );
  if (await runningIn(unit.sql, unit.workspace, task.id))
    throw new ProblemError(
      'task_busy',
      'The continuation of the turn before is still running. Wait for its end.',
    );
}
