import type { Delivery, EventConsumer, EventStream, OutgoingEvent } from '../bus';
import { Cursor } from './cursor';
import type { Bookmark, StreamStore } from './stream-store';

const BATCH_EVENTS = 256;
/** How late a redelivery can be. */
const BUSY_WAIT_MS = 1000;
/** With nothing in hand. An idle consumer asks the database nothing. */
const IDLE_WAIT_MS = 120_000;

/** A workspace's stream as a view of its log. Publishing only moves the view's end, and wakes the consumers. */
export class LogStream implements EventStream {
  private readonly cursors = new Map<string, Cursor>();
  private readonly saved = new Map<string, number>();
  private readonly waiters = new Set<() => void>();
  private writes: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly store: StreamStore,
    private readonly workspace: string,
    /** Undefined while there is no stream. */
    private end: number | undefined,
    bookmarks: Bookmark[],
    private readonly onMade: () => void,
  ) {
    for (const { service, position } of bookmarks) {
      this.saved.set(service, position);
      this.cursorOf(service, position);
    }
  }

  get exists(): boolean {
    return this.end !== undefined;
  }

  lastPosition({ readOnly = false } = {}): Promise<number> {
    if (this.end === undefined && !readOnly) {
      this.end = 0;
      this.onMade();
    }
    return Promise.resolve(this.end ?? 0);
  }

  publish(events: readonly OutgoingEvent[]): Promise<boolean> {
    for (const { position } of events) {
      if (this.end !== position - 1) return Promise.resolve(false);
      this.end = position;
      this.wake();
    }
    return Promise.resolve(true);
  }

  async bodyAt(position: number): Promise<string | undefined> {
    if (position > (this.end ?? 0)) return undefined;
    const range = { after: position - 1, before: position + 1, limit: 1 };
    return (await this.store.read(this.workspace, range))[0]?.body;
  }

  /** The log has the only copy, and has put tombstones in their place already. */
  erase(): Promise<number> {
    return Promise.resolve(0);
  }

  /** A view takes no room and drops nothing, so there is nothing to bound and nobody misses an event. */
  extent(): Promise<undefined> {
    return Promise.resolve(undefined);
  }

  places(): Promise<[]> {
    return Promise.resolve([]);
  }

  limit(): Promise<void> {
    return Promise.resolve();
  }

  expire(): Promise<true> {
    return Promise.resolve(true);
  }

  /** No runner can reach this bus, so there is nothing to keep for one. */
  addRunnerConsumer(): Promise<void> {
    return Promise.resolve();
  }

  removeRunnerConsumer(): Promise<void> {
    return Promise.resolve();
  }

  remove(): Promise<void> {
    this.end = undefined;
    this.cursors.clear();
    this.wake();
    return this.inTurn(() => {
      this.saved.clear();
      return this.store.forgetBookmarks(this.workspace);
    });
  }

  consumer(service: string): EventConsumer {
    return { next: (signal) => this.next(service, signal) };
  }

  lag(service: string): Promise<number | undefined> {
    return Promise.resolve(this.cursors.get(service)?.lagBehind(this.end ?? 0));
  }

  /** Stores the bookmarks that have moved. What was acknowledged since is delivered again after a kill. */
  saveBookmarks(): Promise<void> {
    return this.inTurn(async () => {
      for (const [service, { settled: position }] of this.cursors) {
        if (position === this.saved.get(service)) continue;
        await this.store.saveBookmark({ workspace: this.workspace, service, position });
        this.saved.set(service, position);
      }
    });
  }

  private async next(service: string, signal: AbortSignal): Promise<Delivery[] | undefined> {
    if (this.end === undefined) return undefined;
    const cursor = this.cursorOf(service);
    if (cursor.wanted > this.end)
      await this.change(signal, cursor.lagBehind(this.end) > 0 ? BUSY_WAIT_MS : IDLE_WAIT_MS);
    const isCurrent = () => this.cursors.get(service) === cursor && !signal.aborted;
    if (!isCurrent() || cursor.wanted > this.end) return [];
    const range = { after: cursor.wanted - 1, before: this.end + 1, limit: BATCH_EVENTS };
    const events = await this.store.read(this.workspace, range);
    const taken = isCurrent() ? cursor.take(events) : [];
    // Another replica may be in a long wait, and must now watch for a redelivery.
    if (taken.length > 0) this.wake();
    return taken;
  }

  private cursorOf(service: string, position = 0): Cursor {
    if (!this.cursors.has(service)) this.cursors.set(service, new Cursor(position, () => this.wake()));
    return this.cursors.get(service)!;
  }

  private change(signal: AbortSignal, waitMs: number): Promise<void> {
    return new Promise((resolve) => {
      const finish = () => {
        clearTimeout(timer);
        signal.removeEventListener('abort', finish);
        this.waiters.delete(finish);
        resolve();
      };
      const timer = setTimeout(finish, signal.aborted ? 0 : waitMs);
      signal.addEventListener('abort', finish);
      this.waiters.add(finish);
    });
  }

  private wake(): void {
    this.waiters.forEach((finish) => finish());
  }

  /** A bookmark that is still being saved must not outlive the removal of its stream. */
  private inTurn(write: () => Promise<void>): Promise<void> {
    const written = this.writes.then(write);
    this.writes = written.catch(() => undefined);
    return written;
  }
}
