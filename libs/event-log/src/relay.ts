import type { Bus, Subscription } from '@holdpoint/bus';
import { type Erasure, eventSubject, isErasure, ProblemError, streamName } from '@holdpoint/contracts';
import type { Sql } from '@holdpoint/database';
import { type Logger, Repeater } from '@holdpoint/service';
import { tracePublish } from '@holdpoint/tracing';
import { Gathering } from './gathering';
import { unpack } from './packing';
import { readHeads, readLog } from './read';

const CHECK_EVERY_MS = 1000;
/** At each check, in turn. Only a stream that was deleted under a quiet log waits for this. */
const QUIET_WORKSPACES_CHECKED = 3;
const EVENTS_AT_ONCE = 500;
/** Longer than a broker takes to restart, which should not take a replica out of service. */
const STUCK_AFTER_SECONDS = 10;

/** Where a stream that is made anew begins, so that years of log are not published only to be dropped. */
export async function refillAfter(sql: Sql, workspace: string, maxEvents: number): Promise<number> {
  return Math.max(0, ((await readHeads(sql, workspace)).get(workspace) ?? 0) - maxEvents);
}

/**
 * Copies each workspace's log to its stream. Its only cursor is the stream's last sequence number, so it mends a
 * deleted stream or a wiped store by itself, and any number of relays may run.
 */
export class Relay {
  private readonly workspaces = new Map<string, Repeater>();
  private readonly gatherings = new Map<string, Gathering>();
  /** Each workspace's row as the last check saw it. */
  private rows = new Map<string, string>();
  private turn = 0;
  private reconnects: Subscription | undefined;
  private readonly behind = new Map<string, string>();
  private readonly lastSeen = new Map<string, { position: number; id: string | undefined }>();
  private readonly failingSinceMs = new Map<string, number>();
  private readonly discovery: Repeater;
  private isStopped = false;

  constructor(
    private readonly sql: Sql,
    private readonly bus: Bus,
    private readonly logger: Logger,
    /** How many events a stream keeps. */
    private readonly maxEvents = Infinity,
    /** Makes a lasting note of an erased event that the stream had pushed out, and so could not overwrite. */
    private readonly onPushedOut?: (workspace: string, position: number) => Promise<void>,
  ) {
    const run = () => this.check();
    this.discovery = new Repeater({ name: 'relay discovery', everyMs: CHECK_EVERY_MS, logger, run });
  }

  /** Rejects if a log is behind its stream. */
  async start(): Promise<void> {
    for (const workspace of (await readHeads(this.sql)).keys()) {
      await this.compare(workspace, await this.streamEnd(workspace));
    }
    this.reconnects = this.bus.onReconnect(() => this.workspaces.forEach((repeater) => repeater.nudge()));
    this.discovery.start();
  }

  /** There are new events. */
  nudge(workspace: string, events = 1): void {
    if (!this.gatherings.has(workspace))
      this.gatherings.set(workspace, new Gathering(() => this.repeaterOf(workspace)?.nudge()));
    this.gatherings.get(workspace)!.add(events);
  }

  /** A log that has lost events would let spent approvals be claimed again, so nothing may be added to it. */
  assertWhole(workspace?: string): void {
    const why = workspace === undefined ? [...this.behind.values()][0] : this.behind.get(workspace);
    if (why) throw new ProblemError('unavailable', why);
  }

  /** For how long each workspace's relay has failed every round, or 0. It asks no server, since one may be the cause. */
  failures(): { workspace: string; seconds: number }[] {
    const nowMs = performance.now();
    return [...this.workspaces.keys()].map((workspace) => ({
      workspace,
      seconds: (nowMs - (this.failingSinceMs.get(workspace) ?? nowMs)) / 1000,
    }));
  }

  /** Without the relay no timer is set, and no card or webhook sent. */
  assertPublishing(): void {
    const stuck = this.failures().find(({ seconds }) => seconds > STUCK_AFTER_SECONDS);
    if (stuck) throw new Error(`The relay of ${stuck.workspace} cannot publish.`);
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    this.reconnects?.unsubscribe();
    await Promise.all([this.discovery, ...this.workspaces.values()].map((repeater) => repeater.stop()));
  }

  /** One statement says which logs have moved, so a quiet workspace costs next to nothing. */
  private async check(): Promise<void> {
    const known = [...this.workspaces.keys()];
    const inTurn = known.slice(0, QUIET_WORKSPACES_CHECKED).map(() => known[this.turn++ % known.length]!);
    const due = new Set([...inTurn, ...this.failingSinceMs.keys()]);
    try {
      // With the transaction that wrote it, since a log that has lost its end may be as long again.
      const found = await this.sql.query<{ name: string; row: string }>(
        `SELECT name, position || '/' || xmin AS row FROM gate.workspaces`,
      );
      const rows = new Map(found.map(({ name, row }) => [name, row]));
      for (const name of [...known, ...rows.keys()])
        if (rows.get(name) !== this.rows.get(name)) due.add(name);
      this.rows = rows;
    } finally {
      for (const workspace of due) this.repeaterOf(workspace)?.nudge();
    }
  }

