import type { ChunksRequest } from '@holdpoint/contracts';
import type { UIMessageChunk } from 'ai';
import type { ContinuationApi } from '../../../continuation-api';
import { ApiError } from '../../../errors';
import { persist, persistFor } from '../../../retry';
import { pause } from '../../../time';
import type { Seal } from './seal';

/** One request's worth. While Holdpoint is away, the answer is read no further ahead than this. */
const BATCH = { bytes: 256 * 1024, chunks: 1000 };
/** Tokens that come within this time share a request. */
const GATHER_MS = 40;
const GIVE_UP_SECONDS = 10;

export interface Run {
  /** Give it to `guardTools`. Any other new call of the task gets `task_busy` while this runs. */
  turn: string;
  /** Aborts when the continuation has failed, as when its task is stopped. A reader's leaving does not abort it. */
  signal: AbortSignal;
}

type Chunks = AsyncIterable<UIMessageChunk> | ReadableStream<UIMessageChunk>;
export type Answer = (run: Run) => Chunks | PromiseLike<Chunks>;

/** A ring between two waits is kept for the next. */
class Bell {
  private isRung = false;
  private wake: (() => void) | undefined;

  ring(): void {
    this.isRung = true;
    this.wake?.();
  }

  async wait(ms?: number): Promise<void> {
    let timer: ReturnType<typeof setTimeout> | undefined;
    if (!this.isRung) {
      await new Promise<void>((resolve) => {
        this.wake = resolve;
        if (ms !== undefined) timer = setTimeout(resolve, ms);
      });
    }
    clearTimeout(timer);
    this.isRung = false;
  }
}

/** Copies the answer of a continuation that this process has won to Holdpoint, and keeps its lease. */
export class Writer {
  private readonly queue: string[] = [];
  private queuedBytes = 0;
  private sent = 0;
  private end: ChunksRequest['end'];
  private readonly failed = new AbortController();
  private readonly news = new Bell();
  private readonly room = new Bell();

  constructor(
    private readonly api: ContinuationApi,
    private readonly seal: Seal,
    private readonly lease: { id: string; runKey: string; seconds: number },
    private readonly onError: (error: unknown) => void,
  ) {}

  /** Resolves when the continuation has ended, however that was. */
  async write(answer: Answer): Promise<void> {
    // Not awaited: an answer that ignores its signal must not hold up the end.
    void this.collect(answer);
    try {
      await this.send();
    } catch (error) {
      this.failed.abort(error);
      this.room.ring();
      await this.giveUp(error);
      this.onError(error);
    }
  }

  private async collect(answer: Answer): Promise<void> {
    const { signal } = this.failed;
    let [index, hasFailed] = [0, false];
    try {
      for await (const chunk of (await answer({
        turn: this.lease.id,
        signal,
      })) as AsyncIterable<UIMessageChunk>) {
        if (typeof chunk?.type !== 'string')
          throw new TypeError(
            'A continuation streams UI message chunks. Return `result.toUIMessageStream()`.',
          );
        hasFailed ||= chunk.type === 'error' || chunk.type === 'abort';
        const sealed = await this.seal.close(index++, chunk);
        while (!signal.aborted && !this.hasRoomFor(sealed)) await this.room.wait();
        if (signal.aborted) return;
        this.queue.push(sealed);
        this.queuedBytes += sealed.length;
        this.news.ring();
      }
      this.end = hasFailed ? 'error' : 'finished';
    } catch (error) {
      this.end = 'error';
      if (!signal.aborted) this.onError(error);
    } finally {
      this.news.ring();
    }
  }

  private hasRoomFor({ length }: string): boolean {
    const count = this.queue.length;
    return count === 0 || (count < BATCH.chunks && this.queuedBytes + length <= BATCH.bytes);
  }

  /** With nothing to say, it writes nothing three times in a lease. An outage is waited out. */
  private async send(): Promise<void> {
    const { id, runKey, seconds } = this.lease;
    for (;;) {
      await this.news.wait((seconds * 1000) / 3);
      if (!this.end) await pause(GATHER_MS);
      const body = { runKey, after: this.sent, chunks: this.queue.splice(0), end: this.end };
      this.queuedBytes = 0;
      this.room.ring();
      await persist(() => this.api.appendChunks(id, body), {});
      this.sent += body.chunks.length;
      if (body.end) return;
    }
  }

  /** So that readers need not wait for the lease, which ends it if this fails too. */
  private async giveUp(error: unknown): Promise<void> {
    const { id, runKey } = this.lease;
    const end = error instanceof ApiError && error.code === 'too_large' ? 'too_large' : 'error';
    const send = () => this.api.appendChunks(id, { runKey, after: this.sent, chunks: [], end });
    await persistFor(GIVE_UP_SECONDS, send).catch(() => undefined);
  }
}
