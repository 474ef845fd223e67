import { type ChildServer, type ServerOptions, Supervisor } from '@holdpoint/launcher';
import { eventually, type TcpProxy, tcpProxy } from '@holdpoint/testing';

const MENDED_WITHIN_MS = 60_000;

/** A private Postgres or NATS, under the supervisor that `holdpoint up` gives it. */
export class Server {
  /** Each trouble that no fault caused. */
  readonly crashes: string[] = [];
  /** Its own address, with no proxy between. */
  url = '';
  private running: Promise<Supervisor> | undefined;
  private isUnderFault = false;
  private isRetired = false;

  constructor(
    private readonly launch: (options: ServerOptions) => Promise<ChildServer>,
    private readonly folder: string,
  ) {}

  async start(): Promise<void> {
    if (this.isRetired) throw new Error('The run has ended.');
    const onTrouble = (text: string) => void (this.isUnderFault || this.crashes.push(text));
    this.running = Supervisor.start(this.launch, { folder: this.folder, onTrouble });
    this.url = (await this.running).server.url;
  }

  async stop(): Promise<void> {
    await (await this.running?.catch(() => undefined))?.stop();
  }

  /** Ends it with no chance to write anything out. Resolves once its supervisor has brought it back. */
  async crash(signal: 'SIGQUIT' | 'SIGKILL'): Promise<void> {
    const supervisor = await this.running!;
    const { child } = supervisor.server;
    await this.survive(() => {
      child.signal(signal);
      // The new one answers before its supervisor knows of it, and the next fault would aim at the dead one.
      return eventually(
        () => {
          if (supervisor.server.child === child) throw new Error(`${child.name} was not started again.`);
        },
        { timeoutMs: MENDED_WITHIN_MS },
      );
    });
  }

  /** The same, and it stays down. */
  async kill(): Promise<void> {
    const supervisor = await this.running!;
    await Promise.all([supervisor.server.child.kill(), supervisor.stop()]);
  }

  /** Resolves once it works after the fault, with no help but its supervisor's. */
  async survive(fault: () => Promise<void>): Promise<void> {
    const supervisor = await this.running!;
    this.isUnderFault = true;
    await fault();
    await eventually(
      async () => {
        if (!(await supervisor.server.isWorking()))
          throw new Error(`${supervisor.server.child.name} was not mended within a minute.`);
      },
      { timeoutMs: MENDED_WITHIN_MS },
    );
    this.isUnderFault = false;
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
