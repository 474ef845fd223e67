import { Bus } from '@holdpoint/bus';
import { COMMANDS } from '@holdpoint/contracts';
import { Database } from '@holdpoint/database';
import { Relay } from '@holdpoint/event-log';
import { Logger, Metrics, Readiness } from '@holdpoint/service';
import { Inject, Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { SETTINGS, type Settings } from '../settings';
import { Store } from '../store';
import { oweSweep } from '../streams';
import { CheckpointGuard } from './checkpoint-guard';
import { removeStaleStreams } from './stale-streams';

/** Runs the relay, and says when the service is ready. */
@Injectable()
export class Lifecycle implements OnModuleInit, OnApplicationShutdown {
  private readonly relay: Relay;
  private readonly checkpoints: CheckpointGuard;

  constructor(
    store: Store,
    private readonly database: Database,
    private readonly bus: Bus,
    private readonly logger: Logger,
    readiness: Readiness,
    metrics: Metrics,
    @Inject(SETTINGS) settings: Settings,
  ) {
    this.relay = new Relay(
      database,
      bus,
      logger,
      settings.HOLDPOINT_STREAM_MAX_EVENTS,
      (workspace, position) => oweSweep(database, workspace, position),
    );
    store.beforeCommand((workspace) => this.relay.assertWhole(workspace));
    this.checkpoints = new CheckpointGuard(bus, logger);
    store.beforeCommand((workspace) => this.checkpoints.assertWhole(workspace));
    store.afterCommit(({ workspace, facts }) => this.relay.nudge(workspace, facts.length));
    readiness.add('postgres', () => database.query('SELECT 1'));
    readiness.add('log', () => Promise.resolve().then(() => this.relay.assertWhole()));
    readiness.add('relay', () => Promise.resolve().then(() => this.relay.assertPublishing()));
    readiness.add('checkpoint', () => this.checkpoints.ask().then(() => this.checkpoints.assertWhole()));
    readiness.add('redaction-service', () => bus.request(COMMANDS.mask, { value: '', patterns: [] }));
    metrics.measure({
      collector: 'relay-failures',
      labels: ['workspace'],
      gauges: {
        seconds: {
          name: 'holdpoint_relay_failing_seconds',
          help: "How long this replica's relay has been unable to publish, or 0.",
        },
      },
      read: () => Promise.resolve(this.relay.failures()),
    });
  }

  async onModuleInit(): Promise<void> {
    await removeStaleStreams(this.database, this.bus, this.logger);
    await this.relay.start();
    await this.checkpoints.start();
  }

  async onApplicationShutdown(): Promise<void> {
    await Promise.all([this.relay.stop(), this.checkpoints.stop()]);
  }
}
