import {
  type Agent,
  type EventData,
  type EventType,
  type Fact,
  type GateEventType,
  isGateEvent,
  type PolicyVersion,
  type TaskEventType,
} from '@holdpoint/contracts';
import type { Sql } from '@holdpoint/database';
import {
  eraseStream,
  type LogWriter,
  type NewEvent,
  readStreams,
  type StagedEvent,
  type StoredEvent,
  streamVersion,
} from '@holdpoint/event-log';
import {
  type Command,
  decide,
  type Decided,
  type GateState,
  needsOpenGates,
  type Scope,
  type TaskState,
} from '@holdpoint/gate';
import { linkToRequest } from '@holdpoint/tracing';
import { Directory } from './directory';
import { FoldedGates } from './folded-gates';
import { type GateRecord, recordOf, writeGates } from './gate-table';
import { ACCESS_STREAM, gateStream, taskStream } from './ids';
import { PolicyCache, readPolicy } from './policy-table';
import { project } from './project';
import { parseTask, readTasks, refoldTask, type TaskRecord, type TaskRow, writeTasks } from './task-table';

/** What a command expects to read. It is a hint: anything else is loaded when it is asked for. */
export interface Needs {
  gates?: readonly string[];
  task?: string;
  agent?: string;
}

/** What a replica keeps from one transaction to the next. */
export const newCaches = () => ({ policies: new PolicyCache(), gates: new FoldedGates() });
type Caches = ReturnType<typeof newCaches>;

/** One transaction's view of a workspace: what is committed, with the changes of its earlier commands on top. */
export class Batch {
  readonly directory: Directory;
  readonly changedGates = new Map<string, GateRecord>();
  readonly changedTasks = new Map<string, TaskRecord>();
  /** What this transaction appended, in order. */
  readonly facts: Fact[] = [];
  hasChangedAccess = false;
  /** The database's clock, read after the lock was taken. */
  now = '';

  // Folded on demand, so that what cannot be read fails only the command that reads it.
  private readonly gateEvents = new Map<string, StoredEvent[] | undefined>();
  private readonly taskRows = new Map<string, TaskRow | undefined>();
  private readonly gates = new Map<string, GateRecord | undefined>();
  private readonly tasks = new Map<string, TaskRecord | undefined>();
  private readonly agents = new Map<string, Agent | undefined>();
  private readonly unwritten = { gates: new Set<string>(), tasks: new Set<string>() };

  private constructor(
    private readonly log: LogWriter,
    private readonly caches: Caches,
  ) {
    this.directory = new Directory(log.sql, log.workspace);
  }

  static async begin(log: LogWriter, caches: Caches, needs: readonly Needs[]): Promise<Batch> {
    const batch = new Batch(log, caches);
    const gateIds = needs.flatMap(({ gates }) => gates ?? []);
    const taskIds = needs.flatMap(({ task }) => task ?? []);
    [batch.now] = await Promise.all([
      batch.loadGates(gateIds),
      batch.loadTasks(
        taskIds,
        needs.flatMap(({ gates, task }) => (task ? [] : (gates ?? []))),
      ),
      batch.loadAgents(needs.flatMap(({ agent }) => agent ?? [])),
    ]);
    return batch;
  }

  get sql(): Sql {
    return this.log.sql;
  }

  get workspace(): string {
    return this.log.workspace;
  }

  get position(): number {
    return this.log.position;
  }

  get hasAppended(): boolean {
    return this.log.hasAppended;
  }

  async gate(id: string): Promise<GateState | undefined> {
    if (!this.gates.has(id)) {
      if (!this.gateEvents.has(id)) await this.loadGates([id]);
      this.gates.set(id, this.caches.gates.fold(this.gateEvents.get(id)));
    }
    return this.gates.get(id)?.state;
  }

  async task(id: string): Promise<TaskState | undefined> {
    if (!this.tasks.has(id)) {
      await this.loadTasks([id]);
      const row = this.taskRows.get(id);
      this.tasks.set(id, row && parseTask(row));
    }
    return this.tasks.get(id)?.state;
  }

  async agent(name: string): Promise<Agent | undefined> {
    await this.loadAgents([name]);
    return this.agents.get(name);
  }

  policy(agent: string, version: number): Promise<PolicyVersion | undefined> {
    // A version that this transaction saved may yet be rolled back, so it must stay out of the cache.
    return this.hasChangedAccess
      ? readPolicy(this.sql, this.workspace, agent, version)
      : this.caches.policies.read(this.sql, this.workspace, agent, version);
  }

  async openGates(taskId: string): Promise<GateState[]> {
    await this.flush();
    const rows = await this.sql.query<{ id: string }>(
      'SELECT id FROM gate.gates WHERE workspace = $1 AND task = $2 AND is_open ORDER BY position',
      [this.workspace, taskId],
    );
    const unread = rows.map(({ id }) => id).filter((id) => !this.gateEvents.has(id));
    if (unread.length > 0) await this.loadGates(unread);
    const gates: GateState[] = [];
    for (const { id } of rows) gates.push((await this.gate(id))!);
    return gates;
  }

