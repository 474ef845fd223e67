import { Database } from '@holdpoint/database';
import { readHeads } from '@holdpoint/event-log';
import { Logger, Repeater } from '@holdpoint/service';
import { Inject, Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { SETTINGS, type Settings } from '../settings';
import { prune } from './prune';

const EVERY_MS = 3_600_000;
const DAY_MS = 24 * 3_600_000;

/** Every replica prunes, at its start and then hourly. What one has taken, the others find gone. */
@Injectable()
export class Schedule implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly stopping = new AbortController();
  private readonly repeater: Repeater;

  constructor(
    private readonly database: Database,
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly logger: Logger,
  ) {
    this.repeater = new Repeater({ name: 'pruning', everyMs: EVERY_MS, logger, run: () => this.pruneAll() });
  }

  onApplicationBootstrap(): void {
    if (this.settings.HOLDPOINT_RETENTION_DAYS) this.repeater.start();
  }

  onModuleDestroy(): Promise<void> {
    this.stopping.abort();
    return this.repeater.stop();
  }

  private async pruneAll(): Promise<void> {
    const { HOLDPOINT_RETENTION_DAYS: days, HOLDPOINT_RETENTION_ARCHIVE: archive } = this.settings;
    const { signal } = this.stopping;
    // The database's clock, so that one replica's wrong one prunes nothing early.
    const [clock] = await this.database.query<{ now: Date }>('SELECT now()');
    const before = new Date(clock!.now.getTime() - days! * DAY_MS).toISOString();
    for (const workspace of (await readHeads(this.database)).keys()) {
      if (signal.aborted) return;
      try {
        const pruned = await prune(this.database, workspace, { before, archive, signal, via: 'schedule' });
        if (pruned.heldBack) this.logger.warn(pruned, 'Pruning is held back');
        else if (pruned.events > 0) this.logger.info(pruned, 'Old tasks were pruned');
      } catch (err) {
        this.logger.warn({ workspace, err }, 'Pruning failed, and is tried again in an hour');
      }
    }
  }
}
