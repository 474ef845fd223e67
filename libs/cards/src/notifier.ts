import { type Bus, NoResponders } from '@holdpoint/bus';
import { type LoggedEvent, PRUNING } from '@holdpoint/contracts';
import { Database } from '@holdpoint/database';
import { Background } from '@holdpoint/service';
import type { OnApplicationShutdown } from '@nestjs/common';
import type { Context } from './context';
import { Lanes, MISCONFIGURED_RETRY_MS } from './delivery/lanes';
import { rest, retryMs } from './delivery/pacer';
import { Planner } from './delivery/planner';
import { GateService } from './gate-service';
import { ChatInbox } from './inbox/inbox';
import { ChatFailure, type ChatPlatform, isChat } from './platform';
import { Addresses } from './store/addresses';
import { forgetPruned } from './store/forget';
import { Lease } from './store/lease';
import { notifierSchema } from './store/migration';
import { Posts } from './store/posts';
import { Questions } from './store/questions';
import { Views } from './store/views';

const RECONCILE_EVERY_MS = 5 * 60_000;
/** A connection that lasted this long had recovered. */
const STEADY_MS = 60_000;

type Given = Pick<Context, 'name' | 'platform' | 'channels' | 'isPersonal' | 'logger'>;

/** Every replica plans posts from events. The one with the lease delivers them, and hears what people do. */
export class Notifier extends Background implements OnApplicationShutdown {
  readonly context: Context;
  private readonly planner: Planner;
  private readonly lanes: Lanes;
  private readonly lease: Lease;
  private reconcileAtMs = 0;
  private areLinksNew = false;
  private isStopping = false;
  /** Why the platform does not let this replica listen, until it tries again. */
  private refusal: ChatFailure | undefined;

  static async open(given: Given, bus: Bus, url: string): Promise<Notifier> {
    const { schema, migrations } = notifierSchema(given.name);
    const database = await Database.open({ url, schema, migrations, poolSize: 4 });
    const [row] = await database.query<{ at: Date }>(`SELECT first_started_at AS at FROM ${schema}.notifier`);
    return new Notifier(given, bus, database, schema, row!.at);
  }

  private constructor(given: Given, bus: Bus, database: Database, schema: string, firstStartedAt: Date) {
    super('reconcile cards', 1000, given.logger);
    this.context = {
      ...given,
      database,
      gates: new GateService(bus, given.name),
      posts: new Posts(database, schema, () => this.lanes.nudge()),
      addresses: new Addresses(database, schema),
      views: new Views(database, schema),
      questions: new Questions(database, schema),
    };
    this.planner = new Planner(this.context, firstStartedAt);
    this.lanes = new Lanes(this.context);
    this.lease = new Lease(database, schema, given.logger, (signal) =>
      Promise.all([this.lanes.run(signal), this.receive(signal)]),
    );
    bus.onReconnect(() => (this.reconcileAtMs = 0));
  }

  override onModuleInit(): void {
    this.lease.onModuleInit();
    this.repeater.start();
  }

  override async onModuleDestroy(): Promise<void> {
    this.isStopping = true;
    await Promise.all([this.repeater.stop(), this.lease.onModuleDestroy()]);
  }

  onApplicationShutdown(): Promise<void> {
    return this.context.database.close();
  }

  async onEvents(events: LoggedEvent[]): Promise<void> {
    const { platform, addresses, name } = this.context;
    for (const { type, data } of platform.devices ? events : [])
      if (type === 'holdpoint.chat.unlinked.v1' && data.link.account.platform === name)
        await addresses.remove(data.link.chat);
    await this.planner.onEvents(events);
    for (const event of events)
      if (event.type === PRUNING)
        await forgetPruned(this.context.database, notifierSchema(name).schema, event);
    // Someone new may be due the cards of gates that are already waiting.
    const isAudienceChanged = ({ type, data }: LoggedEvent) =>
      /^holdpoint\.(group\.saved|absence\.set|person\.(added|changed|removed)|notifications\.chosen|agent\.changed)\./.test(
        type,
      ) ||
      (type === 'holdpoint.chat.linked.v1' && data.link.account.platform === name);
    if (events.some(isAudienceChanged)) this.areLinksNew = true;
  }

  /** A bot that cannot hear would never get the code, even if the platform tells its name. */
  async describeBot(code: string): ReturnType<ChatPlatform['describeBot']> {
    if (this.refusal) throw this.refusal;
    const { platform, name } = this.context;
    if (!isChat(platform))
      throw new ChatFailure('misconfigured', `${name} only sends notices, so it has no bot.`);
    return platform.describeBot(code);
  }

  protected async repeat(): Promise<void> {
    const isDue = performance.now() >= this.reconcileAtMs;
    if (!isDue && !this.areLinksNew) return;
    this.areLinksNew = false;
    if (isDue) this.reconcileAtMs = performance.now() + RECONCILE_EVERY_MS;
    try {
      await this.planner.reconcile(() => this.isStopping);
      if (isDue) await this.context.posts.promptOpen();
    } catch (error) {
      this.reconcileAtMs = 0;
      // Services start in any order.
      if (!((error as Error).cause instanceof NoResponders)) throw error;
    }
  }

  private async receive(signal: AbortSignal): Promise<void> {
    const { platform, logger } = this.context;
    if (!isChat(platform)) return;
    const inbox = new ChatInbox({ ...this.context, platform });
    for (let failures = 0; !signal.aborted; failures++) {
      const startedAtMs = performance.now();
      const error: unknown = await platform.receive(inbox, signal).catch((thrown: unknown) => thrown);
      if (signal.aborted) return;
      if (performance.now() - startedAtMs > STEADY_MS) failures = 0;
      const failure = error instanceof ChatFailure ? error : undefined;
      if (failure?.kind === 'misconfigured') {
        logger.error({}, failure.message);
        this.refusal = failure;
        await rest(MISCONFIGURED_RETRY_MS, signal);
        this.refusal = undefined;
      } else {
        if (failures === 0)
          logger.warn({ err: error }, 'Cannot hear from the platform; retrying until it works');
        await rest(failure?.more.retryAfterMs ?? retryMs(failures), signal);
      }
    }
  }
}
