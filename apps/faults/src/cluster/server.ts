import { readFileSync } from 'node:fs';
import type { PrivateServer, ServerOptions } from '@holdpoint/launcher';
import { type TcpProxy, tcpProxy } from '@holdpoint/testing';

/** A private Postgres or NATS that can be stopped, crashed and started again on its files. */
export class Server {
  /** Each exit that no fault caused. */
  readonly crashes: string[] = [];
  /** Its own address, with no proxy between. */
  url = '';
  private running: Promise<PrivateServer> | undefined;
  private onCrashed: (() => void) | undefined;
  private isRetired = false;

  constructor(
    private readonly launch: (options: ServerOptions) => Promise<PrivateServer>,
    private readonly folder: string,
    private readonly pidFile: string,
  ) {}

  async start(): Promise<void> {
    if (this.isRetired) throw new Error('The run has ended.');
    const onExit = ({ message }: Error) => (this.onCrashed ? this.onCrashed() : this.crashes.push(message));
    this.running = this.launch({ folder: this.folder, onExit });
    this.url = (await this.running).url;
  }

  async stop(): Promise<void> {
    await (await this.running?.catch(() => undefined))?.stop();
  }

  /** Ends it with no chance to write anything out. */
  async crash(signal: 'SIGQUIT' | 'SIGKILL'): Promise<void> {
    await new Promise<void>((resolve) => {
      this.onCrashed = resolve;
      process.kill(Number.parseInt(readFileSync(this.pidFile, 'utf8')), signal);
    });
    this.onCrashed = undefined;
  }

  retire(): Promise<void> {
    this.isRetired = true;
    return this.stop();
  }

  /** A new way to it, which follows it if a restart finds its port taken. */
  async link(): Promise<{ proxy: TcpProxy; url: string }> {
    const proxy = await tcpProxy(() => Number(new URL(this.url).port));
    return { proxy, url: Object.assign(new URL(this.url), { port: proxy.port }).href };
  }
}
