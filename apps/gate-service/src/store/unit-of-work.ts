import {
  type EventData,
  type EventType,
  type Fact,
  type GateEventType,
  readOwnJson,
  type TaskEventType,
} from '@holdpoint/contracts';
import type { Transaction } from '@holdpoint/database';
import { type LogWriter, type NewEvent, type StoredEvent, streamVersion } from '@holdpoint/event-log';
import { Memory, type Streak } from './memory';

/** How one feature's read tables follow the log. A commit and a rebuild both feed it, a unit of work at a time. */
export interface Projection {
  /** Says which rows these events will need. Only a rebuild knows its events beforehand. */
  expectFor?(events: readonly StoredEvent[]): void;
  /** Reads what is expected. Every projection's first read shares the lock's round trip. */
  load?(): Promise<unknown>;
  apply(fact: Fact, event: StoredEvent): Promise<void> | void;
  /** Writes what `apply` has held back. */
  flush?(): Promise<void>;
  /** After the commit, hands the next one what it may use without a read. */
  remember?(): void;
}

export interface ProjectionClass<P extends Projection = Projection> {
  new (unit: UnitOfWork): P;
  /** Made from the log alone. `holdpoint admin rebuild` empties and refills them. */
  tables: readonly string[];
}

/** Tells projections what a command expects to read. It is a hint: anything else is loaded when it is asked for. */
export type Needs = (unit: UnitOfWork) => void;

export const OWN_STREAM = 'access';

/** One transaction under a workspace's lock: what is committed, with the changes of its earlier commands on top. */
export class UnitOfWork {
  /** What it has appended, in order. */
  readonly facts: Fact[] = [];
  /** The ids whose waiters must be woken, each with its new state where that saves them a read. */
  readonly changed = new Map<string, unknown>();
  private readonly projections: Map<ProjectionClass, Projection>;
  private isWorthRemembering = true;

  constructor(
    private readonly log: LogWriter,
    projections: readonly ProjectionClass[],
    readonly memory = new Memory(),
    private streak?: Streak,
  ) {
    this.projections = new Map(projections.map((each) => [each, new each(this)]));
  }

  /** Takes the lock, and loads in the same round trip whatever memory does not have. */
  static async begin(
    log: LogWriter,
    projections: readonly ProjectionClass[],
    memory = new Memory(),
    needs: readonly Needs[] = [],
  ): Promise<UnitOfWork> {
    const streak = memory.likelyStreak(log.workspace);
    const hopeful = new UnitOfWork(log, projections, memory, streak);
    await Promise.all([log.lock(), hopeful.load(needs)]);
    if (!streak || streak.stamp === log.stampAtLock) return hopeful;
    const unit = new UnitOfWork(log, projections, memory);
    await unit.load(needs);
    return unit;
  }

  get sql(): Transaction {
    return this.log.sql;
  }

  get workspace(): string {
    return this.log.workspace;
  }

  get position(): number {
    return this.log.position;
  }

  /** The database's clock, at a moment when the log stood as this found it. */
  get now(): string {
    return this.log.lockedAt;
  }

  /** Whether its commands run before the lock is answered. They commit only if it finds what was foreseen. */
  get isAhead(): boolean {
    return this.log.isAhead;
  }

  /** Only while ahead. If `query` finds a row, the commands are run again, and not ahead. */
  assumeNone(query: string, values: readonly unknown[]): void {
    this.log.assumeNone(query, values);
  }

  /** Call it before `now` is held against a deadline. */
  mindDeadline(time: string | null | undefined): void {
    this.log.mindDeadline(time);
  }

  of<P extends Projection>(projection: ProjectionClass<P>): P {
    return this.projections.get(projection) as P;
  }

  /** Appends all of them or none, and applies them to the projections. */
  async append(events: readonly NewEvent[]): Promise<void> {
    for (const event of this.log.stage(events)) {
      this.facts.push(event.fact);
      await this.project(event.fact, event);
    }
  }

  /** Appends one event at the end of a stream, by default the workspace's own. */
  async record<T extends Exclude<EventType, GateEventType | TaskEventType>>(
    type: T,
    subject: string,
    data: EventData<T>,
    stream = OWN_STREAM,
    of: Pick<NewEvent, 'agent' | 'task'> = { agent: null, task: null },
  ): Promise<void> {
    await this.log.flush();
    const version = (await streamVersion(this.sql, this.workspace, stream)) + 1;
    await this.append([{ fact: { type, subject, time: this.now, data } as Fact, stream, version, ...of }]);
  }

  /** Applies events that the log has already. */
  async replay(events: readonly StoredEvent[]): Promise<void> {
    for (const projection of this.projections.values()) projection.expectFor?.(events);
    await this.load([]);
    for (const event of events) await this.project(readOwnJson<Fact>(event.body), event);
    await this.flush();
  }

  /** Writes what is held back, so that SQL sees it. */
  async flush(): Promise<void> {
    await this.log.flush();
    for (const projection of this.projections.values()) await projection.flush?.();
  }

  recall<T>(key: string): T | undefined {
    const entry = this.streak && this.memory.values.get(`${this.workspace}/${key}`);
    return entry && entry.streak === this.streak ? (entry.value as T) : undefined;
  }

  /** Whether an earlier commit had it, even if what it left no longer counts. */
  hasMet(key: string): boolean {
    return this.memory.values.has(`${this.workspace}/${key}`);
  }

  /** For a projection's `remember`. Undefined keeps only that it was met. */
  remember(key: string, value: unknown): void {
    this.memory.values.set(`${this.workspace}/${key}`, { streak: this.streak!, value });
  }

  /** For a change that outdates more than a projection can name. */
  forgetAll(): void {
    this.streak = undefined;
    this.isWorthRemembering = false;
  }

  committed(): void {
    if (!this.isWorthRemembering) return this.memory.forget(this.workspace);
    this.streak = this.memory.advance(this.workspace, this.log.stampAtLock, this.log.stamp);
    for (const projection of this.projections.values()) projection.remember?.();
  }

  private async load(needs: readonly Needs[]): Promise<void> {
    for (const need of needs) need(this);
    await Promise.all([...this.projections.values()].map(async (projection) => projection.load?.()));
  }

  private async project(fact: Fact, event: StoredEvent): Promise<void> {
    for (const projection of this.projections.values()) await projection.apply(fact, event);
  }
}
