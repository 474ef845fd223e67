import type { JetStreamManager, NatsError, StreamAPI, StreamConfig, StreamInfo } from 'nats';
import type { Connection } from './connection';
import { COPYING, finishCopying, isCopying } from './copying';

/** The fewest that can lose one and still have a majority. */
const ON_A_CLUSTER = 3;
const RAISE_EVERY_MS = 10_000;
// No suitable peers, insufficient resources, and replicas on a server that is not clustered.
const TOO_FEW_SERVERS = [10005, 10023, 10074];

/** Keeps each stream on enough servers. A consumer sets no number of its own, so the broker gives it its stream's. */
export class Replication {
  private readonly raisedAt = new Map<string, number>();
  private readonly reported = new Set<string>();

  constructor(
    private readonly connection: Connection,
    private readonly configured: number | undefined,
  ) {}

  /** While a server is away the stream starts with one copy, since events must flow. `raise` adds the rest later. */
  async make(streams: StreamAPI, config: Partial<StreamConfig> & { name: string }): Promise<StreamInfo> {
    try {
      return await streams.add({ ...config, num_replicas: this.wanted });
    } catch (error) {
      if (!TOO_FEW_SERVERS.includes((error as NatsError).api_error?.err_code ?? 0)) throw error;
      this.reportShortfall(config.name, error);
      return streams.add({ ...config, num_replicas: 1 });
    }
  }

  /** In the background. It never lowers the number, which an operator may have raised by hand. */
  raise(manager: JetStreamManager, config: StreamConfig): void {
    const { name, num_replicas: replicas } = config;
    if (replicas >= this.wanted && !isCopying(config)) return;
    if (Date.now() < (this.raisedAt.get(name) ?? 0) + RAISE_EVERY_MS) return;
    this.raisedAt.set(name, Date.now());
    this.copy(manager, config).catch((error: unknown) => {
      if (!this.connection.closed.aborted) this.reportShortfall(name, error);
    });
  }

  /** Also goes on from where another replica of the service has left off. */
  private async copy(manager: JetStreamManager, config: StreamConfig): Promise<void> {
    const { name } = config;
    const { wanted } = this;
    if (config.num_replicas < wanted)
      await manager.streams.update(name, { num_replicas: wanted, description: COPYING });
    await finishCopying(manager, config, this.connection.closed);
    this.reported.delete(name);
    this.connection.logger.info({ stream: name, replicas: wanted }, 'Added replicas to a stream');
  }

  private get wanted(): number {
    return this.configured ?? (this.connection.nats.info?.cluster ? ON_A_CLUSTER : 1);
  }

  private reportShortfall(stream: string, err: unknown): void {
    if (this.reported.has(stream)) return;
    this.reported.add(stream);
    this.connection.logger.warn(
      { stream, wanted: this.wanted, err },
      'A stream has too few replicas. Start the missing NATS servers, or lower HOLDPOINT_STREAM_REPLICAS',
    );
  }
}
