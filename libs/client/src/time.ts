/** The longest delay that a timer takes. A longer one would fire at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** Resolves after the time, or rejects with the signal's reason. */
export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = () => {
      clearTimeout(timer);
      reject(signal?.reason as Error);
    };
    const finish = () => {
      signal?.removeEventListener('abort', abort);
      resolve();
    };
    const timer = setTimeout(finish, Math.min(ms, MAX_TIMER_MS));
    signal?.addEventListener('abort', abort, { once: true });
  });
}

/**
 * A signal that follows a parent and has a timer of its own. Unlike `AbortSignal.any` it lets go of the
 * parent, which may outlive millions of requests.
 */
export class Watchdog {
  private readonly controller = new AbortController();
  private timer: ReturnType<typeof setTimeout> | undefined;
  readonly signal: AbortSignal = this.controller.signal;

  /** With `graceSeconds`, the parent's abort only starts the timer. */
  constructor(
    private readonly parent?: AbortSignal,
    private readonly graceSeconds = 0,
  ) {
    if (parent?.aborted) this.controller.abort(parent.reason);
    else parent?.addEventListener('abort', this.onParentAbort, { once: true });
  }

  private readonly onParentAbort = () => {
    if (this.graceSeconds > 0) this.arm(this.graceSeconds);
    else this.controller.abort(this.parent?.reason);
  };

  arm(seconds: number): void {
    this.disarm();
    const timeOut = () =>
      this.controller.abort(new DOMException(`no answer in ${seconds} s`, 'TimeoutError'));
    this.timer = setTimeout(timeOut, Math.min(seconds * 1000, MAX_TIMER_MS));
  }

  disarm(): void {
    clearTimeout(this.timer);
  }

  release(): void {
    this.disarm();
    this.parent?.removeEventListener('abort', this.onParentAbort);
  }
}
