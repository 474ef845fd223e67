import { randomUUID } from 'node:crypto';
import type { Sql } from '@holdpoint/database';
import { Background, type Logger } from '@holdpoint/service';

const LEASE_MS = 6000;
const RENEW_EVERY_MS = 1000;
/** The holder stops this long before another replica may start. */
const MARGIN_MS = 1000;

/** Runs `work` on one replica at a time. A row, not a session lock, so that it works through a pooler. */
export class Lease extends Background {
  private readonly holder = randomUUID();
  private term: AbortController | undefined;
  private working: Promise<unknown> = Promise.resolve();
  private lapse: NodeJS.Timeout | undefined;

  constructor(
    private readonly sql: Sql,
    private readonly schema: string,
    logger: Logger,
    private readonly work: (signal: AbortSignal) => Promise<unknown>,
  ) {
    super('hold the lease', RENEW_EVERY_MS, logger);
  }

  override async onModuleDestroy(): Promise<void> {
    await this.repeater.stop();
    this.endTerm();
    await this.working;
    await this.sql
      .query(`UPDATE ${this.schema}.notifier SET lease_until = '-infinity' WHERE lease_holder = $1`, [
        this.holder,
      ])
      // It lapses anyway.
      .catch(() => undefined);
  }

  protected async repeat(): Promise<void> {
    const askedAtMs = performance.now();
    const held = await this.sql.query(
      `UPDATE ${this.schema}.notifier SET lease_holder = $1, lease_until = now() + $2 * interval '1 ms'
       WHERE lease_holder = $1 OR lease_until < now() RETURNING 1`,
      [this.holder, LEASE_MS],
    );
    if (held.length === 0) return this.endTerm();
    clearTimeout(this.lapse);
    this.lapse = setTimeout(() => this.endTerm(), askedAtMs + LEASE_MS - MARGIN_MS - performance.now());
    if (this.term) return;
    const { signal } = (this.term = new AbortController());
    this.working = this.working.then(() => signal.aborted || this.work(signal));
  }

  private endTerm(): void {
    clearTimeout(this.lapse);
    this.term?.abort();
    this.term = undefined;
  }
}
