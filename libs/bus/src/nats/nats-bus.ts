import { setImmediate } from 'node:timers/promises';
import { type Command, ProblemError } from '@holdpoint/contracts';
import { ErrorCode, headers, Match, type Msg, type MsgHdrs } from 'nats';
import {
  type Answerer,
  Bus,
  type BusMessage,
  DEFAULT_TIMEOUT_MS,
  type EventStream,
  type StreamNews,
  type Subscription,
} from '../bus';
import { answerCommand, notRunning, readNews, sendCommand, tooLate } from '../commands';
import { brokerOutage, Connection, type ConnectOptions, hasCode } from './connection';
import { JetStream, NEW_STREAM_SUBJECT } from './jetstream';
import { NatsEventStream } from './nats-event-stream';

export class NatsBus extends Bus {
  private readonly jetStream: JetStream;
  private knownMaxPayloadBytes: number;
  private turn: Promise<void> | undefined;

  private constructor(
    private readonly connection: Connection,
    streamReplicas: number | undefined,
  ) {
    super();
    this.jetStream = new JetStream(connection, streamReplicas);
    this.knownMaxPayloadBytes = connection.nats.info?.max_payload ?? 0;
  }

  static async connect(options: ConnectOptions): Promise<NatsBus> {
    return new NatsBus(await Connection.open(options), options.streamReplicas);
  }

  get maxPayloadBytes(): number {
    // The client forgets the broker's limits during an outage.
    return (this.knownMaxPayloadBytes = this.connection.nats.info?.max_payload ?? this.knownMaxPayloadBytes);
  }

  get url(): string {
    return this.connection.url;
  }

  get isConnected(): boolean {
    return this.connection.isConnected;
  }

  request<Request, Reply>(
    command: Command<Request, Reply>,
    request: Request,
    { timeoutMs = DEFAULT_TIMEOUT_MS }: { timeoutMs?: number } = {},
  ): Promise<Reply> {
    return sendCommand(command, request, async (text, fields) => {
      await this.endOfTurn();
      this.connection.requireConnected();
      try {
        const options = { timeout: timeoutMs, headers: toHeaders(fields) };
        return (await this.connection.nats.request(command.subject, Buffer.from(text), options)).string();
      } catch (error) {
        if (hasCode(error, ErrorCode.MaxPayloadExceeded)) throw this.tooLarge('request');
        throw hasCode(error, ErrorCode.NoResponders) ? notRunning(command) : tooLate(command, error);
      }
    });
  }

  answer<Request, Reply>(
    command: Command<Request, Reply>,
    handler: (request: Request) => Promise<Reply>,
  ): Promise<Answerer> {
    const answer = async (message: BusMessage) => {
      // Whoever may pull from a consumer can have its events sent to any subject. They keep their own.
      if (message.subject !== command.subject) return;
      await answerCommand(command, handler, message, this.connection.logger);
    };
    return this.subscribe(command.subject, answer, { queue: command.service });
  }

  publish(subject: string, text: string): void {
    this.connection.attempt(() => this.connection.nats.publish(subject, Buffer.from(text)));
  }

  async subscribe(
    subject: string,
    handler: (message: BusMessage) => void | Promise<void>,
    { queue }: { queue?: string } = {},
  ): Promise<Answerer> {
    const { connection } = this;
    connection.requireConnected();
    const underWay = new Set<Promise<void>>();
    const report = (err: unknown) => connection.logger.error({ err, subject }, 'A subscription failed');
    const handle = async (message: Msg) => handler(this.toBusMessage(message));
    const subscription = connection.nats.subscribe(subject, {
      queue,
      callback: (error, message) => {
        if (error) return report(error);
        const work: Promise<void> = handle(message)
          .catch(report)
          .finally(() => underWay.delete(work));
        underWay.add(work);
      },
    });
    if (!(await connection.confirms(() => connection.nats.flush(), DEFAULT_TIMEOUT_MS))) {
      subscription.unsubscribe();
      throw brokerOutage();
    }
    return {
      unsubscribe: () => subscription.unsubscribe(),
      drain: async () => {
        await connection.confirms(() => subscription.drain());
        subscription.unsubscribe();
        await Promise.all(underWay);
      },
    };
  }

  onReconnect(listener: () => void): Subscription {
    return this.connection.onReconnect(listener);
  }

  eventStream(workspace: string): EventStream {
    return new NatsEventStream(this.jetStream, workspace);
  }

  workspaces(): Promise<string[]> {
    return this.jetStream.workspaces();
  }

  onStreamNews(listener: (news: StreamNews | undefined) => void): Promise<Subscription> {
    return this.subscribe(NEW_STREAM_SUBJECT, ({ data }) => listener(readNews(data)));
  }

  close(): Promise<void> {
    return this.connection.close();
  }

  /** The requests of one turn of the event loop then leave in one write, and so do their answers. */
  private endOfTurn(): Promise<void> {
    return (this.turn ??= setImmediate().then(() => (this.turn = undefined)));
  }

  private toBusMessage(message: Msg): BusMessage {
    return {
      subject: message.subject,
      data: message.data,
      replyTo: message.reply || undefined,
      header: (name) => readHeader(message, name),
      respond: (text, fields) => {
        try {
          message.respond(Buffer.from(text), { headers: toHeaders(fields) });
        } catch (error) {
          if (hasCode(error, ErrorCode.MaxPayloadExceeded)) throw this.tooLarge('answer');
          if (!this.connection.nats.isClosed() && !this.connection.nats.isDraining()) throw error;
        }
      },
    };
  }

  private tooLarge(what: string): ProblemError {
    return new ProblemError(
      'too_large',
      `The ${what} is over the broker's limit of ${this.maxPayloadBytes} bytes. Send less, or raise its max_payload.`,
    );
  }
}

/** The broker passes on headers that the client cannot decode. They count as absent. */
function readHeader(message: Msg, name: string): string | undefined {
  try {
    return message.headers?.get(name, Match.IgnoreCase) || undefined;
  } catch {
    return undefined;
  }
}

function toHeaders(fields: Record<string, string> | undefined): MsgHdrs | undefined {
  if (!fields) return undefined;
  const result = headers();
  for (const [name, value] of Object.entries(fields)) result.set(name, value);
  return result;
}
