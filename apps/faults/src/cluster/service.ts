import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, fstatSync, openSync, readFileSync } from 'node:fs';
import { cleanEnvironment, type TcpProxy } from '@holdpoint/testing';

const RESTART_AFTER_MS = 500;

/**
 * Becomes the program, and leaves a watcher on a pipe from this process. The kernel closes that pipe however the
 * run ends, and the watcher then kills its own process group. SIGKILL ends a paused process too.
 */
const WATCHED = `exec 9<&0 </dev/null
(read -r _ <&9; kill -s KILL 0) &
exec "$@" 9<&-`;

export interface ServiceOptions {
  name: string;
  /** The arguments of `node`. */
  args: string[];
  env: Record<string, string>;
  url: string;
  logFile: string;
  /** Its own ways to the servers, so that it can be cut off alone. */
  links: { postgres: TcpProxy; nats: TcpProxy };
}

/** One service's process. As under any supervisor, it is started again when it exits unasked. */
export class Service {
  /** Each unasked exit after a good start. Failing to start while a server is away is no crash. */
  readonly crashes: string[] = [];
  private child: ChildProcess | undefined;
  private restart: NodeJS.Timeout | undefined;
  private isRetired = false;

  constructor(readonly options: ServiceOptions) {}

  start(): void {
    if (this.child || this.isRetired) return;
    const { name, args, env, logFile } = this.options;
    const log = openSync(logFile, 'a');
    const logStart = fstatSync(log).size;
    const child = spawn('/bin/sh', ['-c', WATCHED, 'holdpoint-watcher', process.execPath, ...args], {
      env: { ...cleanEnvironment(), ...env },
      detached: true,
      stdio: ['pipe', log, log],
    });
    closeSync(log);
    this.child = child.once('exit', (code, signal) => {
      if (this.child !== child) return;
      this.child = undefined;
      if (readFileSync(logFile).includes('"Started"', logStart))
        this.crashes.push(`${name} ended by itself (${signal ?? `exit code ${code}`}).`);
      this.restart = setTimeout(() => this.start(), RESTART_AFTER_MS);
    });
  }

  /** Whether there was a process to take it. */
  signal(name: 'SIGSTOP' | 'SIGCONT'): boolean {
    return this.child?.kill(name) ?? false;
  }

  /** Resolves, once it has gone, to whether it had been running. */
  async kill(): Promise<boolean> {
    const { child } = this;
    clearTimeout(this.restart);
    this.child = undefined;
    if (!child?.kill('SIGKILL')) return false;
    await once(child, 'exit');
    return true;
  }

  async retire(): Promise<void> {
    this.isRetired = true;
    await this.kill();
    await Promise.all(Object.values(this.options.links).map((link) => link.close()));
  }

  async assertReady(): Promise<void> {
    const { name, url } = this.options;
    const response = await fetch(`${url}/readyz`, { signal: AbortSignal.timeout(5000) }).catch(
      () => undefined,
    );
    const answer = (await response?.text()) ?? 'it does not answer';
    if (!response?.ok) throw new Error(`${name} is not ready: ${answer}`);
  }
}
