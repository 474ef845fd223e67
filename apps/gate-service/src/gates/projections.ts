import { type Fact, isGateEvent, isTaskEvent } from '@holdpoint/contracts';
import { readStreams, type StoredEvent } from '@holdpoint/event-log';
import { evolveGate, isOpen } from '@holdpoint/gate';
import { linkToRequest } from '@holdpoint/tracing';
import { type Needs, type Projection, type UnitOfWork, WorkingSet } from '../store';
import { foldGate, type GateRecord, isSmall, recordOf, writeGates } from './gate-table';
import { gateIdOfStream, gateStream } from './ids';
import { workFor } from './readers';
import {
  foldTask,
  parseTask,
  readTasks,
  refoldTask,
  type TaskRecord,
  writeErasedTask,
  writeTasks,
} from './task-table';

export const gateIn = async (unit: UnitOfWork, id: string) =>
  (await unit.of(GateProjection).records.get(id))?.state;
export const taskIn = async (unit: UnitOfWork, id: string) =>
  (await unit.of(TaskProjection).records.get(id))?.state;

/** Stands for a task's id until its gate has been read. */
const OF_GATE = 'of-gate/';

export const expecting =
  ({ gates = [], task }: { gates?: readonly string[]; task?: string }): Needs =>
  (unit) => {
    const tasks = unit.of(TaskProjection).records;
    if (task) tasks.expect(task);
    for (const id of gates) {
      const gate = unit.of(GateProjection).records.expect(id);
      if (!task) tasks.expect(gate?.state.task.id ?? OF_GATE + id);
    }
  };

/** For a request that may open this gate, and start its task. */
export function expectOpening(unit: UnitOfWork, gateId: string, taskId: string): void {
  unit.of(GateProjection).records.expectNew(gateId);
  unit.of(TaskProjection).records.expectNew(taskId);
}

/** The gates table is only an index: a gate's state is folded from its stream. */
export class GateProjection implements Projection {
  static readonly tables = ['gates'];
  readonly records: WorkingSet<GateRecord>;
  readonly changed = new Map<string, GateRecord>();
  private readonly unwritten = new Map<string, GateRecord>();

  constructor(private readonly unit: UnitOfWork) {
    this.records = new WorkingSet(
      unit,
      'gate',
      async (ids) => {
        const { streams } = await readStreams(unit.sql, unit.workspace, ids.map(gateStream));
        return ids.map((id) => [id, () => foldGate(streams.get(gateStream(id)))]);
      },
      // A pruned gate has no events. The log itself refuses to begin its stream again, which is a miss too.
      (ids) =>
        unit.assumeNone('SELECT FROM gate.events WHERE workspace = $1 AND stream = ANY($2)', [
          unit.workspace,
          ids.map(gateStream),
        ]),
    );
  }

  expectFor(events: readonly StoredEvent[]): void {
    for (const event of events) if (isGateEvent(event)) this.records.expect(gateIdOfStream(event.stream));
  }

  load(): Promise<void> {
    return this.records.load();
  }

  async apply(fact: Fact, event: StoredEvent): Promise<void> {
    if (fact.type === 'holdpoint.content.erased.v1') return this.drop(fact.subject);
    if (!isGateEvent(fact)) return;
    const known = await this.records.get(fact.subject);
    if (!known) return this.put(recordOf(evolveGate(undefined, fact), event));
    // A rebuild has read the whole stream, this event with it.
    this.put(
      known.state.version < event.version ? { ...known, state: evolveGate(known.state, fact) } : known,
    );
  }

  put(record: GateRecord): void {
    const { id, status, approval } = record.state;
    linkToRequest(record.request);
    this.records.put(id, record);
    for (const gates of [this.changed, this.unwritten]) gates.set(id, record);
    if (status !== 'pending') this.unit.changed.set(id, record.state);
    else if (approval.coordinator) this.unit.changed.set(workFor(approval.coordinator), undefined);
  }

  async flush(): Promise<void> {
    await writeGates(this.unit.sql.deferred, this.unit.workspace, [...this.unwritten.values()]);
    this.unwritten.clear();
  }

  remember(): void {
    this.records.remember((record) => isOpen(record.state) && isSmall(record));
  }

  private async drop(id: string): Promise<void> {
    for (const gates of [this.changed, this.unwritten, this.unit.changed]) gates.delete(id);
    this.records.forget(id);
    await this.unit.sql.deferred.query('DELETE FROM gate.gates WHERE workspace = $1 AND id = $2', [
      this.unit.workspace,
      id,
    ]);
  }
}

/** A task is a snapshot, because it is folded from every event of every one of its gates. */
export class TaskProjection implements Projection {
  static readonly tables = ['tasks'];
  readonly records: WorkingSet<TaskRecord>;
  private readonly unwritten = new Map<string, TaskRecord>();
  /** Those that have lost a gate's events. */
  private readonly toRefold = new Set<string>();
  private position = 0;

  constructor(private readonly unit: UnitOfWork) {
    this.records = new WorkingSet(
      unit,
      'task',
      async (ids) => {
        const gates = ids.flatMap((id) => (id.startsWith(OF_GATE) ? id.slice(OF_GATE.length) : []));
        return (await readTasks(unit.sql, unit.workspace, ids, gates)).map((row) => [
          row.id,
          () => parseTask(row),
        ]);
      },
      (ids) =>
        unit.assumeNone('SELECT FROM gate.tasks WHERE workspace = $1 AND id = ANY($2)', [
          unit.workspace,
          ids,
        ]),
    );
  }

  expectFor(events: readonly StoredEvent[]): void {
    for (const { task } of events) if (task) this.records.expect(task);
  }

  load(): Promise<void> {
    return this.records.load();
  }

  async apply(fact: Fact, event: StoredEvent): Promise<void> {
    this.position = event.position;
    if (fact.type === 'holdpoint.content.erased.v1') this.toRefold.add(fact.data.taskId);
    else if (fact.type === 'holdpoint.task.erased.v1') await this.drop(fact.subject, event);
    else if (isGateEvent(fact) || isTaskEvent(fact))
      this.put(foldTask(await this.records.get(event.task!), fact, event));
  }

  async flush(): Promise<void> {
    const { sql, workspace } = this.unit;
    for (const id of this.toRefold) {
      const record = await refoldTask(sql, workspace, id, this.position);
      if (record) this.put(record);
    }
    this.toRefold.clear();
    await writeTasks(sql.deferred, workspace, [...this.unwritten.values()]);
    this.unwritten.clear();
  }

  remember(): void {
    this.records.remember(
      ({ state }) => state.grants.length + (state.turn?.gates.length ?? 0) <= 20 && !state.restart?.prompt,
    );
  }

  private async drop(id: string, erasure: StoredEvent): Promise<void> {
    for (const tasks of [this.unwritten, this.toRefold]) tasks.delete(id);
    this.records.forget(id);
    this.unit.changed.set(id, undefined);
    await writeErasedTask(this.unit.sql.deferred, this.unit.workspace, erasure);
  }

  private put(record: TaskRecord): void {
    const { id } = record.state;
    this.records.put(id, record);
    this.unwritten.set(id, record);
    this.unit.changed.set(id, undefined);
  }
}
