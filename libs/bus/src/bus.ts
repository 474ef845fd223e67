import type { Command } from '@holdpoint/contracts';

/** A core NATS message. Nothing stores it. */
export interface BusMessage {
  subject: string;
  data: Uint8Array;
  replyTo: string | undefined;
  /** Finds a header in any letter case. */
  header(name: string): string | undefined;
  /** Does nothing where there is no reply subject. Throws `too_large` if the broker would not take it. */
  respond(text: string, headers?: Record<string, string>): void;
}

export interface Subscription {
  unsubscribe(): void;
}

export interface Answerer extends Subscription {
  /** Takes no more requests, and resolves when those already sent here have been answered. */
  drain(): Promise<void>;
}

/** What the bus needs of a logger. */
export type BusLogger = Record<
  'debug' | 'info' | 'warn' | 'error',
  (fields: object, message: string) => void
>;

/** One event in a consumer's hands. Left alone, it is delivered again after `REDELIVER_AFTER_MS`. */
export interface Delivery {
  position: number;
  body: string;
  ack(): void;
  /** Starts the wait for a redelivery again. */
  keep(): void;
  /** Hands it back at once, for another replica. */
  release(): void;
  /** Never deliver it again. */
  park(): void;
}

export const REDELIVER_AFTER_MS = 5000;
/** How long a consumer waits at a time, unless its stream has been quiet. */
export const SHORT_WAIT_MS = 10_000;
export const DEFAULT_TIMEOUT_MS = 5000;

/** A service's place in a workspace's stream, shared by its replicas. */
export interface EventConsumer {
  /**
   * Waits for the next events, and resolves to none after a while, or soon after `signal` aborts. A consumer that
   * is missing is made, and starts from the stream's first event. Resolves to undefined if there is no stream.
   */
  next(signal: AbortSignal): Promise<Delivery[] | undefined>;
}

/** One stored event on its way to the stream. */
export interface OutgoingEvent {
  position: number;
  subject: string;
  /** The exact text in the log. */
  body: string;
}

/** A stream drops its oldest events to stay within each of these. */
export interface StreamBound {
  events: number;
  bytes: number;
}

/** What a stream holds. When it has dropped everything, `first` is one past `last`. */
export interface StreamExtent {
  first: number;
  last: number;
  bytes: number;
  maxEvents: number;
  /** Up to here, its bound may have pushed events out. The broker does not overwrite those. */
  overflowed: number;
  /** Up to here, one of its replicas may lack events that the others have, and a consumer may have skipped them. */
  doubted: number;
  /** Tells a stream from one that has been made again. */
  madeAt: string;
}

export interface ConsumerPlace {
  name: string;
  /** Each event up to here was acknowledged, parked, or dropped by the stream. The broker does not say which. */
  settled: number;
  /** Somebody is waiting for its next event. */
  isAwaited: boolean;
}

/** A workspace's stream, in which an event's sequence number is its position in the log. It may lack the oldest. */
export interface EventStream {
  /**
   * The stream's last sequence number, asked of the broker each time. Unless `readOnly`, it makes the stream if it
   * is missing, and sees to its replicas. A missing stream ends at 0, and a new one at `startAfter`.
   */
  lastPosition(options?: { readOnly?: boolean; startAfter?: () => Promise<number> }): Promise<number>;
  /** Undefined if there is no stream, if it is only a view of the log, and while it is being given replicas. */
  extent(): Promise<StreamExtent | undefined>;
  places(): Promise<ConsumerPlace[]>;
  limit(bound: StreamBound): Promise<void>;
  /**
   * Overwrites and drops the first events, while they are older than `days` or at most at `until`. What the broker
   * expired itself would stay in its file, out of an erasure's reach. Resolves to false if some are left for next time.
   */
  expire(which: { days: number; until: number }): Promise<boolean>;
  /**
   * Publishes consecutive events, each only if the stream ends just before it. Resolves to false if the stream
   * was elsewhere (another relay got there first, or it was wiped), and rejects if the broker did not answer.
   */
  publish(events: readonly OutgoingEvent[]): Promise<boolean>;
  /** Undefined where the stream has no such event. */
  bodyAt(position: number): Promise<string | undefined>;
  /**
   * Overwrites these events in the broker's store. A tombstone, or what has gone already, is left as it is.
   * Resolves to the last that the bound may have pushed out, and that may so be in a file still, or to 0.
   */
  erase(positions: readonly number[]): Promise<number>;
  /** Deletes the stream with its consumers, if it exists. The next `lastPosition` makes an empty one. */
  remove(): Promise<void>;
  /** Makes the durable pull consumer from which an agent's runners read its events, if it is missing. It needs the stream. */
  addRunnerConsumer(agent: string): Promise<void>;
  removeRunnerConsumer(agent: string): Promise<void>;
  /** In a Nest service use `@EventPattern` instead. */
  consumer(service: string): EventConsumer;
  /** How many events the service has yet to acknowledge or park. Undefined while it has no consumer. */
  lag(service: string): Promise<number | undefined>;
}

/** A stream was made, or made again. Or else it has new events, which is told only now and then. */
export interface StreamNews {
  workspace: string;
  isNew: boolean;
}

/** How services reach each other. It reconnects for as long as an outage lasts. */
export abstract class Bus {
  /** The broker's limit on one message, headers included. */
  abstract get maxPayloadBytes(): number;
  /** The broker's address, without credentials. */
  abstract get url(): string;
  abstract get isConnected(): boolean;

  /**
   * Throws the `ProblemError` that the other side threw; `unavailable` if nobody answers in time, with a
   * `NoResponders` as its cause if nobody is listening; `too_large` if the broker would not take the message.
   */
  abstract request<Request, Reply>(
    command: Command<Request, Reply>,
    request: Request,
    options?: { timeoutMs?: number },
  ): Promise<Reply>;

  /** Answers a command, sharing the work with other replicas. In a Nest service use `@MessagePattern` instead. */
  abstract answer<Request, Reply>(
    command: Command<Request, Reply>,
    handler: (request: Request) => Promise<Reply>,
  ): Promise<Answerer>;

  /** At most once, and never throws: whoever depends on it must also have a way to catch up. */
  abstract publish(subject: string, text: string): void;

  /** Resolves once the broker has the subscription. With a `queue`, each message goes to one of its members. */
  abstract subscribe(
    subject: string,
    handler: (message: BusMessage) => void | Promise<void>,
    options?: { queue?: string },
  ): Promise<Subscription>;

  /** Messages may have been missed since the connection was lost. */
  abstract onReconnect(listener: () => void): Subscription;

  abstract eventStream(workspace: string): EventStream;

  /** The workspaces that have a stream. */
  abstract workspaces(): Promise<string[]>;

  /** At most once, like `publish`. An older replica tells of a stream that it has made, and not which. */
  abstract onStreamNews(listener: (news: StreamNews | undefined) => void): Promise<Subscription>;

  /** Sends what is still buffered, if the broker takes it soon. */
  abstract close(): Promise<void>;
}

export class NoResponders extends Error {
  override readonly name = 'NoResponders';
}
