import type { Agent } from '@holdpoint/contracts';
import { type LogWriter, readStreams, type StoredEvent } from '@holdpoint/event-log';
import { isOpen } from '@holdpoint/gate';
import { Directory } from './directory';
import { foldGate, type GateRecord, isSmall } from './gate-table';
import { gateStream } from './ids';
import type { Memory, Run, Shelf } from './memory';
import { isSmallTask, parseTask, readTasks, type TaskRecord, type TaskRow } from './task-table';

/** What a command expects to read. It is a hint: anything else is loaded when it is asked for. */
export interface Needs {
  gates?: readonly string[];
  task?: string;
  agent?: string;
}

/** The gates, tasks and agents that one transaction has met, as they stand in it. */
export class WorkingSet {
  // Folded on demand, so that what cannot be read fails only the command that reads it.
  private readonly gateEvents = new Map<string, StoredEvent[] | undefined>();
  private readonly taskRows = new Map<string, TaskRow | undefined>();
  private readonly gates = new Map<string, GateRecord | undefined>();
  private readonly tasks = new Map<string, TaskRecord | undefined>();
  private readonly agents = new Map<string, Agent | undefined>();
  private isWorthKeeping = true;

  constructor(
    private readonly log: LogWriter,
    private readonly memory: Memory,
  ) {}

  /** Takes the lock, and loads in the same round trip. Resolves to the database's clock, read after the lock. */
  async begin(needs: readonly Needs[]): Promise<string> {
    const run = this.memory.likelyRun(this.log.workspace);
    if (run) this.recall(run, needs);
    const [, now] = await Promise.all([this.log.lock(), this.load(needs)]);
    if (!run || run.mark === this.log.markAtLock) return now;
    for (const recalled of [this.gates, this.tasks, this.agents]) recalled.clear();
    return this.load(needs);
  }

  async gate(id: string): Promise<GateRecord | undefined> {
    if (!this.gates.has(id)) {
      await this.expectGates([id]);
      this.gates.set(id, foldGate(this.gateEvents.get(id)));
    }
    return this.gates.get(id);
  }

  async task(id: string): Promise<TaskRecord | undefined> {
    if (!this.tasks.has(id)) {
      await this.loadTasks([id]);
      const row = this.taskRows.get(id);
      this.tasks.set(id, row && parseTask(row));
    }
    return this.tasks.get(id);
  }

  async agent(name: string): Promise<Agent | undefined> {
    if (!this.agents.has(name)) await this.loadAgents([name]);
    return this.agents.get(name);
  }

  /** Loads them in one statement. */
  async expectGates(ids: readonly string[]): Promise<void> {
    if (!ids.every((id) => this.hasGate(id))) await this.loadGates(ids);
  }

  putGate(record: GateRecord): void {
    this.gates.set(record.state.id, record);
  }

  putTask(record: TaskRecord): void {
    this.tasks.set(record.state.id, record);
  }

  /** After an erasure, which changes both in the database alone. */
  forgetGate(id: string, task: string): void {
    for (const known of [this.gateEvents, this.gates]) known.delete(id);
    for (const known of [this.taskRows, this.tasks]) known.delete(task);
    this.isWorthKeeping = false;
  }

  forgetAgents(): void {
    this.agents.clear();
    this.isWorthKeeping = false;
  }

  /** Only once the transaction has committed. */
  remember(): void {
    const { memory, log } = this;
    if (!this.isWorthKeeping) return memory.forget(log.workspace);
    const run = memory.advance(log.workspace, log.markAtLock, log.mark);
    for (const [id, gate] of this.gates)
      memory.gates.set(run, this.keyOf(id), gate && isOpen(gate.state) && isSmall(gate) ? gate : undefined);
    for (const [id, task] of this.tasks)
      memory.tasks.set(run, this.keyOf(id), task && isSmallTask(task) ? task : undefined);
    for (const [name, agent] of this.agents) memory.agents.set(run, this.keyOf(name), agent);
  }

  private recall(run: Run, needs: readonly Needs[]): void {
    const take = <T>(shelf: Shelf<T>, into: Map<string, T | undefined>, id: string | undefined) => {
      const value = id === undefined ? undefined : shelf.get(run, this.keyOf(id));
      if (value) into.set(id!, value);
      return value;
    };
    const { gates, tasks, agents } = this.memory;
    for (const need of needs) {
      for (const id of need.gates ?? []) take(tasks, this.tasks, take(gates, this.gates, id)?.state.task.id);
      take(tasks, this.tasks, need.task);
      take(agents, this.agents, need.agent);
    }
  }

  private async load(needs: readonly Needs[]): Promise<string> {
    const taskIds: string[] = [];
    const gatesOfUnknownTask: string[] = [];
    for (const { gates = [], task } of needs) {
      if (task) taskIds.push(task);
      for (const id of task ? [] : gates) {
        const gate = this.gates.get(id);
        if (gate) taskIds.push(gate.state.task.id);
        else gatesOfUnknownTask.push(id);
      }
    }
    const [now] = await Promise.all([
      this.loadGates(needs.flatMap(({ gates }) => gates ?? [])),
      this.loadTasks(taskIds, gatesOfUnknownTask),
      this.loadAgents(needs.flatMap(({ agent }) => agent ?? [])),
    ]);
    return now;
  }

  private async loadGates(ids: readonly string[]): Promise<string> {
    const unread = ids.filter((id) => !this.hasGate(id));
    const { now, streams } = await readStreams(this.log.sql, this.log.workspace, unread.map(gateStream));
    for (const id of unread) this.gateEvents.set(id, streams.get(gateStream(id)));
    return now;
  }

  private async loadTasks(ids: readonly string[], ofGates: readonly string[] = []): Promise<void> {
    const unread = ids.filter((id) => !this.tasks.has(id) && !this.taskRows.has(id));
    if (unread.length + ofGates.length === 0) return;
    for (const id of unread) this.taskRows.set(id, undefined);
    for (const row of await readTasks(this.log.sql, this.log.workspace, unread, ofGates))
      this.taskRows.set(row.id, row);
  }

  private async loadAgents(names: readonly string[]): Promise<void> {
    const unread = [...new Set(names)].filter((name) => !this.agents.has(name));
    if (unread.length === 0) return;
    for (const name of unread) this.agents.set(name, undefined);
    for (const agent of await new Directory(this.log.sql, this.log.workspace).all('agent', unread))
      this.agents.set(agent.name, agent);
  }

  private hasGate(id: string): boolean {
    return this.gates.has(id) || this.gateEvents.has(id);
  }

  private keyOf(id: string): string {
    return `${this.log.workspace}/${id}`;
  }
}
