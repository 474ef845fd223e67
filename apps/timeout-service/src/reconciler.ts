import { Bus, NoResponders } from '@holdpoint/bus';
import { COMMANDS, type ReplyOf } from '@holdpoint/contracts';
import { Background, Logger } from '@holdpoint/service';
import { Injectable } from '@nestjs/common';
import { Scheduler } from './scheduler';
import { Timers } from './timers';

const RECONCILE_EVERY_MS = 5 * 60_000;
const RETRY_EVERY_MS = 1000;

/** Takes gate-service's own list of timers, in case an event was missed: at start, after a reconnect, and now and then. */
@Injectable()
export class Reconciler extends Background {
  private nextAtMs = 0;
  private isStopping = false;

  constructor(
    private readonly bus: Bus,
    private readonly timers: Timers,
    private readonly scheduler: Scheduler,
    logger: Logger,
  ) {
    super('reconcile timers', RETRY_EVERY_MS, logger);
  }

  override onModuleInit(): void {
    this.bus.onReconnect(() => (this.nextAtMs = 0));
    this.repeater.start();
  }

  override onModuleDestroy(): Promise<void> {
    this.isStopping = true;
    return this.repeater.stop();
  }

  protected async repeat(): Promise<void> {
    if (performance.now() < this.nextAtMs) return;
    this.nextAtMs = performance.now() + RECONCILE_EVERY_MS;
    try {
      await this.reconcile();
    } catch (error) {
      this.nextAtMs = 0;
      // Services start in any order. If a timer comes due meanwhile, that is logged.
      if (!((error as Error).cause instanceof NoResponders)) throw error;
    }
  }

  private async reconcile(): Promise<void> {
    let cursor: string | null = null;
    do {
      const page: ReplyOf<typeof COMMANDS.listTimers> = await this.bus.request(COMMANDS.listTimers, {
        cursor,
      });
      this.scheduler.expectIn(await this.timers.saveFromList(page.timers));
      cursor = page.nextCursor;
    } while (cursor !== null && !this.isStopping);
    await this.timers.prune();
  }
}
