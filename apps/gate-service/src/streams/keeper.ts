import { Bus, type ConsumerPlace, NoResponders, type StreamBound, type StreamExtent } from '@holdpoint/bus';
import { SERVICES } from '@holdpoint/catalogue';
import { agentOfConsumer } from '@holdpoint/contracts';
import { Database } from '@holdpoint/database';
import { readHeads, readLastPruned } from '@holdpoint/event-log';
import { Background, Logger, Metrics } from '@holdpoint/service';
import { Inject, Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { SETTINGS, type Settings } from '../settings';
import { Store } from '../store';
import { moveBookmarks, readBookmarks } from './bookmarks';
import { CatchUp, type Gap } from './catch-up';
import { Schedule } from './schedule';
import { endSweep, oweSweep, pastFileOf, readSweep } from './sweeps';

/** Then the other consumers and workspaces have their turn. */
const STEPS_IN_A_TURN = 20;
const isService = (name: string) => SERVICES.some((service) => service.name === name);

/**
 * Holds each stream to its bound, and sees that no consumer loses an event by that. The broker counts what it drops
 * as settled, so its word moves a bookmark only once all that it has dropped is accounted for.
 */
@Injectable()
export class StreamKeeper extends Background implements OnApplicationBootstrap {
  private readonly bound: StreamBound & { days: number };
  private readonly schedule = new Schedule();
  private readonly missed = new Map<string, { workspace: string; consumer: string; events: number }[]>();
  /** The workspaces and consumers whose failure has been logged. */
  private readonly failing = new Set<string>();
  private areStreamsNew = true;
  private isStopping = false;

  constructor(
    @Inject(SETTINGS) settings: Settings,
    private readonly database: Database,
    private readonly bus: Bus,
    private readonly catchUp: CatchUp,
    private readonly logger: Logger,
    store: Store,
    metrics: Metrics,
  ) {
    super('bound streams', 1000, logger);
    this.bound = {
      events: settings.HOLDPOINT_STREAM_MAX_EVENTS,
      bytes: settings.HOLDPOINT_STREAM_MAX_MB * 1e6,
      days: settings.HOLDPOINT_STREAM_MAX_DAYS,
    };
    store.afterCommit(({ workspace }) => this.schedule.changed(workspace, performance.now()));
    metrics.measure({
      collector: 'missed',
      labels: ['workspace', 'consumer'],
      gauges: {
        events: {
          name: 'holdpoint_consumer_missed_events',
          help: 'Events that the stream has dropped, and that a service is yet to be handed from the log.',
        },
      },
      read: () => Promise.resolve([...this.missed.values()].flat()),
    });
  }

  async onApplicationBootstrap(): Promise<void> {
    const lookAtAll = () => (this.areStreamsNew = true);
    this.bus.onReconnect(lookAtAll);
    await this.bus.onStreamNews((news) => {
      if (!news) lookAtAll();
      else if (news.isNew) this.schedule.changed(news.workspace, performance.now());
    });
    lookAtAll();
  }

  override onModuleDestroy(): Promise<void> {
    this.isStopping = true;
    return this.repeater.stop();
  }

  protected async repeat(): Promise<void> {
    if (this.areStreamsNew) {
      const heads = await readHeads(this.database);
      this.areStreamsNew = false;
      for (const workspace of heads.keys()) this.schedule.changed(workspace, performance.now());
    }
    for (const workspace of this.schedule.take(performance.now())) {
      if (this.isStopping) return;
      const isDone = await this.attempt({ workspace }, 'Cannot bound a stream yet', () =>
        this.look(workspace),
      );
      if (!isDone) this.schedule.owing(workspace, performance.now());
    }
  }

  /** Resolves to whether nothing is left to do. */
  private async look(workspace: string): Promise<boolean> {
    const stream = this.bus.eventStream(workspace);
    const before = await stream.extent();
    if (!before) return true;
    // In this order, whatever was dropped before a place was read lies before `first`.
    const places = await stream.places();
    const extent = await stream.extent();
    if (extent?.madeAt !== before.madeAt) return false;

    const until = Math.max(extent.first - 1, extent.doubted);
    const bookmarks = await readBookmarks(this.database, workspace);
    const moves = new Map<string, number>();
    const catchUp = async (consumer: ConsumerPlace) => {
      const after = bookmarks.get(consumer.name) ?? 0;
      const had = after < until ? await this.close({ workspace, consumer, after, until }) : after;
      const position = had < until ? had : Math.max(had, consumer.settled);
      if (position > after) moves.set(consumer.name, position);
      bookmarks.set(consumer.name, position);
    };
    // Side by side, or each service that is slow to answer would hold up the rest.
    await Promise.all(places.filter(({ name }) => isService(name)).map(catchUp));
    for (const consumer of places.filter(({ name }) => agentOfConsumer(name))) await catchUp(consumer);
    // First, so that a stream that had no bound is not handed over again from its start.
    await moveBookmarks(this.database, workspace, moves);
    this.noteMissed(workspace, places, (name) => until - bookmarks.get(name)!);
    const hadByAll = Math.min(...places.flatMap(({ name }) => bookmarks.get(name) ?? []));
    if (!(await this.trim(workspace, extent, hadByAll))) this.schedule.atOnce(workspace, performance.now());
    return [...bookmarks.values()].every((position) => position >= until);
  }

  /** Drops what is over the bound, too old, pruned, or in a file with what must go. Resolves to false if some is left. */
  private async trim(workspace: string, extent: StreamExtent, hadByAll: number): Promise<boolean> {
    const { database, bound } = this;
    const stream = this.bus.eventStream(workspace);
    const pruned = await readLastPruned(database, workspace);
    const sweep = await readSweep(database, workspace);
    const isNewlyPruned = pruned > sweep.pruned && pruned < extent.first;
    if (isNewlyPruned) await oweSweep(database, workspace, Math.min(pruned, extent.overflowed), pruned);
    // Under a higher bound, nothing would tell what the lower one had pushed out.
    const isRaised = extent.maxEvents < bound.events;
    if (isRaised) await oweSweep(database, workspace, extent.overflowed);
    await stream.limit(bound);

    const { owed } = isNewlyPruned || isRaised ? await readSweep(database, workspace) : sweep;
    // The log could not hand over a pruned event, so the stream's copy stays until every consumer has had it.
    const until = Math.max(Math.min(pruned, hadByAll), owed && (await pastFileOf(database, workspace, owed)));
    const isDone = await stream.expire({ days: bound.days, until });
    if (isDone && owed) await endSweep(database, workspace, owed);
    return isDone;
  }

  /** Resolves to how far it got. */
  private async close(gap: Gap): Promise<number> {
    const { workspace, consumer, until } = gap;
    const agent = agentOfConsumer(consumer.name);
    let { after } = gap;
    await this.attempt(
      { workspace, consumer: consumer.name },
      'Cannot hand over missed events yet',
      async () => {
        for (let steps = 0; after < until && !this.isStopping; steps++) {
          if (steps === STEPS_IN_A_TURN) {
            this.schedule.atOnce(workspace, performance.now());
            return this.repeater.nudge();
          }
          const rest = { ...gap, after };
          after = await (agent ? this.catchUp.ofRunner(rest, agent) : this.catchUp.ofService(rest));
          if (after === rest.after) return;
        }
      },
    );
    return after;
  }

  private noteMissed(workspace: string, places: ConsumerPlace[], count: (name: string) => number): void {
    const services = places.filter(({ name }) => isService(name));
    this.missed.set(
      workspace,
      services.map(({ name }) => ({ workspace, consumer: name, events: Math.max(0, count(name)) })),
    );
  }

  /** One workspace's or consumer's trouble holds up no other, and is logged once. */
  private async attempt<T>(what: object, failure: string, work: () => Promise<T>): Promise<T | undefined> {
    const key = JSON.stringify(what);
    try {
      const result = await work();
      this.failing.delete(key);
      return result;
    } catch (err) {
      // The bus reports a lost connection itself, and a service may be off on purpose.
      const isNews = this.bus.isConnected && !((err as Error).cause instanceof NoResponders);
      if (isNews && !this.failing.has(key)) this.logger.warn({ ...what, err }, failure);
      if (isNews) this.failing.add(key);
      return undefined;
    }
  }
}
