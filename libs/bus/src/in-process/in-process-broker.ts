import type { BusLogger } from '../bus';
import { Exchange } from './exchange';
import { InProcessBus, messageOf, NEW_STREAM_SUBJECT } from './in-process-bus';
import { LogStream } from './log-stream';
import type { Bookmark, StreamStore } from './stream-store';

const SAVE_BOOKMARKS_EVERY_MS = 1000;

/** Takes the place of NATS for the services of one process. Each gets a connection of its own. */
export class InProcessBroker {
  private readonly exchange = new Exchange();
  private readonly streams = new Map<string, LogStream>();
  private timer: NodeJS.Timeout | undefined;

  private constructor(
    private readonly store: StreamStore,
    private readonly logger: BusLogger,
  ) {}

  /** Every log is a whole stream from the start, and every service goes on from its saved bookmark. */
  static async open(store: StreamStore, logger: BusLogger): Promise<InProcessBroker> {
    const broker = new InProcessBroker(store, logger);
    const bookmarks = await store.bookmarks();
    for (const [name, head] of await store.heads()) {
      const own = bookmarks.filter(({ workspace }) => workspace === name);
      broker.addStream(name, head, own);
    }
    broker.timer = setInterval(() => void broker.saveBookmarks(), SAVE_BOOKMARKS_EVERY_MS);
    return broker;
  }

  connect(logger: BusLogger): InProcessBus {
    const streams = {
      of: (workspace: string) => this.streams.get(workspace) ?? this.addStream(workspace, undefined, []),
      names: () => [...this.streams].flatMap(([name, { exists }]) => (exists ? [name] : [])),
    };
    return new InProcessBus(this.exchange, streams, logger);
  }

  /** Call it once the services have stopped. */
  async stop(): Promise<void> {
    clearInterval(this.timer);
    await this.saveBookmarks();
    await this.store.close();
  }

  private addStream(workspace: string, end: number | undefined, bookmarks: Bookmark[]): LogStream {
    const announce = () =>
      this.exchange.send(messageOf(NEW_STREAM_SUBJECT, JSON.stringify({ workspace, isNew: true })));
    const stream = new LogStream(this.store, workspace, end, bookmarks, announce);
    this.streams.set(workspace, stream);
    return stream;
  }

  /** A bookmark that is not saved costs only a redelivery, and the services report an outage themselves. */
  private async saveBookmarks(): Promise<void> {
    await Promise.all([...this.streams.values()].map((stream) => stream.saveBookmarks())).catch(
      (err: unknown) => this.logger.debug({ err }, "Cannot save the consumers' bookmarks"),
    );
  }
}
