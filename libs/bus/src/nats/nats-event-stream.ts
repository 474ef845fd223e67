import { isTombstone, ProblemError, runnerNames, streamName, workspaceEvents } from '@holdpoint/contracts';
import { ErrorCode, headers, type NatsError, StorageType, type StreamAPI, type StreamInfo } from 'nats';
import type {
  ConsumerPlace,
  EventConsumer,
  EventStream,
  OutgoingEvent,
  StreamBound,
  StreamExtent,
} from '../bus';
import { brokerOutage, hasCode } from './connection';
import { copiedAt, isCopying } from './copying';
import { API_ERRORS, apiError, ignoring, type JetStream } from './jetstream';
import { isShut, open, shutConfig } from './late-start';
import { PullConsumer } from './pull-consumer';

const DAY_MS = 24 * 3_600_000;
/** The broker syncs its disk for each. */
const EXPIRED_AT_ONCE = 200;
const ifNoConsumer = ignoring(API_ERRORS.noStream, API_ERRORS.noConsumer);

export class NatsEventStream implements EventStream {
  private readonly name: string;

  constructor(
    private readonly jetStream: JetStream,
    private readonly workspace: string,
  ) {
    this.name = streamName(workspace);
  }

  lastPosition({ readOnly = false, startAfter = () => Promise.resolve(0) } = {}): Promise<number> {
    const { replication } = this.jetStream;
    return this.jetStream.manage(async (manager) => {
      const { streams } = manager;
      const found = await this.info(streams);
      if (readOnly) return found?.state.last_seq ?? 0;
      if (found && !isShut(found)) {
        replication.raise(manager, found.config);
        return found.state.last_seq;
      }
      let made = found ?? (await this.make(streams, await startAfter()));
      if (isShut(made)) made = await open(this.jetStream, streams, this.workspace, made);
      this.jetStream.announce({ workspace: this.workspace, isNew: true });
      return made.state.last_seq;
    });
  }

  async extent(): Promise<StreamExtent | undefined> {
    const found = await this.read();
    return !found || isShut(found) || isCopying(found.config) ? undefined : extentOf(found);
  }

  places(): Promise<ConsumerPlace[]> {
    return this.jetStream.manage(async ({ consumers }) => {
      const places = [];
      for await (const each of consumers.list(this.name)) {
        // The floor does not pass the events that a filter leaves out.
        const { stream_seq: settled } = each.num_ack_pending > 0 ? each.ack_floor : each.delivered;
        places.push({ name: each.name, settled, isAwaited: each.num_waiting > 0 });
      }
      return places;
    });
  }

  limit({ events, bytes }: StreamBound): Promise<void> {
    return this.jetStream.manage(async ({ streams }) => {
      const found = await this.info(streams);
      if (!found || isShut(found)) return;
      const { config, state } = found;
      const limits = { max_msgs: events, max_age: 0 };
      if (config.max_msgs !== limits.max_msgs || config.max_age !== limits.max_age)
        await streams.update(this.name, limits);
      // The broker sets this much aside at once, which for hundreds of small streams would be more than it has.
      if (config.max_bytes !== bytes && (config.max_bytes > 0 || state.bytes > bytes / 2))
        await streams.update(this.name, { max_bytes: bytes });
    });
  }

  async expire({ days, until }: { days: number; until: number }): Promise<boolean> {
    const oldMs = Date.now() - days * DAY_MS;
    for (let count = 0; count < EXPIRED_AT_ONCE; count++) {
      const state = (await this.read())?.state;
      if (!state?.messages || (state.first_seq > until && Date.parse(state.first_ts) > oldMs)) return true;
      await this.overwrite(state.first_seq);
    }
    return false;
  }

  async publish(events: readonly OutgoingEvent[]): Promise<boolean> {
    this.jetStream.connection.requireConnected();
    // After a refusal the broker refuses the rest too, so no gap can form, and the last one's answer speaks for all.
    // The first is asked for too: an event that can never be stored will come first next time, and say why.
    const last = events.length - 1;
    const stored = await Promise.all(
      events.flatMap((event, index) => {
        if (index === 0 || index === last) return [this.store(event)];
        this.send(event);
        return [];
      }),
    );
    if (stored.some(Boolean)) this.jetStream.announceEvents(this.workspace);
    return stored.every(Boolean);
  }

  bodyAt(position: number): Promise<string | undefined> {
    return this.jetStream.manage(async ({ streams }) => {
      const stored = streams.getMessage(this.name, { seq: position });
      return (await stored.catch(ignoring(API_ERRORS.noMessage, API_ERRORS.noStream)))?.string();
    });
  }

