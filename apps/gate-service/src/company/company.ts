import { ProblemError } from '@holdpoint/contracts';
import { Database } from '@holdpoint/database';
import { Logger } from '@holdpoint/service';
import { Inject, Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { Changes } from '../changes';
import { SETTINGS, type Settings } from '../settings';
import { Store } from '../store';
import type { Running } from './provider';

/** Loads the folder `provider`, and with it `openid-client`, only where it is needed. */
@Injectable()
export class Company implements OnModuleInit, OnModuleDestroy {
  private running: Running | undefined;

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly database: Database,
    private readonly store: Store,
    private readonly changes: Changes,
    private readonly logger: Logger,
  ) {}

  async onModuleInit(): Promise<void> {
    const { settings, database, store, changes, logger } = this;
    // Once it is turned off, those who had used it must still be suspended when their time is up.
    const isNeeded =
      settings.HOLDPOINT_OIDC_ISSUER || (await database.query('SELECT FROM gate.vouches LIMIT 1')).length > 0;
    if (!isNeeded) return;
    const { start } = await import('./provider');
    this.running = start({ settings, database, store, changes, logger });
  }

  async onModuleDestroy(): Promise<void> {
    await this.running?.stop();
  }

  get door(): Running['door'] {
    if (this.running && this.settings.HOLDPOINT_OIDC_ISSUER) return this.running.door;
    throw new ProblemError(
      'not_found',
      'There is no company sign-in here. HOLDPOINT_OIDC_ISSUER turns it on.',
    );
  }
}
