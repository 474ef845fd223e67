import { Database } from '@holdpoint/database';
import type { TaskState } from '@holdpoint/gate';
import { Controller } from '@nestjs/common';
import { type Caller, visibleAgents } from '../callers';
import { Changes } from '../changes';
import {
  ERASED,
  formsOfKey,
  GateReader,
  HAS_KEY,
  keptUpToDate,
  parseTask,
  Presence,
  TASK_COLUMNS,
  type TaskRow,
} from '../gates';
import { type Answered, type Call, Input, Route } from '../http';
import { Search } from '../search';
import { Conditions, pageOf, timeline } from '../store';
import { messagePosition, pageOfMessages } from './messages';
import { TaskViews } from './views';

// How soon to look again at a deadline that has passed by this machine's clock but not yet by the database's.
const CLOCK_SKEW_MS = 100;

@Controller()
export class TaskQueriesController {
  constructor(
    private readonly database: Database,
    private readonly gates: GateReader,
    private readonly changes: Changes,
    private readonly presence: Presence,
    private readonly search: Search,
    private readonly views: TaskViews,
  ) {}

  private async visible(caller: Caller, id: string): Promise<TaskState> {
    await this.gates.settleOverdue(caller.workspace, id);
    return this.gates.visibleTask(caller, id);
  }

  /** The task as soon as no turn is waiting, or after the wait. An agent's read renews the leases of that turn. */
  @Route('getTask')
  get(@Input() { caller, params, query, signal, ifStillAdmitted }: Call<'getTask'>): Answered<'getTask'> {
    const seconds = query.wait ?? 0;
    const leaving = new Map<string, () => void>();
    const look = async () => {
      const task = await this.visible(caller, params.id);
      const pending = task.turn?.gates.filter(({ status }) => status === 'pending') ?? [];
      for (const { id } of caller.type === 'agent' ? pending : [])
        if (!leaving.has(id)) leaving.set(id, this.presence.arrive(caller.workspace, id, seconds));
      const dueMs = Math.min(...pending.map(({ deadline }) => (deadline ? Date.parse(deadline) : Infinity)));
      const dueInMs = Math.max(dueMs - Date.now(), CLOCK_SKEW_MS);
      return { value: await this.views.of(caller.workspace, task), isDone: pending.length === 0, dueInMs };
    };
    return this.changes
      .watching(caller.workspace, params.id, signal, (watch) => watch.until(seconds, look))
      .finally(() => leaving.forEach((leave) => leave()))
      .then(ifStillAdmitted);
  }

  @Route('listTasks')
  async list(@Input() { caller, query }: Call<'listTasks'>): Answered<'listTasks'> {
    await this.gates.settleOverdue(caller.workspace);
    const where = new Conditions()
      .and(`status <> '${ERASED}' AND workspace = ?`, caller.workspace)
      .and('agent = ANY(?)', visibleAgents(caller))
      .and('position < ?', query.cursor)
      .and('status = ?', query.status)
      .and('agent = ?', query.agent)
      .and(HAS_KEY, formsOfKey(caller, query.key))
      .and('has_grants = ?', query.hasGrants)
      .idStartsWith(query.idPrefix);
    const rows = await this.search.newest<TaskRow>(
      caller.workspace,
      { table: 'tasks', columns: TASK_COLUMNS, where, limit: query.limit + 1 },
      query.q,
    );
    const page = pageOf(await keptUpToDate(this.database, caller.workspace, rows), query.limit, (row) =>
      this.views.of(caller.workspace, parseTask(row).state),
    );
    return { ...page, items: await Promise.all(page.items) };
  }

  @Route('listTaskEvents')
  async events(@Input() { caller, params, query }: Call<'listTaskEvents'>): Answered<'listTaskEvents'> {
    await this.visible(caller, params.id);
    return timeline(this.database, caller.workspace, { task: params.id }, query);
  }

  @Route('listMessages')
  async messages(@Input() call: Call<'listMessages'>): Answered<'listMessages'> {
    const { caller, params, query, signal } = call;
    const { id } = params;
    const { database } = this;
    const { workspace } = caller;
    await this.visible(caller, id);
    const after =
      query.cursor ??
      (query.after === undefined ? 0 : await messagePosition(database, workspace, id, query.after, 'after'));
    const page = await this.changes.watching(workspace, id, signal, (watch) =>
      watch.until(query.wait ?? 0, async () => {
        const value = await pageOfMessages(database, workspace, id, after, query);
        return { value, isDone: value.items.length > 0 };
      }),
    );
    return call.ifStillAdmitted(page);
  }
}
