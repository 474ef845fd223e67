import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { eventually } from './eventually';

const rootAbove = (folder: string): string =>
  existsSync(join(folder, 'bin')) ? folder : rootAbove(dirname(folder));

/** The checkout, whether this runs from source or from dist. */
export const ROOT = rootAbove(__dirname);

/** The built command. `npm test` builds it first. */
export const HOLDPOINT_BIN = join(ROOT, 'bin', 'holdpoint.js');

export type Variables = Record<string, string | undefined>;

/**
 * This process's environment, less whatever would point a child at the developer's own installation.
 * Extra certificates go too: a test needs only loopback, and reading them triples the time that Node takes to start.
 */
export const cleanEnvironment = (): Variables => ({
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(HOLDPOINT_|OTEL_|DATABASE_URL|NATS_URL|NODE_EXTRA_CA_CERTS)/.test(name),
    ),
  ),
  // A test that lacks a server must say so, not pass on another.
  HOLDPOINT_EMBEDDED_FALLBACK: 'false',
});

/** `holdpoint up` or `holdpoint serve` as a child process that a test can kill and start again. */
export class ServerProgram {
  /** Standard output and error, of every run so far. */
  output = '';
  private child: ChildProcess | undefined;

  constructor(
    private readonly args: string[],
    private readonly env: Variables,
    readonly url: string,
    private readonly bin = HOLDPOINT_BIN,
  ) {}

  /** Resolves once `path` answers 200. Does nothing more if it is running. */
  async start({ env = {}, path = '/readyz' }: { env?: Variables; path?: string } = {}): Promise<void> {
    const child = this.isRunning ? this.child! : this.spawn(env);
    const isReady = await eventually(
      async () => {
        if (child.exitCode !== null && child.stderr?.readableEnded) return false;
        const response = await fetch(this.url + path);
        const text = await response.text();
        if (!response.ok) throw new Error(`${text}\n${this.output}`);
        return true;
      },
      { timeoutMs: 150_000 },
    );
    if (!isReady)
      throw new Error(`holdpoint ${this.args.join(' ')} exited with ${child.exitCode}:\n${this.output}`);
  }

  get pid(): number | undefined {
    return this.child?.pid;
  }

  get isRunning(): boolean {
    return this.child?.exitCode === null && this.child.signalCode === null;
  }

  /** Resolves to the exit code once it has gone. */
  async stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<number | null> {
    if (this.child && this.isRunning) {
      const exited = once(this.child, 'exit');
      this.child.kill(signal);
      await exited;
    }
    return this.child?.exitCode ?? null;
  }

  private spawn(env: Variables): ChildProcess {
    const child = spawn(process.execPath, [this.bin, ...this.args], {
      env: { ...cleanEnvironment(), ...this.env, ...env },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    for (const stream of [child.stdout, child.stderr])
      stream.setEncoding('utf8').on('data', (text: string) => (this.output += text));
    return (this.child = child);
  }
}

/** For a child that fetches from the npm registry. */
export const registryEnvironment = (): Variables => ({
  ...cleanEnvironment(),
  NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS,
});
