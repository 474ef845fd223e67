import { type LogWriter, readStreams, type StoredEvent } from '@holdpoint/event-log';
import { isOpen, type Roster } from '@holdpoint/gate';
import { Directory, type Entry, entryKey, type EntryKind, type EntryRef } from './directory';
import { foldGate, type GateRecord, isSmall } from './gate-table';
import { gateStream } from './ids';
import type { Memory, Run, Shelf } from './memory';
import { isSmallTask, parseTask, readTasks, type TaskRecord, type TaskRow } from './task-table';

/** What a command expects to read. It is a hint: anything else is loaded when it is asked for. */
export interface Needs {
  gates?: readonly string[];
  task?: string;
  entries?: readonly EntryRef[];
  roster?: boolean;
}

/** The gates, tasks and directory entries that one transaction has met, as they stand in it. */
export class WorkingSet {
  // Folded on demand, so that what cannot be read fails only the command that reads it.
  private readonly gateEvents = new Map<string, StoredEvent[] | undefined>();
  private readonly taskRows = new Map<string, TaskRow | undefined>();
  private readonly gates = new Map<string, GateRecord | undefined>();
  private readonly tasks = new Map<string, TaskRecord | undefined>();
  private readonly entries = new Map<string, Entry<EntryKind> | undefined>();
  private people: Roster | undefined;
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
    for (const recalled of [this.gates, this.tasks, this.entries]) recalled.clear();
    this.people = undefined;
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

  async entry<K extends EntryKind>(kind: K, name: string): Promise<Entry<K> | undefined> {
    await this.loadEntries([{ kind, name }]);
    return this.entries.get(entryKey({ kind, name })) as Entry<K> | undefined;
  }

  async roster(): Promise<Roster> {
    return (this.people ??= await this.directory.roster());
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

  forgetDirectory(): void {
    this.entries.clear();
    this.people = undefined;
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
    for (const [key, entry] of this.entries) memory.entries.set(run, this.keyOf(key), entry);
    if (this.people) memory.rosters.set(run, log.workspace, this.people);
  }

  private recall(run: Run, needs: readonly Needs[]): void {
    const take = <T>(shelf: Shelf<T>, into: Map<string, T | undefined>, id: string | undefined) => {
      const value = id === undefined ? undefined : shelf.get(run, this.keyOf(id));
      if (value) into.set(id!, value);
      return value;
    };
    const { gates, tasks, entries, rosters } = this.memory;
    this.people = rosters.get(run, this.log.workspace);
    for (const need of needs) {
      for (const id of need.gates ?? []) take(tasks, this.tasks, take(gates, this.gates, id)?.state.task.id);
      take(tasks, this.tasks, need.task);
      for (const ref of need.entries ?? []) take(entries, this.entries, entryKey(ref));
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
      this.loadEntries(needs.flatMap(({ entries }) => entries ?? [])),
      needs.some(({ roster }) => roster) ? this.roster() : undefined,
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

  private async loadEntries(refs: readonly EntryRef[]): Promise<void> {
    const unread = refs.filter((ref) => !this.entries.has(entryKey(ref)));
    if (unread.length === 0) return;
    const found = await this.directory.findMany(unread);
    for (const key of unread.map(entryKey)) this.entries.set(key, found.get(key));
  }

  private get directory(): Directory {
    return new Directory(this.log.sql, this.log.workspace);
  }

  private hasGate(id: string): boolean {
    return this.gates.has(id) || this.gateEvents.has(id);
  }

  private keyOf(id: string): string {
    return `${this.log.workspace}/${id}`;
  }
}
