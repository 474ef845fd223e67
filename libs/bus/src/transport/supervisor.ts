import { setMaxListeners } from 'node:events';
import { type Bus, SHORT_WAIT_MS, type StreamNews, type Subscription } from '../bus';
import { backOff } from './back-off';
import { Batch, type Consumption } from './batch';

// Covers an announcement of a new stream that was lost.
const DISCOVER_EVERY_MS = 5000;
const GRACE_MS = 2000;

/** Keeps one consumer running on each workspace's stream, as streams come, vanish and come back. */
export class Supervisor {
  private readonly running = new Map<string, Promise<void>>();
  private readonly subscriptions: Subscription[] = [];
  private readonly waits = new Map<string, { wait: AbortController; sinceMs: number }>();
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly bus: Bus,
    private readonly consumption: Consumption,
  ) {
    // Every workspace's handler may be backing off at once.
    setMaxListeners(0, consumption.stopping);
  }

  async start(): Promise<void> {
    const hear = (news?: StreamNews) => {
      if (news && this.running.has(news.workspace)) return this.endWait(news);
      if (!news) this.interruptWaits();
      void this.discoverOrLog();
    };
    this.subscriptions.push(
      await this.bus.onStreamNews(hear),
      this.bus.onReconnect(() => hear()),
    );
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
    this.waits.forEach(({ wait }) => wait.abort());
  }

  /** New events end a wait by themselves, unless the broker has lost it. So they get the time of a short one to. */
  private endWait({ workspace, isNew }: StreamNews): void {
    const current = this.waits.get(workspace);
    if (!current || isNew) return current?.wait.abort();
    const leftMs = Math.max(0, current.sinceMs + SHORT_WAIT_MS - performance.now());
    setTimeout(
      () => this.waits.get(workspace) === current && current.wait.abort(),
      leftMs + GRACE_MS,
    ).unref();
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
      this.waits.set(workspace, { wait, sinceMs: performance.now() });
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
        this.waits.delete(workspace);
        // It may have vanished while a batch was being handled, and a fresh one checks before it pulls.
        if (wait.signal.aborted) consumer = stream.consumer(service);
      }
    }
  }
}
