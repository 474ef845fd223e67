import {
  type EventData,
  type EventType,
  type Fact,
  type GateEventType,
  isGateEvent,
  type PolicyVersion,
  type TaskEventType,
} from '@holdpoint/contracts';
import type { Sql } from '@holdpoint/database';
import { eraseStream, type LogWriter, type NewEvent, streamVersion } from '@holdpoint/event-log';
import {
  type Command,
  decide,
  type Decided,
  type GateState,
  needsOpenGates,
  type Roster,
  type Scope,
  type TaskState,
} from '@holdpoint/gate';
import { linkToRequest } from '@holdpoint/tracing';
import { Directory, type Entry, type EntryKind } from './directory';
import { type GateRecord, recordOf, writeGates } from './gate-table';
import { ACCESS_STREAM, gateStream, taskStream } from './ids';
import type { Memory } from './memory';
import { readPolicy } from './policy-table';
import { project } from './project';
import { refoldTask, type TaskRecord, writeTasks } from './task-table';
import { type Needs, WorkingSet } from './working-set';

/** After these, a gate waits for people who were not asked before. */
const ASKS_PEOPLE = new Set<EventType>([
  'holdpoint.gate.requested.v1',
  'holdpoint.gate.reviewed.v1',
  'holdpoint.gate.escalated.v1',
]);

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

  private readonly known: WorkingSet;
  private readonly unwritten = { gates: new Set<string>(), tasks: new Set<string>() };

  private constructor(
    private readonly log: LogWriter,
    private readonly memory: Memory,
  ) {
    this.directory = new Directory(log.sql, log.workspace);
    this.known = new WorkingSet(log, memory);
  }

  /** Takes the workspace's lock. */
  static async begin(log: LogWriter, memory: Memory, needs: readonly Needs[]): Promise<Batch> {
    const batch = new Batch(log, memory);
    batch.now = await batch.known.begin(needs);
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
    return (await this.known.gate(id))?.state;
  }

  async task(id: string): Promise<TaskState | undefined> {
    return (await this.known.task(id))?.state;
  }

  entry<K extends EntryKind>(kind: K, name: string): Promise<Entry<K> | undefined> {
    return this.known.entry(kind, name);
  }

  roster(): Promise<Roster> {
    return this.known.roster();
  }

  /** Loads them in one statement. */
  expectGates(ids: readonly string[]): Promise<void> {
    return this.known.expectGates(ids);
  }

  policy(agent: string, version: number): Promise<PolicyVersion | undefined> {
    // A version that this transaction saved may yet be rolled back, so it must stay out of the cache.
    return this.hasChangedAccess
      ? readPolicy(this.sql, this.workspace, agent, version)
      : this.memory.policies.read(this.sql, this.workspace, agent, version);
  }

  async openGates(taskId: string): Promise<GateState[]> {
    await this.flush();
    const rows = await this.sql.query<{ id: string }>(
      'SELECT id FROM gate.gates WHERE workspace = $1 AND task = $2 AND is_open ORDER BY position',
      [this.workspace, taskId],
    );
    await this.known.expectGates(rows.map(({ id }) => id));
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
    for (const { type, subject } of decided.facts) if (ASKS_PEOPLE.has(type)) await this.recheck(subject);
    return decided;
  }

  /** Holds a pending gate against the people and groups that there are now. */
  async recheck(gateId: string): Promise<void> {
    const gate = await this.gate(gateId);
    if (gate?.status === 'pending')
      await this.run(gate.task.id, { type: 'recheck', gateId, roster: await this.roster() });
  }

  /** Writes a gate's row again, though the gate has not changed. */
  async reindex(gateId: string): Promise<void> {
    const record = await this.known.gate(gateId);
    if (record) this.keepGate(record);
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
    this.known.forgetDirectory();
  }

  /** Turns a gate's events into tombstones, and leaves the read tables as a rebuild would. Record the erasure first. */
  async erase({ id, task }: GateState): Promise<void> {
    await this.flush();
    await eraseStream(this.sql, this.workspace, gateStream(id));
    await this.sql.query('DELETE FROM gate.gates WHERE workspace = $1 AND id = $2', [this.workspace, id]);
    await writeTasks(this.sql, this.workspace, [await refoldTask(this.sql, this.workspace, task.id)]);
    this.changedGates.delete(id);
    this.known.forgetGate(id, task.id);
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

  committed(): void {
    this.known.remember();
  }

  private async stage(before: Scope, { facts, scope }: Decided): Promise<void> {
    const task = scope.task!;
    const taskBefore = await this.known.task(task.id);
    const versions = new Map([...before.gates.values()].map(({ id, version }) => [gateStream(id), version]));
    versions.set(taskStream(task.id), taskBefore?.version ?? 0);
    const events = this.log.stage(
      facts.map((fact) => {
        const stream = isGateEvent(fact) ? gateStream(fact.subject) : taskStream(task.id);
        const version = (versions.get(stream) ?? 0) + 1;
        versions.set(stream, version);
        return { fact, stream, version, agent: task.agent, task: task.id };
      }),
    );

    const position = taskBefore?.position ?? events[0]!.position;
    const record = { state: task, position, version: versions.get(taskStream(task.id))! };
    this.known.putTask(record);
    this.changedTasks.set(task.id, record);
    this.unwritten.tasks.add(task.id);

    for (const [index, fact] of facts.entries()) {
      const event = events[index]!;
      this.facts.push(fact);
      if (isGateEvent(fact)) {
        const state = scope.gates.get(fact.subject)!;
        const known = await this.known.gate(state.id);
        this.keepGate(known ? { ...known, state } : recordOf(state, event));
      } else await project(this.sql, this.workspace, fact, event.position);
    }
  }

  private keepGate(record: GateRecord): void {
    const { id } = record.state;
    linkToRequest(record.request);
    this.known.putGate(record);
    this.changedGates.set(id, record);
    this.unwritten.gates.add(id);
  }
}
