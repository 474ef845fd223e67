import type { Bus } from '@holdpoint/bus';
import { eventSubject, ProblemError, streamName } from '@holdpoint/contracts';
import type { Sql } from '@holdpoint/database';
import { type Logger, Repeater } from '@holdpoint/service';
import { readHeads, readLog } from './read';

const CHECK_EVERY_MS = 1000;
const EVENTS_AT_ONCE = 500;

/**
 * Copies each workspace's log to its stream. Its only cursor is the stream's last sequence number, so it mends a
 * deleted stream or a wiped store by itself, and any number of relays may run.
 */
export class Relay {
  private readonly workspaces = new Map<string, Repeater>();
  private readonly behind = new Map<string, string>();
  private readonly discovery: Repeater;
  private isStopped = false;

  constructor(
    private readonly sql: Sql,
    private readonly bus: Bus,
    private readonly logger: Logger,
  ) {
    const run = async () => {
      for (const workspace of (await readHeads(sql)).keys()) this.repeaterOf(workspace);
    };
    this.discovery = new Repeater({ name: 'relay discovery', everyMs: CHECK_EVERY_MS, logger, run });
  }

  /** Rejects if a log is behind its stream. */
  async start(): Promise<void> {
    for (const workspace of (await readHeads(this.sql)).keys()) {
      await this.compare(workspace, await this.bus.eventStream(workspace).lastPosition());
    }
    this.discovery.start();
  }

  /** There are new events. */
  nudge(workspace: string): void {
    this.repeaterOf(workspace)?.nudge();
  }

  /** A log that has lost events would let spent approvals be claimed again, so nothing may be added to it. */
  assertWhole(workspace?: string): void {
    const why = workspace === undefined ? [...this.behind.values()][0] : this.behind.get(workspace);
    if (why) throw new ProblemError('unavailable', why);
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    await Promise.all([this.discovery, ...this.workspaces.values()].map((repeater) => repeater.stop()));
  }

  private repeaterOf(workspace: string): Repeater | undefined {
    if (!this.workspaces.has(workspace) && !this.isStopped) {
      const run = () => this.catchUp(workspace);
      const repeater = new Repeater({
        name: `relay of ${workspace}`,
        everyMs: CHECK_EVERY_MS,
        logger: this.logger,
        run,
      });
      this.workspaces.set(workspace, repeater);
      repeater.start();
    }
    return this.workspaces.get(workspace);
  }

  private async catchUp(workspace: string): Promise<void> {
    const stream = this.bus.eventStream(workspace);
    const after = await stream.lastPosition();
    const events = await readLog(this.sql, workspace, { after, limit: EVENTS_AT_ONCE });
    if (events.length === 0) return this.compare(workspace, after);

    this.behind.delete(workspace);
    const published = await stream.publish(
      events.map(({ position, agent, type, body }) => ({
        position,
        subject: eventSubject(workspace, agent, type),
        body,
      })),
    );
    // There may be more. After a lost race the next round starts from wherever the stream now ends.
    if (published || (await stream.lastPosition()) !== after) this.nudge(workspace);
  }

  /** `streamEnd` must have been read first: the log only grows, so it can then be behind only by a loss. */
  private async compare(workspace: string, streamEnd: number): Promise<void> {
    const logEnd = (await readHeads(this.sql, workspace)).get(workspace) ?? 0;
    if (logEnd >= streamEnd) return void this.behind.delete(workspace);
    this.behind.set(
      workspace,
      `The log of workspace "${workspace}" ends at position ${logEnd}, behind the broker's stream ${streamName(workspace)} at ${streamEnd}. ` +
        'The database has lost events or is not the one that this broker belongs to, and spent approvals could be claimed again. ' +
        'Check DATABASE_URL and NATS_URL, or recover the database to its latest state.',
    );
    this.assertWhole(workspace);
  }
}