  private repeaterOf(workspace: string): Repeater | undefined {
    if (!this.workspaces.has(workspace) && !this.isStopped) {
      const run = () => this.round(workspace);
      const name = `relay of ${workspace}`;
      const repeater = new Repeater({ name, logger: this.logger, run });
      this.workspaces.set(workspace, repeater);
      repeater.start();
    }
    return this.workspaces.get(workspace);
  }

  private async round(workspace: string): Promise<void> {
    try {
      await this.catchUp(workspace);
      this.failingSinceMs.delete(workspace);
    } catch (error) {
      if (!this.failingSinceMs.has(workspace)) this.failingSinceMs.set(workspace, performance.now());
      throw error;
    }
  }

  private async catchUp(workspace: string): Promise<void> {
    const stream = this.bus.eventStream(workspace);
    const after = await this.streamEnd(workspace);
    const head = await this.compare(workspace, after);
    if (head === after) return;
    const page = await readLog(this.sql, workspace, { after, limit: EVENTS_AT_ONCE });
    if (!page[0]) return;

    // An erasure is published only once what it erased has left the stream, so a crash in between repeats the work.
    // What it erased may be earlier in this page, so a page has erasures only at its start.
    const end = page.findIndex((event, index) => isErasure(event) && !isErasure(page[index - 1] ?? event));
    const events = end < 0 ? page : page.slice(0, end);
    for (const { body } of events.filter(isErasure)) {
      const left = await stream.erase((JSON.parse(body) as { data: Erasure }).data.positions.map(Number));
      if (left > 0) await this.onPushedOut?.(workspace, left);
    }

    const outgoing = events.map(({ position, agent, type, body }) => ({
      position,
      subject: eventSubject(workspace, agent, type),
      body,
    }));
    const published = await tracePublish(events, () => stream.publish(outgoing));
    const last = events.at(-1)!;
    if (published) this.lastSeen.set(workspace, { position: last.position, id: eventIdIn(last.body) });
    else if ((await this.streamEnd(workspace)) === after) {
      throw new Error(
        `The stream ${streamName(workspace)} did not take event ${after + 1}. If this lasts, delete the stream: it is made again from the log.`,
      );
    }
    // After a lost race the next round starts from wherever the stream now ends.
    if (!published || last.position < head) this.workspaces.get(workspace)?.nudge();
  }

  private streamEnd(workspace: string): Promise<number> {
    const startAfter = () => refillAfter(this.sql, workspace, this.maxEvents);
    return this.bus.eventStream(workspace).lastPosition({ startAfter });
  }

  /**
   * The stream's last event must be in the log. By its id, since a log that lost events may have grown again.
   * Resolves to the log's last position.
   */
  private async compare(workspace: string, streamEnd: number): Promise<number> {
    const [row] = await this.sql.query<{ logEnd: number; start: string | null }>(
      `SELECT position::float8 AS "logEnd",
         (SELECT substr(body, 1, ${ID_WITHIN}) FROM gate.events WHERE workspace = $1 AND position = $2) AS start
       FROM gate.workspaces WHERE name = $1`,
      [workspace, streamEnd],
    );
    const { logEnd = 0, start = null } = row ?? {};
    // A pruned position has no row.
    if (start === null ? streamEnd <= logEnd : await this.isInStream(workspace, streamEnd, start)) {
      this.behind.delete(workspace);
      return logEnd;
    }
    this.lastSeen.delete(workspace);
    const how = logEnd < streamEnd ? `ends at position ${logEnd}, behind` : 'differs from';
    this.behind.set(
      workspace,
      `The log of workspace "${workspace}" ${how} the broker's stream ${streamName(workspace)} at ${streamEnd}. ` +
        'The database has lost events or is not the one that this broker belongs to, and spent approvals could be claimed again. ' +
        'Check DATABASE_URL and NATS_URL. If the database was put back to an earlier state, stop the services and run: holdpoint admin restore --in-place',
    );
    throw new ProblemError('unavailable', this.behind.get(workspace)!);
  }

  private async isInStream(workspace: string, position: number, start: string): Promise<boolean> {
    let seen = this.lastSeen.get(workspace);
    if (seen?.position !== position) {
      seen = { position, id: eventIdIn(await this.bus.eventStream(workspace).bodyAt(position)) };
      this.lastSeen.set(workspace, seen);
    }
    const logged = eventIdIn(unpack(start, null));
    // An erased event has no id, and the stream may have dropped its own.
    return logged === undefined || seen.id === undefined || logged === seen.id;
  }
}

const ID_WITHIN = 100;
const eventIdIn = (body = '') => /"id":"([^"]+)"/.exec(body.slice(0, ID_WITHIN))?.[1];
