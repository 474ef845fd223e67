/** One waiter's doorbell. A ring between two sleeps is kept for the next. */
export class Watch {
  /** The caller has gone, or the service is stopping. */
  isEnded = false;
  /** What this replica's own commit left, which saves the waiter a read. */
  state: unknown;
  private isRung = false;
  private wake: (() => void) | undefined;

  notify(state?: unknown): void {
    this.state = state;
    this.isRung = true;
    this.wake?.();
  }

  end(): void {
    this.isEnded = true;
    this.wake?.();
  }

  /** Resolves at a change, at the end, or after `ms`. */
  async sleep(ms: number): Promise<void> {
    if (!this.isRung && !this.isEnded) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        this.wake = resolve;
        timer = setTimeout(resolve, ms);
      });
      clearTimeout(timer);
    }
    this.isRung = false;
  }

  /** Looks until `look` is done or the time is up, and returns what it saw last. It holds no connection meanwhile. */
  async until<T>(
    seconds: number,
    look: () => Promise<{ value: T; isDone: boolean; dueInMs?: number }>,
  ): Promise<T> {
    const endMs = performance.now() + seconds * 1000;
    for (;;) {
      const { value, isDone, dueInMs = Infinity } = await look();
      const leftMs = endMs - performance.now();
      if (isDone || leftMs <= 0) return value;
      await this.sleep(Math.ceil(Math.min(leftMs, dueInMs)));
      if (this.isEnded) return value;
    }
  }
}
