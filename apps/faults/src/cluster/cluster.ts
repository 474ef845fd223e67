import { execFileSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { freePort, startNats, startPostgres } from '@holdpoint/launcher';
import { credentialsIn, eventually, type SmallDisk } from '@holdpoint/testing';
import type { Outside } from './outside';
import { Pruner } from './pruner';
import { Server } from './server';
import { Service } from './service';

export const REPLICAS = ['gate-service-1', 'gate-service-2'];
/** Every service but gate-service and the chat notifiers. Each runs as one process. */
export const SUPPORTING_SERVICES = [
  'redaction-service',
  'timeout-service',
  'review-service',
  'audit-service',
  'notifier-webhook',
];

/** Small enough that a service which a fault keeps away must get what it missed from the log. */
const STREAM_BOUND = 500;
const READY_WITHIN_MS = 120_000;

/** A service has no port while it is down, and one from the range of outgoing connections could be taken meanwhile. */
const lastingPort = () => eventually(() => freePort(randomInt(10_000, 32_000)));

/** Every service in a process of its own, on a private Postgres and NATS. All their files are under `folder`. */
export class Cluster {
  readonly postgres: Server;
  readonly nats: Server;
  readonly pruner: Pruner;
  readonly services = new Map<string, Service>();
  readonly folders: Record<'data' | 'logs' | 'postgres' | 'nats' | 'brokerStore', string>;

  constructor(
    private readonly folder: string,
    private readonly command: string,
    readonly outside: Outside,
    /** Holds the servers' files while they run, if a fault is to fill it. */
    readonly disk?: SmallDisk,
  ) {
    const data = join(disk?.path ?? folder, 'data');
    const [postgres, nats] = [join(data, 'postgres'), join(data, 'nats')];
    this.folders = { data, postgres, nats, brokerStore: join(nats, 'store'), logs: join(folder, 'logs') };
    this.postgres = new Server(startPostgres, data);
    this.nats = new Server(startNats, data);
    mkdirSync(this.folders.logs);
    // By a replica's link, so that it is cut off too.
    const databaseUrl = () => this.services.get(REPLICAS[0]!)!.options.env.DATABASE_URL!;
    this.pruner = new Pruner(command, folder, () => ({ data, databaseUrl: databaseUrl() }));
  }

  async start(): Promise<void> {
    const { chats, model } = this.outside;
    const env: Record<string, string> = {
      ...Object.fromEntries(chats.flatMap((chat) => Object.entries(chat.env))),
      ...model.env(),
      // A secret is likeliest to slip into the lines that are seldom read.
      HOLDPOINT_LOG_LEVEL: 'debug',
      HOLDPOINT_STREAM_MAX_EVENTS: `${STREAM_BOUND}`,
      HOLDPOINT_WEBHOOK_ALLOW_CIDRS: '127.0.0.1',
      HOLDPOINT_WEBHOOK_TIMEOUT_SECONDS: '2',
      HOLDPOINT_WEBHOOK_RETRY_SECONDS: '1,1,1,2,2,2,5,5,5',
    };
    await Promise.all([this.postgres.start(), this.nats.start()]);
    const notifiers = chats.map(({ platform }) => `notifier-${platform}`);
    for (const name of [...REPLICAS, ...SUPPORTING_SERVICES, ...notifiers]) await this.add(name, env);
    await this.ready();
  }

  async ready(names = [...this.services.keys()]): Promise<void> {
    for (const name of names)
      await eventually(() => this.services.get(name)!.assertReady(), { timeoutMs: READY_WITHIN_MS });
  }

  get urls(): string[] {
    return REPLICAS.map((name) => this.services.get(name)!.options.url);
  }

  get adminToken(): string {
    return credentialsIn(this.folders.data).adminToken;
  }

  get crashes(): string[] {
    return [this.postgres, this.nats, ...this.services.values()].flatMap(({ crashes }) => crashes);
  }

  async stop(): Promise<void> {
    await Promise.all([...this.services.values()].map((service) => service.retire()));
    await Promise.all([this.postgres.retire(), this.nats.retire(), this.outside.stop()]);
    if (!this.disk) return;
    await this.disk.free();
    // A failed run keeps its folder, and the disk goes with this process.
    execFileSync('cp', ['-a', `${this.disk.path}/.`, this.folder]);
    this.disk.remove();
  }

  private async add(name: string, env: Record<string, string>): Promise<void> {
    const [port, postgres, nats] = await Promise.all([lastingPort(), this.postgres.link(), this.nats.link()]);
    const kind = name.replace(/-\d$/, '');
    const service = new Service({
      name,
      args: [this.command, 'serve', kind, '--data', this.folders.data, '--port', `${port}`],
      env: { ...env, DATABASE_URL: postgres.url, NATS_URL: nats.url },
      url: `http://127.0.0.1:${port}`,
      logFile: join(this.folders.logs, `${name}.log`),
      links: { postgres: postgres.proxy, nats: nats.proxy },
    });
    this.services.set(name, service);
    service.start();
  }
}