  /** Runs a command on a task, and stages what it decides. */
  async run(taskId: string, command: Command): Promise<Decided> {
    const named = 'gateId' in command ? await this.gate(command.gateId) : undefined;
    const gates = new Map(named && [[named.id, named]]);
    const scope: Scope = { task: (await this.task(taskId)) ?? null, gates };
    if (needsOpenGates(scope, command, this.now)) {
      for (const gate of await this.openGates(taskId)) gates.set(gate.id, gate);
    }
    const decided = decide(scope, command, this.now);
    if (decided.facts.length > 0) await this.stage(scope, decided);
    return decided;
  }

  /** Appends an event that the aggregate does not decide, and applies it to the read tables. */
  async record<T extends Exclude<EventType, GateEventType | TaskEventType>>(
    type: T,
    subject: string,
    data: EventData<T>,
    stream = ACCESS_STREAM,
    of: Pick<NewEvent, 'agent' | 'task'> = { agent: null, task: null },
  ): Promise<void> {
    await this.log.flush();
    const version = (await streamVersion(this.sql, this.workspace, stream)) + 1;
    const fact = { type, subject, time: this.now, data } as Fact;
    this.log.stage([{ fact, stream, version, ...of }]);
    this.facts.push(fact);
    if (of.task !== null || type === 'holdpoint.decision.refused.v1') return;
    await project(this.sql, this.workspace, fact, this.position);
    this.hasChangedAccess = true;
    this.agents.clear();
  }

  /** Turns a gate's events into tombstones, and leaves the read tables as a rebuild would. Returns their positions. */
  async erase({ id, task }: GateState): Promise<string[]> {
    await this.flush();
    const positions = await eraseStream(this.sql, this.workspace, gateStream(id));
    await this.sql.query('DELETE FROM gate.gates WHERE workspace = $1 AND id = $2', [this.workspace, id]);
    await refoldTask(this.sql, this.workspace, task.id);
    for (const known of [this.gateEvents, this.gates, this.changedGates]) known.delete(id);
    for (const known of [this.taskRows, this.tasks]) known.delete(task.id);
    return positions;
  }

  /** Writes what is staged, so that SQL sees it. */
  async flush(): Promise<void> {
    const { gates, tasks } = this.unwritten;
    await this.log.flush();
    await writeGates(
      this.log.sql.deferred,
      this.workspace,
      [...gates].map((id) => this.changedGates.get(id)!),
    );
    await writeTasks(
      this.log.sql.deferred,
      this.workspace,
      [...tasks].map((id) => this.changedTasks.get(id)!),
    );
    gates.clear();
    tasks.clear();
  }

  private async stage(before: Scope, { facts, scope }: Decided): Promise<void> {
    const task = scope.task!;
    const versions = new Map([...before.gates.values()].map(({ id, version }) => [gateStream(id), version]));
    versions.set(taskStream(task.id), this.tasks.get(task.id)?.version ?? 0);
    const events = this.log.stage(
      facts.map((fact) => {
        const stream = isGateEvent(fact) ? gateStream(fact.subject) : taskStream(task.id);
        const version = (versions.get(stream) ?? 0) + 1;
        versions.set(stream, version);
        return { fact, stream, version, agent: task.agent, task: task.id };
      }),
    );

    const position = this.tasks.get(task.id)?.position ?? events[0]!.position;
    const record = { state: task, position, version: versions.get(taskStream(task.id))! };
    this.tasks.set(task.id, record);
    this.changedTasks.set(task.id, record);
    this.unwritten.tasks.add(task.id);

    for (const [index, fact] of facts.entries()) {
      const event = events[index]!;
      this.facts.push(fact);
      if (isGateEvent(fact)) this.keepGate(scope.gates.get(fact.subject)!, event);
      else await project(this.sql, this.workspace, fact, event.position);
    }
  }

  private keepGate(state: GateState, event: StagedEvent): void {
    linkToRequest(this.gateEvents.get(state.id)?.[0]?.body);
    const record = { ...(this.gates.get(state.id) ?? recordOf(state, event)), state };
    this.gates.set(state.id, record);
    this.changedGates.set(state.id, record);
    if (event.version === state.version) this.caches.gates.keep(record, event);
    this.unwritten.gates.add(state.id);
  }

  private async loadGates(ids: readonly string[]): Promise<string> {
    const { now, streams } = await readStreams(this.sql, this.workspace, ids.map(gateStream));
    for (const id of ids) this.gateEvents.set(id, streams.get(gateStream(id)));
    return now;
  }

  private async loadTasks(ids: readonly string[], ofGates: readonly string[] = []): Promise<void> {
    const unread = ids.filter((id) => !this.taskRows.has(id));
    if (unread.length + ofGates.length === 0) return;
    for (const id of unread) this.taskRows.set(id, undefined);
    for (const row of await readTasks(this.sql, this.workspace, unread, ofGates))
      this.taskRows.set(row.id, row);
  }

  private async loadAgents(names: readonly string[]): Promise<void> {
    const unread = [...new Set(names)].filter((name) => !this.agents.has(name));
    if (unread.length === 0) return;
    for (const name of unread) this.agents.set(name, undefined);
    for (const agent of await this.directory.all('agent', unread)) this.agents.set(agent.name, agent);
  }
}
