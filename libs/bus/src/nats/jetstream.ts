import { ProblemError, streamName, workspaceOfStream } from '@holdpoint/contracts';
import {
  AckPolicy,
  type ConsumerConfig,
  DeliverPolicy,
  ErrorCode,
  type JetStreamClient,
  type JetStreamManager,
  type NatsError,
} from 'nats';
import { DEFAULT_TIMEOUT_MS, SHORT_WAIT_MS, type StreamNews } from '../bus';
import { backOff } from '../transport/back-off';
import { brokerOutage, type Connection, hasCode } from './connection';
import { Replication } from './replication';

/** Ours, because the broker's own advisories need a permission that a service's user may lack. */
export const NEW_STREAM_SUBJECT = 'holdpoint.service.bus.new-stream';

export const API_ERRORS = {
  noConsumer: 10014,
  noMessage: 10037,
  nameInUse: 10058,
  noStream: 10059,
  wrongLastSequence: 10071,
  notStored: 10077,
};
export const apiError = (error: unknown) => (error as NatsError).api_error?.err_code;

/** An election takes up to nine seconds, and a new cluster needs two. */
const ELECTION_MS = 20_000;
// No leader just now, the stream's servers are away, and another replica has just made the stream.
const UNSETTLED = [10008, 10118, 10058];

/** The broker's management API. Every failure is thrown as the problem `unavailable`. */
export class JetStream {
  readonly client: JetStreamClient;
  private readonly manager: Promise<JetStreamManager>;
  readonly replication: Replication;
  private readonly announcedAtMs = new Map<string, number>();

  constructor(
    readonly connection: Connection,
    streamReplicas: number | undefined,
  ) {
    this.replication = new Replication(connection, streamReplicas);
    this.client = connection.nats.jetstream({ timeout: DEFAULT_TIMEOUT_MS });
    this.manager = connection.nats.jetstreamManager({ timeout: DEFAULT_TIMEOUT_MS, checkAPI: false });
  }

  announce(news: StreamNews): void {
    const { connection } = this;
    connection.attempt(() => connection.nats.publish(NEW_STREAM_SUBJECT, Buffer.from(JSON.stringify(news))));
  }

  /** The consumers of a quiet stream wait for long, and would not know if the broker had forgotten their wait. */
  announceEvents(workspace: string): void {
    const nowMs = performance.now();
    if (nowMs - (this.announcedAtMs.get(workspace) ?? -Infinity) < SHORT_WAIT_MS) return;
    this.announcedAtMs.set(workspace, nowMs);
    this.announce({ workspace, isNew: false });
  }

  workspaces(): Promise<string[]> {
    return this.manage(async ({ streams }) => {
      const workspaces = [];
      for await (const name of streams.names()) workspaces.push(workspaceOfStream(name));
      return workspaces.filter((workspace) => workspace !== undefined);
    });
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

  /** On a cluster it waits out an election, or a service that started during one would fail. `work` may run again. */
  async manage<T>(work: (manager: JetStreamManager) => Promise<T>): Promise<T> {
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

export const ignoring =
  (...codes: number[]) =>
  (error: unknown): undefined => {
    if (!codes.includes(apiError(error) ?? 0)) throw error;
  };