  /** The broker overwrites each message's bytes on disk. */
  async erase(positions: readonly number[]): Promise<number> {
    const found = await this.read();
    if (!found) return 0;
    const { first } = extentOf(found);
    const missed = positions.filter((each) => each < first);
    for (const position of positions.filter((each) => each >= first)) {
      const body = await this.bodyAt(position);
      if (body && isTombstone(JSON.parse(body) as object)) continue;
      if (!body || !(await this.overwrite(position))) missed.push(position);
    }
    if (missed.length === 0) return 0;
    // Asked again, since the stream may have pushed one out meanwhile.
    const { overflowed } = extentOf((await this.read()) ?? found);
    return missed.reduce((last, each) => (each <= overflowed ? Math.max(last, each) : last), 0);
  }

  async remove(): Promise<void> {
    await this.jetStream.manage(({ streams }) =>
      streams.delete(this.name).catch(ignoring(API_ERRORS.noStream)),
    );
  }

  async addRunnerConsumer(agent: string): Promise<void> {
    const { consumer, subject } = runnerNames(this.workspace, agent).events;
    const hasStream = await this.jetStream.addConsumer(this.workspace, consumer, { filter_subject: subject });
    if (!hasStream) throw brokerOutage();
  }

  async removeRunnerConsumer(agent: string): Promise<void> {
    const { consumer } = runnerNames(this.workspace, agent).events;
    await this.jetStream.manage(({ consumers }) => consumers.delete(this.name, consumer).catch(ifNoConsumer));
  }

  consumer(service: string): EventConsumer {
    return new PullConsumer(this.jetStream, this.workspace, service);
  }

  lag(service: string): Promise<number | undefined> {
    return this.jetStream.manage(async ({ consumers }) => {
      const found = await consumers.info(this.name, service).catch(ifNoConsumer);
      return found && found.num_pending + found.num_ack_pending;
    });
  }

  /** Resolves to false if it had gone. */
  private async overwrite(position: number): Promise<boolean> {
    try {
      return await this.jetStream.manage(({ streams }) => streams.deleteMessage(this.name, position, true));
    } catch (error) {
      // Another replica may have been first.
      if ((await this.bodyAt(position)) !== undefined) throw error;
      return false;
    }
  }

  private read(): Promise<StreamInfo | undefined> {
    return this.jetStream.manage(({ streams }) => this.info(streams));
  }

  private info(streams: StreamAPI): Promise<StreamInfo | undefined> {
    return streams.info(this.name).catch(ignoring(API_ERRORS.noStream));
  }

  private async make(streams: StreamAPI, startAfter: number): Promise<StreamInfo> {
    const config = { name: this.name, storage: StorageType.File };
    const making =
      startAfter > 0
        ? streams.add({ ...config, ...shutConfig(this.workspace, startAfter) })
        : this.jetStream.replication.make(streams, {
            ...config,
            subjects: [workspaceEvents(this.workspace)],
          });
    // Another replica may be first, with another start.
    return (await making.catch(ignoring(API_ERRORS.nameInUse))) ?? streams.info(this.name);
  }

  private send({ position, subject, body }: OutgoingEvent): void {
    const { connection } = this.jetStream;
    const condition = headers();
    condition.set('Nats-Expected-Last-Sequence', String(position - 1));
    connection.attempt(() => connection.nats.publish(subject, Buffer.from(body), { headers: condition }));
  }

  private async store({ position, subject, body }: OutgoingEvent): Promise<boolean> {
    // Older brokers take a last sequence of 0 for no condition at all, but they do enforce it for a subject.
    const expect = { lastSequence: position - 1, ...(position === 1 && { lastSubjectSequence: 0 }) };
    try {
      await this.jetStream.client.publish(subject, Buffer.from(body), { expect });
      return true;
    } catch (error) {
      if (apiError(error) === API_ERRORS.wrongLastSequence) return false;
      // First, because a refusal for want of room has the code of a stream that is missing.
      if (apiError(error)) throw notStored(error as NatsError);
      if (hasCode(error, ErrorCode.NoResponders)) return false;
      throw brokerOutage(error);
    }
  }
}

function extentOf({ config, state, created }: StreamInfo): StreamExtent {
  const { last_seq: last, bytes } = state;
  const first = state.messages > 0 ? state.first_seq : last + 1;
  const maxEvents = config.max_msgs > 0 ? config.max_msgs : Infinity;
  const overflowed = Math.max(0, Math.min(first - 1, config.max_bytes > 0 ? last : last - maxEvents));
  return { first, last, bytes, maxEvents, overflowed, doubted: copiedAt(config), madeAt: created };
}

const notStored = (cause: NatsError) =>
  new ProblemError(
    'unavailable',
    `NATS refused to store an event: ${cause.api_error?.description}. Check its disk, its max_file_store and the stream's limits.`,
    { cause },
  );
