import { setMaxListeners } from 'node:events';
import type { Bus, Subscription } from '../bus';
import { backOff } from './back-off';
import { Batch, type Consumption } from './batch';

// Covers an announcement of a new stream that was lost.
const DISCOVER_EVERY_MS = 5000;

/** Keeps one consumer running on each workspace's stream, as streams come, vanish and come back. */
export class Supervisor {
  private readonly running = new Map<string, Promise<void>>();
  private readonly subscriptions: Subscription[] = [];
  private readonly waits = new Set<AbortController>();
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly bus: Bus,
    private readonly consumption: Consumption,
  ) {
    // Every workspace's handler may be backing off at once.
    setMaxListeners(0, consumption.stopping);
  }

  async start(): Promise<void> {
    const refresh = () => {
      this.interruptWaits();
      void this.discoverOrLog();
    };
    this.subscriptions.push(await this.bus.onNewStream(refresh), this.bus.onReconnect(refresh));
    this.timer = setInterval(() => void this.discoverOrLog(), DISCOVER_EVERY_MS);
    await this.discover();
  }

  /** Call it once `stopping` has aborted. Resolves when the batches under way are done. */
  async stop(): Promise<void> {
    clearInterval(this.timer);
    this.subscriptions.forEach((subscription) => subscription.unsubscribe());
    this.interruptWaits();
    await Promise.all(this.running.values());
  }

  /** A pull that is waiting on a consumer that is gone hears nothing. */
  private interruptWaits(): void {
    this.waits.forEach((wait) => wait.abort());
  }

  private async discover(): Promise<void> {
    for (const workspace of await this.bus.workspaces()) {
      if (this.running.has(workspace) || this.consumption.stopping.aborted) continue;
      const consuming = this.consume(workspace).finally(() => this.running.delete(workspace));
      this.running.set(workspace, consuming);
    }
  }

  private discoverOrLog(): Promise<void> {
    return this.discover().catch((err: unknown) =>
      this.consumption.logger.debug({ err }, 'Cannot list streams'),
    );
  }

  private async consume(workspace: string): Promise<void> {
    const { service, logger, stopping } = this.consumption;
    const stream = this.bus.eventStream(workspace);
    let consumer = stream.consumer(service);
    let failures = 0;
    while (!stopping.aborted) {
      const wait = new AbortController();
      this.waits.add(wait);
      try {
        const deliveries = await consumer.next(wait.signal);
        failures = 0;
        if (deliveries?.length) await new Batch(this.consumption, workspace, deliveries).process();
        // The stream is gone. After an interruption it may be back already, and discovery has passed it over.
        else if (!deliveries && !wait.signal.aborted) return;
        // Keeps a broker that refuses every pull from being asked in a tight loop.
        else await backOff(0, wait.signal);
      } catch (err) {
        // The bus reports a lost connection itself, once for all workspaces.
        if (failures === 0 && this.bus.isConnected)
          logger.warn({ err, workspace }, 'Cannot read events; retrying');
        await backOff(failures++, wait.signal);
      } finally {
        this.waits.delete(wait);
        // It may have vanished while a batch was being handled, and a fresh one checks before it pulls.
        if (wait.signal.aborted) consumer = stream.consumer(service);
      }
    }
  }
}
