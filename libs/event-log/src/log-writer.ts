import { randomUUID } from 'node:crypto';
import { type Fact, type LoggedEvent, ProblemError, writeJson } from '@holdpoint/contracts';
import { prepared, type Transaction } from '@holdpoint/database';
import { currentTraceparent } from '@holdpoint/tracing';
import { INSERT_PROMPTS, pack } from './packing';
import { NOW, type StoredEvent } from './read';

export interface NewEvent {
  fact: Fact;
  stream: string;
  /** The event's own number in its stream. The database refuses one that is taken. */
  version: number;
  /** The agent whose runners may see it, and its task. Null for events about access and policy. */
  agent: string | null;
  task: string | null;
}

/** What a writer expects the lock to find: the log's stamp, and a time that the database's clock has reached. */
export interface Foreseen {
  stamp: string;
  nowMs: number;
}

/** The lock must be had within this much of the time that was foreseen. */
const FORESEEN_WITHIN_MS = 250;
/** The SQLSTATE of `gate.expect`. */
const NOT_AS_FORESEEN = 'HP001';
const UNIQUE_VIOLATION = '23505';

const locking = (orElse = '') => `WITH locked AS MATERIALIZED (
  SELECT position, position || '/' || xmin || '/' || pg_postmaster_start_time() AS stamp
  FROM gate.workspaces WHERE name = $1 FOR NO KEY UPDATE ${orElse})`;
const OWN = `pg_current_xact_id()::xid || '/' || pg_postmaster_start_time() AS own,
  date_part('epoch', now()) * 1000 AS "beganMs"`;

const LOCK = prepared(`${locking()} SELECT position::float8, stamp, ${OWN}, ${NOW} AS now FROM locked`);
const LOCK_AHEAD = prepared(`${locking('SKIP LOCKED')} SELECT ${OWN}, gate.expect(EXISTS (
  SELECT FROM locked WHERE stamp = $2 AND clock_timestamp() <@ tstzrange($3, $4)))`);
// JSON has no raw line break, and joining the bodies with one spares escaping every quote in them.
const APPEND = prepared(`WITH head AS (UPDATE gate.workspaces SET position = $2 WHERE name = $1)
  INSERT INTO gate.events (workspace, position, stream, version, type, agent, task, body)
  SELECT $1, * FROM unnest($3::bigint[], $4::text[], $5::int[], $6::text[], $7::text[], $8::text[], string_to_array($9, E'\\n'))`);

interface Own {
  /** The stamp's end, if this transaction writes. */
  own: string;
  beganMs: number;
}

/** Appends to one workspace's log, inside a transaction that holds the workspace's lock. */
export class LogWriter {
  /** The database's clock: read after the lock was taken, or foreseen and confirmed under it. */
  lockedAt = '';
  /**
   * While a log's stamp is the same, so is the log. A log that has lost its end may grow as long again, so it also
   * names the transaction that last wrote, and the server's start, since a failover may give that number out again.
   */
  stampAtLock = '';
  /** The database's clock, and the moments of ours between which it was read. */
  reading: [readMs: number, sentAtMs: number, answeredAtMs: number] | undefined;
  /** Resolves once the database has answered the lock. */
  confirmed: Promise<void> | undefined;
  private staged: (NewEvent & StoredEvent)[] = [];
  private first = NaN;
  private last = NaN;
  private own = '';
  private locking: Promise<void> | undefined;

  constructor(
    readonly sql: Transaction,
    readonly workspace: string,
    private readonly maxEventBytes: number,
    private readonly foreseen?: Foreseen,
  ) {}

  static async lock(sql: Transaction, workspace: string, maxEventBytes: number): Promise<LogWriter> {
    const log = new LogWriter(sql, workspace, maxEventBytes);
    await log.lock();
    return log;
  }

  /** Positions are given out under a row lock because a sequence commits out of order, and readers would skip events. */
  lock(): Promise<void> {
    return (this.locking ??= this.foreseen ? this.lockAhead(this.foreseen) : this.takeLock());
  }

  /** Whether the commands run ahead of the lock, so that it and their writes share one round trip. */
  get isAhead(): boolean {
    return this.foreseen !== undefined;
  }

  /** Ahead of the lock, nothing commits if `query` finds a row. */
  assumeNone(query: string, values: readonly unknown[]): void {
    void this.sql.deferred.query(`SELECT gate.expect(NOT EXISTS (${query}))`, values);
  }

