import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { natsBinary } from '@holdpoint/launcher';
import { eventually } from './eventually';
import { freePort } from './port';
import { tempFolder } from './servers-run';

const LOOPBACK = '127.0.0.1';

/** A NATS server with JetStream and a configuration of the test's own, which the test can kill and start again. */
export class NatsServer {
  /** Its log, of the latest run. */
  output = '';
  private readonly folder = tempFolder();
  private child: ChildProcess | undefined;

  constructor(
    readonly name: string,
    readonly port: number,
    private readonly config: object,
  ) {}

  /** Does nothing more if it is running. */
  async start(): Promise<void> {
    if (this.isRunning) return;
    const file = join(this.folder, 'nats.conf');
    const own = {
      server_name: this.name,
      listen: `${LOOPBACK}:${this.port}`,
      jetstream: { store_dir: this.folder },
    };
    writeFileSync(file, JSON.stringify({ ...own, ...this.config }, null, 2));
    const { path, env } = await natsBinary();
    this.output = '';
    this.child = spawn(path, ['--config', file], { env, stdio: ['ignore', 'ignore', 'pipe'] });
    this.child.stderr!.setEncoding('utf8').on('data', (text: string) => (this.output += text));
    await eventually(() => {
      if (!this.output.includes('Server is ready')) throw new Error(`NATS did not start:\n${this.output}`);
    });
  }

  get isRunning(): boolean {
    return this.child?.exitCode === null && this.child.signalCode === null;
  }

  async kill(): Promise<void> {
    if (!this.child || !this.isRunning) return;
    const exited = once(this.child, 'exit');
    this.child.kill('SIGKILL');
    await exited;
  }
}

/** Three servers that know of each other. None is started. */
export async function natsCluster(config: object = {}): Promise<NatsServer[]> {
  const routes = [await freePort(), await freePort(), await freePort()].map((port) => `${LOOPBACK}:${port}`);
  const serverAt = async (listen: string, index: number) => {
    const cluster = { name: 'test', listen, routes: routes.map((route) => `nats-route://${route}`) };
    return new NatsServer(`nats-${index + 1}`, await freePort(), { ...config, cluster });
  };
  return Promise.all(routes.map(serverAt));
}
