import type {
  LoggedEvent,
  Message,
  MessageQuery,
  Page,
  PageQuery,
  Task,
  TaskQuery,
} from '@holdpoint/contracts';
import { Database } from '@holdpoint/database';
import { type TaskState, taskView } from '@holdpoint/gate';
import { Injectable } from '@nestjs/common';
import { type Caller, canSee, visibleAgents } from '../callers';
import { Changes } from '../changes';
import { notFound } from '../directory';
import { GateReader, parseTask, Presence, TASK_COLUMNS, type TaskRow, upToDate } from '../gates';
import { Conditions, pageOf, timeline } from '../store';
import { messagePosition } from './messages';

// How soon to look again at a deadline that has passed by this machine's clock but not yet by the database's.
const CLOCK_SKEW_MS = 100;

@Injectable()
export class TaskQueries {
  constructor(
    private readonly database: Database,
    private readonly gates: GateReader,
    private readonly changes: Changes,
    private readonly presence: Presence,
  ) {}

  async visible(caller: Caller, id: string): Promise<TaskState> {
    await this.gates.settleOverdue(caller.workspace, id);
    const task = await this.gates.task(caller.workspace, id);
    if (!task || !canSee(caller, task.agent)) throw notFound('task');
    return task;
  }

  /** The task as soon as no turn is waiting, or after `seconds`. An agent's read renews the leases of that turn. */
  async get(caller: Caller, id: string, seconds = 0, signal?: AbortSignal): Promise<Task> {
    const leaving = new Map<string, () => void>();
    try {
      return await this.changes.watching(caller.workspace, id, signal, (watch) =>
        watch.until(seconds, async () => {
          const task = await this.visible(caller, id);
          const pending = task.turn?.gates.filter(({ status }) => status === 'pending') ?? [];
          for (const gate of caller.type === 'agent' ? pending : []) {
            if (!leaving.has(gate.id))
              leaving.set(gate.id, this.presence.arrive(caller.workspace, gate.id, seconds));
          }
          const dueMs = Math.min(
            ...pending.map(({ deadline }) => (deadline ? Date.parse(deadline) : Infinity)),
          );
          return {
            value: taskView(task),
            isDone: pending.length === 0,
            dueInMs: Math.max(dueMs - Date.now(), CLOCK_SKEW_MS),
          };
        }),
      );
    } finally {
      for (const leave of leaving.values()) leave();
    }
  }

  async list(caller: Caller, query: TaskQuery): Promise<Page<Task>> {
    await this.gates.settleOverdue(caller.workspace);
    const where = new Conditions()
      .and('workspace = ?', caller.workspace)
      .and('agent = ANY(?)', visibleAgents(caller))
      .and('position < ?', query.cursor)
      .and('status = ?', query.status)
      .and('agent = ?', query.agent)
      .and('key = ?', query.key)
      .and('has_grants = ?', query.hasGrants)
      .idStartsWith(query.idPrefix);
    const rows = await this.database.query<TaskRow>(
      `SELECT ${TASK_COLUMNS} FROM gate.tasks WHERE ${where.toString()} ORDER BY tasks.position DESC LIMIT ${query.limit + 1}`,
      where.values,
    );
    return pageOf(await upToDate(this.database, caller.workspace, rows), query.limit, (row) =>
      taskView(parseTask(row).state),
    );
  }

  async events(caller: Caller, id: string, query: PageQuery): Promise<Page<LoggedEvent>> {
    await this.visible(caller, id);
    return timeline(this.database, caller.workspace, { task: id }, query);
  }

  async messages(
    caller: Caller,
    id: string,
    query: MessageQuery,
    signal?: AbortSignal,
  ): Promise<Page<Message>> {
    const { database } = this;
    const { workspace } = caller;
    await this.visible(caller, id);
    const after =
      query.cursor ??
      (query.after === undefined ? 0 : await messagePosition(database, workspace, id, query.after, 'after'));
    return this.changes.watching(workspace, id, signal, (watch) =>
      watch.until(query.wait ?? 0, async () => {
        const rows = await database.query<{ position: string; body: string }>(
          `SELECT position, body FROM gate.messages m JOIN gate.events USING (workspace, position)
           WHERE workspace = $1 AND m.task = $2 AND position > $3 AND ($4::text IS NULL OR sender = $4)
           ORDER BY position LIMIT $5`,
          [workspace, id, after, query.from, query.limit + 1],
        );
        const messageOf = (body: string) =>
          (JSON.parse(body) as LoggedEvent<'holdpoint.task.messaged.v1'>).data.message;
        return { value: pageOf(rows, query.limit, ({ body }) => messageOf(body)), isDone: rows.length > 0 };
      }),
    );
  }
}
