import { setMaxListeners } from 'node:events';
import { ProblemError } from '@holdpoint/contracts';
import { connect, type ErrorCode, Events, type NatsConnection, type NatsError } from 'nats';
import { type BusLogger, DEFAULT_TIMEOUT_MS, type Subscription } from '../bus';
import { withinMs } from '../deadline';
import { parseAddress } from './address';
import { refusal } from './refusal';
import { type SecurityFiles, securityOptions } from './security';

const DRAIN_TIMEOUT_MS = 2000;

export interface ConnectOptions {
  /** `nats://USER:PASSWORD@HOST:PORT`, or several with commas between them. */
  url: string;
  /** Names the connection in the broker's monitoring. Its replies come to `_INBOX.NAME.>`, and to nothing else. */
  name: string;
  logger: BusLogger;
  files?: SecurityFiles;
  /** Copies of each stream. Unless given, three on a cluster. */
  streamReplicas?: number;
}

/** A connection to the broker that comes back after any outage, and knows whether it is in one. */
export class Connection {
  private isUp = true;
  private closing: Promise<void> | undefined;
  private readonly closer = new AbortController();
  private readonly reconnectListeners = new Set<() => void>();

  private constructor(
    readonly nats: NatsConnection,
    readonly url: string,
    readonly inboxPrefix: string,
    readonly logger: BusLogger,
  ) {
    setMaxListeners(0, this.closed);
    void this.watch();
  }

  static async open({ url, name, logger, files = {} }: ConnectOptions): Promise<Connection> {
    const address = parseAddress(url);
    const inboxPrefix = `_INBOX.${name}`;
    const security = securityOptions(address, files);
    const nats = await connect({
      ...address.options,
      ...security,
      name,
      inboxPrefix,
      noAsyncTraces: true,
      timeout: DEFAULT_TIMEOUT_MS,
      maxReconnectAttempts: -1,
      reconnectTimeWait: 200,
      reconnectJitter: 100,
      // A broker that is restarting may refuse a user for a moment.
      ignoreAuthErrorAbort: true,
      // Finds a connection that died without closing.
      pingInterval: 5000,
    }).catch((error: NatsError) => {
      throw refusal(address.url, error, security.tls !== undefined);
    });
    return new Connection(nats, address.url, inboxPrefix, logger);
  }

  get isConnected(): boolean {
    return this.isUp && !this.nats.isClosed();
  }

  /** Aborts at `close`. */
  get closed(): AbortSignal {
    return this.closer.signal;
  }

  /** The client would buffer the message instead, and the caller would wait out its whole time limit. */
  requireConnected(): void {
    if (!this.isConnected) throw brokerOutage();
  }

  onReconnect(listener: () => void): Subscription {
    this.reconnectListeners.add(listener);
    return { unsubscribe: () => void this.reconnectListeners.delete(listener) };
  }

  /** For what may be lost anyway: publishing on a connection that is closing throws. */
  attempt(send: () => unknown): void {
    try {
      send();
    } catch (error) {
      this.logger.debug({ err: error }, 'A message was not sent');
    }
  }

  /** Whether the broker confirmed it in time. */
  async confirms(exchange: () => Promise<unknown>, limitMs = DRAIN_TIMEOUT_MS): Promise<boolean> {
    try {
      return this.isConnected && (await withinMs(limitMs, exchange()));
    } catch {
      return false;
    }
  }

  close(): Promise<void> {
    this.closer.abort();
    return (this.closing ??= this.confirms(() => this.nats.drain()).then(() => this.nats.close()));
  }

  private async watch(): Promise<void> {
    for await (const { type, data } of this.nats.status()) {
      if (type === Events.Disconnect && this.isUp) {
        this.isUp = false;
        this.logger.warn({ url: this.url }, 'Lost the connection to NATS; reconnecting');
      } else if (type === Events.Reconnect) {
        this.isUp = true;
        this.logger.info({ url: this.url }, 'Reconnected to NATS');
        for (const listener of this.reconnectListeners) this.notify(listener);
      } else if (type === Events.Error) {
        this.logger.warn({ code: data }, 'NATS reported an error');
      }
    }
  }

  private notify(listener: () => void): void {
    try {
      listener();
    } catch (error) {
      this.logger.error({ err: error }, 'A reconnect listener failed');
    }
  }
}

export const hasCode = (error: unknown, code: ErrorCode) => (error as NatsError).code === (code as string);

export const brokerOutage = (cause?: unknown) =>
  new ProblemError('unavailable', 'NATS is not answering. Send the request again shortly.', { cause });