  /** Only a reading of the database's clock can tell whether a deadline that is this near has passed. */
  mindDeadline(time: string | null | undefined): void {
    if (!this.foreseen || !time) return;
    const inMs = Date.parse(time) - this.foreseen.nowMs;
    if (inMs > 0 && inMs <= FORESEEN_WITHIN_MS)
      throw Object.assign(new Error('A deadline is near.'), { code: NOT_AS_FORESEEN });
  }

  /** Whether an error that kept this from committing may have come of running ahead. */
  mayHaveMissed(error: unknown): boolean {
    const { code } = (error ?? {}) as { code?: unknown };
    return this.isAhead && (!this.own || code === NOT_AS_FORESEEN || code === UNIQUE_VIOLATION);
  }

  /** The stamp that the next lock finds, if this transaction commits. */
  get stamp(): string {
    return this.hasAppended ? `${this.last}/${this.own}` : this.stampAtLock;
  }

  get hasAppended(): boolean {
    return this.last > this.first;
  }

  /** The last position, staged events included. */
  get position(): number {
    return this.last;
  }

  /** Gives all the events their positions, or none of them. `flush` writes them. */
  stage(events: readonly NewEvent[]): (NewEvent & StoredEvent)[] {
    if (events.length === 0) return [];
    const traceparent = currentTraceparent();
    const stored = events.map((event, index) => {
      const position = this.last + index + 1;
      return { position, type: event.fact.type, body: this.encode(event, position, traceparent), ...event };
    });
    this.last += stored.length;
    for (const event of stored) this.staged.push(event);
    return stored;
  }

  async flush(): Promise<void> {
    const events = this.staged;
    if (events.length === 0) return;
    this.staged = [];
    const column = (name: keyof NewEvent | 'position' | 'type') => events.map((event) => event[name]);
    const packed = events.map((event) => pack(this.workspace, event));
    const prompts = new Map(packed.flatMap(({ prompt }) => (prompt ? [[prompt.id, prompt.json]] : [])));
    if (prompts.size > 0)
      await this.sql.deferred.query(INSERT_PROMPTS, [[...prompts.keys()], [...prompts.values()]]);
    await this.sql.deferred.query(APPEND, [
      this.workspace,
      this.last,
      ...(['position', 'stream', 'version', 'type', 'agent', 'task'] as const).map(column),
      packed.map(({ row }) => row).join('\n'),
    ]);
  }

  private async takeLock(): Promise<void> {
    const [row] = await this.sql.query<Own & { position: number; stamp: string; now: string }>(LOCK, [
      this.workspace,
    ]);
    if (!row) throw new ProblemError('not_found', `There is no workspace "${this.workspace}".`);
    this.first = this.last = row.position;
    this.stampAtLock = row.stamp;
    this.lockedAt = row.now;
    this.note(row);
  }

  /**
   * Does not wait for the lock. Its statement fails, and every later one with it, unless the lock is free, the log
   * has stood still and the time has come. So what commits was decided just now, on the log as it is.
   */
  private lockAhead({ stamp, nowMs }: Foreseen): Promise<void> {
    this.first = this.last = parseInt(stamp);
    this.stampAtLock = stamp;
    this.lockedAt = new Date(nowMs).toISOString();
    this.confirmed = this.sql
      .query<Own>(LOCK_AHEAD, [
        this.workspace,
        stamp,
        this.lockedAt,
        new Date(nowMs + FORESEEN_WITHIN_MS).toISOString(),
      ])
      .then(
        ([row]) => this.note(row!),
        () => undefined,
      );
    return Promise.resolve();
  }

  private note({ own, beganMs }: Own): void {
    this.own = own;
    const sentAtMs = this.sql.sentAtMs?.();
    if (sentAtMs !== undefined) this.reading = [beganMs, sentAtMs, performance.now()];
  }

  private encode({ fact, version }: NewEvent, position: number, traceparent: string): string {
    const { type, subject, time, data } = fact;
    const body = writeJson({
      specversion: '1.0',
      id: randomUUID(),
      source: `urn:holdpoint:${this.workspace}`,
      type,
      subject,
      time,
      datacontenttype: 'application/json',
      workspace: this.workspace,
      position: String(position),
      streamversion: version,
      traceparent,
      data,
    } satisfies Omit<LoggedEvent, 'data'> & { data: unknown });
    // An event that the broker cannot take would stop the relay for good.
    const bytes = Buffer.byteLength(body);
    if (bytes <= this.maxEventBytes) return body;
    throw new ProblemError(
      'too_large',
      `Stored, this would take ${bytes} bytes, and the broker's max_payload leaves room for ${this.maxEventBytes}. Send less, or raise max_payload to 4 MiB.`,
    );
  }
}
