import { type Command, ProblemError } from '@holdpoint/contracts';
import {
  type Answerer,
  Bus,
  type BusLogger,
  type BusMessage,
  DEFAULT_TIMEOUT_MS,
  type EventStream,
  type StreamNews,
  type Subscription,
} from '../bus';
import { answerCommand, notRunning, readNews, sendCommand, tooLate } from '../commands';
import type { Exchange } from './exchange';

export const NEW_STREAM_SUBJECT = 'new-stream';

/** That of our own NATS, so that what is logged here can be published there after a move. */
const MAX_PAYLOAD_BYTES = 4 * 2 ** 20;

type Headers = Record<string, string>;

export function messageOf(subject: string, text: string, headers: Headers = {}): BusMessage {
  return {
    subject,
    data: Buffer.from(text),
    replyTo: undefined,
    header: (name) => Object.entries(headers).find(([key]) => key.toLowerCase() === name.toLowerCase())?.[1],
    respond: () => undefined,
  };
}

/** One service's connection to an `InProcessBroker`. Messages cross as text, just as they would over NATS. */
export class InProcessBus extends Bus {
  readonly maxPayloadBytes = MAX_PAYLOAD_BYTES;
  readonly url = 'in-process';
  isConnected = true;
  private readonly subscriptions = new Set<Subscription>();

  constructor(
    private readonly exchange: Exchange,
    private readonly streams: { of(workspace: string): EventStream; names(): string[] },
    private readonly logger: BusLogger,
  ) {
    super();
  }

  request<Request, Reply>(
    command: Command<Request, Reply>,
    request: Request,
    { timeoutMs = DEFAULT_TIMEOUT_MS }: { timeoutMs?: number } = {},
  ): Promise<Reply> {
    return sendCommand(command, request, (text, headers) => {
      let timer: NodeJS.Timeout | undefined;
      return new Promise<string>((resolve, reject) => {
        const asked = messageOf(command.subject, fitting(text, 'request'), headers);
        const respond = (answer: string) => resolve(fitting(answer, 'answer'));
        if (!this.exchange.send({ ...asked, replyTo: 'in-process', respond })) throw notRunning(command);
        timer = setTimeout(() => reject(tooLate(command)), timeoutMs);
      }).finally(() => clearTimeout(timer));
    });
  }

  answer<Request, Reply>(
    command: Command<Request, Reply>,
    handler: (request: Request) => Promise<Reply>,
  ): Promise<Answerer> {
    const answer = (message: BusMessage) => answerCommand(command, handler, message, this.logger);
    return this.subscribe(command.subject, answer, { queue: command.service });
  }

  publish(subject: string, text: string): void {
    if (this.isConnected) this.exchange.send(messageOf(subject, text));
  }

  subscribe(
    subject: string,
    handler: (message: BusMessage) => void | Promise<void>,
    { queue }: { queue?: string } = {},
  ): Promise<Answerer> {
    const subscription = this.exchange.listen(subject, queue, async (message) => {
      try {
        await handler(message);
      } catch (err) {
        this.logger.error({ err, subject }, 'A subscription failed');
      }
    });
    this.subscriptions.add(subscription);
    return Promise.resolve(subscription);
  }

  /** There is no connection to lose. */
  onReconnect(): Subscription {
    return { unsubscribe: () => undefined };
  }

  eventStream(workspace: string): EventStream {
    return this.streams.of(workspace);
  }

  workspaces(): Promise<string[]> {
    return Promise.resolve(this.streams.names());
  }

  onStreamNews(listener: (news: StreamNews | undefined) => void): Promise<Subscription> {
    return this.subscribe(NEW_STREAM_SUBJECT, ({ data }) => listener(readNews(data)));
  }

  close(): Promise<void> {
    this.isConnected = false;
    this.subscriptions.forEach((subscription) => subscription.unsubscribe());
    return Promise.resolve();
  }
}

function fitting(text: string, what: string): string {
  if (Buffer.byteLength(text) <= MAX_PAYLOAD_BYTES) return text;
  throw new ProblemError(
    'too_large',
    `The ${what} is over the limit of ${MAX_PAYLOAD_BYTES} bytes. Send less.`,
  );
}
