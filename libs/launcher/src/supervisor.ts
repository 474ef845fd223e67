import { setTimeout as delay } from 'node:timers/promises';
import { blamingDisk, fullDisk, isDiskFull } from './disk';
import { errorText } from './files';
import type { ChildServer, ServerOptions } from './private-server';

const CHECK_EVERY_MS = 2000;
/** In a row. They are counted and not timed, so a laptop that wakes from sleep has missed one at most. */
const MISSES_OF_A_HANG = 4;
const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 5000;
/** A server that lasted this long is not failing over and over. */
const STEADY_AFTER_MS = 30_000;

/** What a person should hear of while the servers run. */
export interface Reports {
  onTrouble?: (text: string) => void;
  onMended?: (text: string) => void;
}

type Start<Server> = (options: ServerOptions) => Promise<Server>;

/** Keeps a private server running on one address. It never gives up: whatever stops a start may be mended later. */
export class Supervisor<Server extends ChildServer = ChildServer> {
  private readonly stopping = new AbortController();
  private readonly watching: Promise<void>;
  private pauseMs = FIRST_PAUSE_MS;

  private constructor(
    private readonly start: Start<Server>,
    private readonly options: ServerOptions & Reports,
    /** The latest that was started. */
    public server: Server,
  ) {
    this.watching = this.watch();
  }

  /** A failure of the first start is the caller's. */
  static async start<Server extends ChildServer>(start: Start<Server>, options: ServerOptions & Reports) {
    return new Supervisor(start, options, await start(options));
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.watching;
    await this.server.stop();
  }

  private async watch(): Promise<void> {
    for (;;) {
      const startedAtMs = performance.now();
      const failure = await this.untilFailure();
      if (failure === undefined) return;
      this.report(`${failure}\nStarting it again.`);
      await this.server.child.kill();
      if (performance.now() - startedAtMs > STEADY_AFTER_MS) this.pauseMs = FIRST_PAUSE_MS;
      await this.restart();
    }
  }

  /** Resolves to what befell the server, or to nothing at a stop. */
  private async untilFailure(): Promise<string | undefined> {
    const { child } = this.server;
    const over = new AbortController();
    const end = () => over.abort();
    let failure: string | undefined;
    if (this.stopping.signal.aborted) return undefined;
    this.stopping.signal.addEventListener('abort', end);
    child.onUnaskedExit(({ message }) => [(failure = message), end()]);

    for (let misses = 0; !failure && (await pause(CHECK_EVERY_MS, over.signal));) {
      misses = (await this.server.isWorking(over.signal)) ? 0 : misses + 1;
      if (misses === MISSES_OF_A_HANG) failure ??= child.failure('has stopped answering').message;
    }
    this.stopping.signal.removeEventListener('abort', end);
    return this.stopping.signal.aborted ? undefined : failure;
  }

  private async restart(): Promise<void> {
    let lastCause: string | undefined;
    while (await pause(this.pauseMs, this.stopping.signal)) {
      this.pauseMs = Math.min(this.pauseMs * 2, LONGEST_PAUSE_MS);
      try {
        this.server = await this.start({ ...this.options, url: this.server.url });
        return this.options.onMended?.(`${this.server.child.name} is running again.`);
      } catch (error) {
        // What follows a cause is a log's times, or a draft's name, and differs each time.
        const [cause] = errorText(error).split(/[\n']/);
        if (cause !== lastCause)
          this.report(`${errorText(error)}\nTrying until ${this.server.child.name} starts.`);
        lastCause = cause;
      }
    }
  }

  private report(trouble: string): void {
    this.options.onTrouble?.(blamingDisk(this.options.folder, trouble));
  }
}

/** A database may refuse writes on a full disk and never fail, so the disk is watched by itself. Returns how to stop. */
export function watchDisk({ folder, onTrouble, onMended }: ServerOptions & Reports): () => void {
  let wasFull = false;
  const timer = setInterval(() => {
    if (isDiskFull(folder) === wasFull) return;
    wasFull = !wasFull;
    if (wasFull) onTrouble?.(`${fullDisk(folder)} Holdpoint then goes on by itself.`);
    else onMended?.('The disk has room again.');
  }, CHECK_EVERY_MS).unref();
  return () => clearInterval(timer);
}

/** Whether it ran its course. */
const pause = (ms: number, signal: AbortSignal) => delay(ms, true, { signal }).catch(() => false);
