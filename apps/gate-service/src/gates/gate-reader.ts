import { type Page, ProblemError, type Timer } from '@holdpoint/contracts';
import { Database } from '@holdpoint/database';
import { readStreams, type StoredEvent } from '@holdpoint/event-log';
import { type GateState, overdue, type TaskState } from '@holdpoint/gate';
import { inOwnTrace, sharedBy } from '@holdpoint/tracing';
import { Injectable } from '@nestjs/common';
import { type Context, context } from '@opentelemetry/api';
import { type Caller, canSee } from '../callers';
import { notFound } from '../directory';
import { Store } from '../store';
import { runCommand } from './commands';
import { forEachGate } from './each-gate';
import { foldGate } from './gate-table';
import { gateStream } from './ids';
import { expecting, gateIn } from './projections';
import { parseTask, readTasks } from './task-table';
import { traceGate } from './trace';

const GATES_AT_ONCE = 100;
const OPEN_GATES_AT_ONCE = 2000;
const SETTLED_AT_ONCE = 1000;

interface Seen {
  gate: GateState | undefined;
  /** The database's clock. */
  now: string;
}

interface PendingRead {
  ids: Set<string>;
  callers: Set<Context>;
  result: Promise<{ now: string; streams: Map<string, StoredEvent[]> }>;
}

/** Reads gates from the log. An overdue one is settled first, so nobody sees it as open. */
@Injectable()
export class GateReader {
  private readonly gathering = new Map<string, PendingRead>();

  constructor(
    private readonly store: Store,
    private readonly database: Database,
  ) {}

  async read(workspace: string, id: string): Promise<Seen> {
    const { now, streams } = await this.join(workspace, id);
    const gate = foldGate(streams.get(gateStream(id)))?.state;
    return gate && overdue(gate, now) ? this.settle(workspace, id) : { gate, now };
  }

  async task(workspace: string, ...ids: string[]): Promise<TaskState | undefined> {
    const [row] = await readTasks(this.database, workspace, ids);
    return row && parseTask(row).state;
  }

  async visibleTask(caller: Caller, id: string): Promise<TaskState> {
    const task = await this.task(caller.workspace, id);
    if (!task || !canSee(caller, task.agent)) throw notFound('task');
    return task;
  }

  async workspaceOf(gateId: string): Promise<string | undefined> {
    const [found] = await this.database.query<{ workspace: string }>(
      'SELECT workspace FROM gate.gates WHERE workspace IN (SELECT name FROM gate.workspaces) AND id = $1',
      [gateId],
    );
    return found?.workspace;
  }

  /** For a service that reconciles: the pending gates, or those with something due, of all workspaces. */
  async pageOfOpen(which: 'pending' | 'due', cursor: string | null): Promise<Page<Timer>> {
    const rows = await this.database.query<Omit<Timer, 'dueAt'> & { position: string; dueAt: Date | null }>(
      `SELECT workspace, position, id AS "gateId", version, due_at AS "dueAt" FROM gate.gates
       WHERE is_open AND ${which === 'due' ? 'due_at IS NOT NULL' : `status = 'pending'`} AND (workspace, position) > ($1, $2)
       ORDER BY workspace, position LIMIT ${OPEN_GATES_AT_ONCE}`,
      cursor?.split('/') ?? ['', '0'],
    );
    const last = rows[OPEN_GATES_AT_ONCE - 1];
    return {
      items: rows.map(({ position, dueAt, ...timer }) => ({ ...timer, dueAt: dueAt?.toISOString() ?? null })),
      nextCursor: last ? `${last.workspace}/${last.position}` : null,
    };
  }

  pendingAmong(workspace: string, ids: string[]): Promise<Pick<Timer, 'workspace' | 'gateId'>[]> {
    return this.database.query(
      `SELECT workspace, id AS "gateId" FROM gate.gates WHERE workspace = $1 AND id = ANY($2) AND status = 'pending'`,
      [workspace, ids],
    );
  }

  /** Undefined also for an erased gate. */
  find(workspace: string, id: string): Promise<GateState | undefined> {
    return unlessGone(this.read(workspace, id));
  }

  /** The same for a gate that is thought to be due, so that a read before the commit would be wasted. */
  findDue(workspace: string, id: string): Promise<GateState | undefined> {
    return unlessGone(this.settle(workspace, id));
  }

  /** Time did this, not whoever happened to look, so it is a trace of its own. */
  private settle(workspace: string, id: string): Promise<Seen> {
    return inOwnTrace('gate due', id, async () => {
      const settled = await this.store.commit(workspace, expecting({ gates: [id] }), async (unit) => {
        const gate = await gateIn(unit, id);
        if (gate) await runCommand(unit, gate.task.id, { type: 'tick', gateId: id });
        return { gate: await gateIn(unit, id), now: unit.now };
      });
      if (settled.gate) traceGate(settled.gate);
      return settled;
    });
  }

  /** Before a query that filters by status. It finds nothing while timeout-service keeps up. */
  async settleOverdue(workspace: string, task?: string): Promise<void> {
    for (let first: string | undefined; ;) {
      const due = await this.database.query<{ id: string }>(
        `SELECT id FROM gate.gates WHERE workspace = $1 AND due_at <= now() AND ($2::text IS NULL OR task = $2)
         ORDER BY due_at, id LIMIT ${SETTLED_AT_ONCE}`,
        [workspace, task],
      );
      await forEachGate(due, ({ id }) => this.settle(workspace, id));
      // The same row again is one that settling does not clear.
      if (due.length < SETTLED_AT_ONCE || due[0]?.id === first) return;
      first = due[0]?.id;
    }
  }

  /** Reads that are asked for together share a statement. None joins one that has begun, which could be stale. */
  private join(workspace: string, id: string): PendingRead['result'] {
    let read = this.gathering.get(workspace);
    if (!read || read.ids.size >= GATES_AT_ONCE) {
      const ids = new Set<string>();
      const callers = new Set<Context>();
      const result = new Promise((resolve) => setImmediate(resolve)).then(() => {
        if (this.gathering.get(workspace)?.ids === ids) this.gathering.delete(workspace);
        return sharedBy([...callers], () => readStreams(this.database, workspace, [...ids].map(gateStream)));
      });
      this.gathering.set(workspace, (read = { ids, callers, result }));
    }
    read.ids.add(id);
    read.callers.add(context.active());
    return read.result;
  }
}

/** Erased, or of a workspace that a restore has taken away. */
async function unlessGone(seen: Promise<Seen>): Promise<GateState | undefined> {
  try {
    return (await seen).gate;
  } catch (error) {
    if (error instanceof ProblemError && ['erased', 'not_found'].includes(error.code)) return undefined;
    throw error;
  }
}
