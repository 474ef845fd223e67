import { ProblemError, streamName, workspaceEvents, workspaceOfStream } from '@holdpoint/contracts';
import {
  AckPolicy,
  type ConsumerConfig,
  DeliverPolicy,
  ErrorCode,
  type JetStreamClient,
  type JetStreamManager,
  type NatsError,
  StorageType,
} from 'nats';
import { DEFAULT_TIMEOUT_MS } from '../bus';
import { backOff } from '../transport/back-off';
import { brokerOutage, type Connection, hasCode } from './connection';
import { Replication } from './replication';

/** Ours, because the broker's own advisories need a permission that a service's user may lack. */
export const NEW_STREAM_SUBJECT = 'holdpoint.service.bus.new-stream';

export const API_ERRORS = { noConsumer: 10014, noMessage: 10037, noStream: 10059, wrongLastSequence: 10071 };
export const apiError = (error: unknown) => (error as NatsError).api_error?.err_code;

/** An election takes up to nine seconds, and a new cluster needs two. */
const ELECTION_MS = 20_000;
// No leader just now, the stream's servers are away, and another replica has just made the stream.
const UNSETTLED = [10008, 10118, 10058];

/** The management of streams and consumers. Every failure is thrown as the problem `unavailable`. */
export class JetStream {
  readonly client: JetStreamClient;
  private readonly manager: Promise<JetStreamManager>;
  private readonly replication: Replication;

  constructor(
    readonly connection: Connection,
    streamReplicas: number | undefined,
  ) {
    this.replication = new Replication(connection, streamReplicas);
    this.client = connection.nats.jetstream({ timeout: DEFAULT_TIMEOUT_MS });
    this.manager = connection.nats.jetstreamManager({ timeout: DEFAULT_TIMEOUT_MS, checkAPI: false });
  }

  workspaces(): Promise<string[]> {
    return this.manage(async ({ streams }) => {
      const workspaces = [];
      for await (const name of streams.names()) workspaces.push(workspaceOfStream(name));
      return workspaces.filter((workspace) => workspace !== undefined);
    });
  }

  /** Unless `readOnly`, makes the stream if it is missing, and sees to its replicas. */
  lastSequence(workspace: string, readOnly: boolean): Promise<number> {
    return this.manage(async ({ streams }) => {
      const name = streamName(workspace);
      const found = await streams.info(name).catch(ignoring(API_ERRORS.noStream));
      if (readOnly) return found?.state.last_seq ?? 0;
      if (found) {
        this.replication.raise(streams, found.config);
        return found.state.last_seq;
      }
      const made = await this.replication.make(streams, {
        name,
        subjects: [workspaceEvents(workspace)],
        storage: StorageType.File,
      });
      this.connection.nats.publish(NEW_STREAM_SUBJECT);
      return made.state.last_seq;
    });
  }

  async removeStream(workspace: string): Promise<void> {
    await this.manage(({ streams }) =>
      streams.delete(streamName(workspace)).catch(ignoring(API_ERRORS.noStream)),
    );
  }

  /** Makes a durable pull consumer if it is missing. Resolves to false if there is no stream. */
  addConsumer(workspace: string, name: string, config: Partial<ConsumerConfig>): Promise<boolean> {
    return this.manage(async ({ consumers }) => {
      const stream = streamName(workspace);
      const findOrMake = async () =>
        (await consumers.info(stream, name).catch(ignoring(API_ERRORS.noConsumer))) ??
        consumers.add(stream, {
          durable_name: name,
          ack_policy: AckPolicy.Explicit,
          deliver_policy: DeliverPolicy.All,
          ...config,
        });
      return (await findOrMake().catch(ignoring(API_ERRORS.noStream))) !== undefined;
    });
  }

  async removeConsumer(workspace: string, name: string): Promise<void> {
    await this.manage(({ consumers }) =>
      consumers
        .delete(streamName(workspace), name)
        .catch(ignoring(API_ERRORS.noStream, API_ERRORS.noConsumer)),
    );
  }

  /** The events that a consumer has yet to acknowledge. */
  unacknowledged(workspace: string, name: string): Promise<number | undefined> {
    return this.manage(async ({ consumers }) => {
      const found = await consumers
        .info(streamName(workspace), name)
        .catch(ignoring(API_ERRORS.noStream, API_ERRORS.noConsumer));
      return found && found.num_pending + found.num_ack_pending;
    });
  }

  readMessage(workspace: string, seq: number): Promise<string | undefined> {
    return this.manage(async ({ streams }) => {
      const stored = await streams
        .getMessage(streamName(workspace), { seq })
        .catch(ignoring(API_ERRORS.noMessage));
      return stored?.string();
    });
  }

  /** The broker overwrites the message's bytes on disk. */
  async eraseMessage(workspace: string, seq: number): Promise<void> {
    await this.manage(({ streams }) => streams.deleteMessage(streamName(workspace), seq, true));
  }

  /** On a cluster it waits out an election, or a service that started during one would fail. `work` may run again. */
  private async manage<T>(work: (manager: JetStreamManager) => Promise<T>): Promise<T> {
    const { connection } = this;
    const giveUpAtMs = performance.now() + ELECTION_MS;
    for (let failures = 0; ; failures++) {
      connection.requireConnected();
      const { jetstream, cluster } = connection.nats.info ?? {};
      if (jetstream !== true)
        throw new ProblemError(
          'unavailable',
          'This NATS server has no JetStream. Start it with --jetstream.',
        );
      try {
        return await work(await this.manager);
      } catch (error) {
        if (!cluster || !isUnsettled(error)) throw brokerOutage(error);
        if (performance.now() > giveUpAtMs) throw noLeader(error);
      }
      await backOff(failures, connection.closed);
    }
  }
}

const isUnsettled = (error: unknown) =>
  UNSETTLED.includes(apiError(error) ?? 0) ||
  hasCode(error, ErrorCode.Timeout) ||
  hasCode(error, ErrorCode.NoResponders);

const noLeader = (cause: unknown) =>
  new ProblemError(
    'unavailable',
    'The NATS cluster has no leader. Check that most of its servers are running and can reach each other.',
    { cause },
  );

const ignoring =
  (...codes: number[]) =>
  (error: unknown): undefined => {
    if (!codes.includes(apiError(error) ?? 0)) throw error;
  };
