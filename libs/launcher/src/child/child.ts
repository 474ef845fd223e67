import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Binary } from '../binaries/binary';
import { poll } from '../poll';
import type { LogFile } from './log-file';

const STOP_TIMEOUT_MS = 60_000;

/**
 * Becomes the program, and leaves behind a watcher on a pipe from the launcher. The kernel closes that pipe
 * however the launcher ends, and the watcher then interrupts its own process group.
 */
const WATCHED = `exec 9<&0 </dev/null
(trap '' INT; read -r _ <&9; kill -s INT 0) &
exec "$@" 9<&-`;

export interface ChildOptions {
  /** What to call it in an error. */
  name: string;
  binary: Pick<Binary, 'path' | 'env'>;
  args: string[];
  log: LogFile;
  user?: { uid: number; gid: number };
  /** An open file that the child gets as its descriptor 3. */
  descriptor?: number;
  /** How long a clean stop may take before it is killed. */
  stopWithinMs?: number;
}

/** A program in a process group of its own, so that Ctrl-C reaches only the launcher, which stops it last. */
export class Child {
  private readonly process;
  private readonly exited: Promise<void>;
  private ending?: string;
  private stopping = false;

  constructor(private readonly options: ChildOptions) {
    const { binary, args, log, user, descriptor } = options;
    this.process = log.withDescriptor((output) =>
      spawn('/bin/sh', ['-c', WATCHED, 'holdpoint-watcher', binary.path, ...args], {
        ...user,
        cwd: '/',
        env: binary.env,
        detached: true,
        stdio: ['pipe', output, output, descriptor ?? 'ignore'],
      }),
    );
    this.exited = once(this.process, 'exit')
      .then(([code, signal]) => (signal ? `signal ${signal}` : `exit code ${code}`), String)
      .then((ending) => void (this.ending = ending));
  }

  get name(): string {
    return this.options.name;
  }

  get pid(): number | undefined {
    return this.process.pid;
  }

  /** Waits for `condition`. Throws, with the end of the log, if the child ends or the time runs out first. */
  async until(goal: string, condition: () => boolean | Promise<boolean>, timeoutMs: number): Promise<void> {
    const inTime = await poll(() => this.ending !== undefined || condition(), timeoutMs);
    if (this.ending) throw this.failure(`did not ${goal} (${this.ending})`);
    if (!inTime) throw this.failure(`did not ${goal} within ${timeoutMs / 1000} s`);
  }

  /** Waits for a server to come up, and stops one that does not. */
  async started(isReady: () => boolean | Promise<boolean>, timeoutMs: number): Promise<void> {
    try {
      await this.until('start', isReady, timeoutMs);
    } catch (error) {
      await this.stop();
      throw error;
    }
  }

  /** For a program that does one job and exits. */
  async succeeded(): Promise<void> {
    await this.exited;
    if (this.process.exitCode !== 0) throw this.failure(`failed (${this.ending})`);
  }

  onUnaskedExit(listener?: (error: Error) => void): void {
    void this.exited.then(() => {
      if (!this.stopping) listener?.(this.failure(`stopped unexpectedly (${this.ending})`));
    });
  }

  signal(signal: NodeJS.Signals): void {
    this.process.kill(signal);
  }

  /** Both servers take SIGINT to mean: drop the clients, write everything out and exit. */
  async stop(): Promise<void> {
    this.stopping = true;
    this.signal('SIGINT');
    // In case it was suspended.
    this.signal('SIGCONT');
    const timer = setTimeout(() => this.signal('SIGKILL'), this.options.stopWithinMs ?? STOP_TIMEOUT_MS);
    await this.exited;
    clearTimeout(timer);
  }

  /** For one that hangs. Does nothing to one that has ended. */
  async kill(): Promise<void> {
    this.stopping = true;
    this.signal('SIGKILL');
    await this.exited;
  }

  /** An error that ends with the end of its log. */
  failure(what: string): Error {
    const { name, log } = this.options;
    return new Error(`${name} ${what}. The end of ${log.path}:\n${log.tail()}`);
  }
}
