import { Refusal } from './refusal';

const LONGEST_POLL_SECONDS = 50;
const CONFLICT =
  'Conflict: terminated by other getUpdates request; make sure that only one bot instance is running';

/** `getUpdates`: an update stays until a higher offset confirms it, and a new poll ends the older one. */
export class Updates {
  private queue: { update_id: number }[] = [];
  private lastId = 700_000;
  private waiting: ((refusal?: Refusal) => void) | undefined;
  /** How often a poll was ended by another. */
  conflicts = 0;

  get isPolled(): boolean {
    return this.waiting !== undefined;
  }

  push(update: object): void {
    this.queue.push({ ...update, update_id: ++this.lastId });
    this.waiting?.();
  }

  async poll({ offset = 0, timeout = 0, limit = 100 }, closed: AbortSignal): Promise<object[]> {
    if (this.waiting) this.conflicts++;
    this.waiting?.(new Refusal(409, CONFLICT));
    this.queue = this.queue.filter(({ update_id }) => update_id >= offset);
    if (this.queue.length === 0 && timeout > 0 && !closed.aborted) {
      await new Promise<void>((resolve, reject) => {
        const end = (refusal?: Refusal) => {
          clearTimeout(timer);
          if (this.waiting === end) this.waiting = undefined;
          return refusal ? reject(refusal) : resolve();
        };
        const timer = setTimeout(end, Math.min(timeout, LONGEST_POLL_SECONDS) * 1000);
        closed.addEventListener('abort', () => end());
        this.waiting = end;
      });
    }
    return this.queue.slice(0, limit);
  }
}
