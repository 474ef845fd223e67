import { Bus } from '@holdpoint/bus';
import { COMMANDS } from '@holdpoint/contracts';
import { Relay } from '@holdpoint/event-log';
import { Logger, Readiness } from '@holdpoint/service';
import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { Store } from './store/store';

/** Runs the relay, says when the service is ready, and closes the store. */
@Injectable()
export class Lifecycle implements OnModuleInit, OnApplicationShutdown {
  private readonly relay: Relay;

  constructor(
    private readonly store: Store,
    bus: Bus,
    logger: Logger,
    readiness: Readiness,
  ) {
    this.relay = new Relay(store.database, bus, logger);
    store.beforeCommand((workspace) => this.relay.assertWhole(workspace));
    store.afterCommit(({ workspace, hasAppended }) => {
      if (hasAppended) this.relay.nudge(workspace);
    });
    readiness.add('postgres', () => store.database.query('SELECT 1'));
    readiness.add('log', () => Promise.resolve().then(() => this.relay.assertWhole()));
    readiness.add('redaction-service', () => bus.request(COMMANDS.mask, { value: '', patterns: [] }));
  }

  onModuleInit(): Promise<void> {
    return this.relay.start();
  }

  async onApplicationShutdown(): Promise<void> {
    await this.relay.stop();
    await this.store.close();
  }
}
