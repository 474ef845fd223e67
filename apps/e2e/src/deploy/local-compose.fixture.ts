// Runs the compose file with processes for containers. Commands, variables, mounts, order and health checks are the
// file's own. Only paths and addresses are changed, and Postgres is started as its image would start it.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type PrivateServer, startPostgres } from '@holdpoint/launcher';
import { eventually, freePort, tempFolder } from '@holdpoint/testing';
import { Client } from 'pg';
import { composeConfig, type ComposeModel } from './project.fixture';
import { imagePath, run } from './tools.fixture';

interface Container {
  command: string[];
  healthCheck: string[];
  env: Record<string, string>;
}

const MOUNTED = /\/run\/secrets\/|\/etc\/(nats|holdpoint)\/|(?<=")\/data(?=")/g;
const OWN_PORTS = ['HOLDPOINT_PORT', 'HOLDPOINT_METRICS_PORT'];

export class LocalCompose {
  /** What each long-running service has printed. */
  readonly logs: Record<string, string> = {};
  private readonly containers = new Map<string, Container>();
  private readonly starts = new Map<string, Promise<void>>();
  private readonly children = new Map<string, ChildProcess>();
  /** From each port that the file names to the one used here. */
  private readonly ports = new Map<string, string>();
  private model!: ComposeModel;
  private postgres: PrivateServer | undefined;
  private path = '';

  constructor(private readonly folder: string) {}

  /** As `docker compose up --wait`. */
  async up(...profiles: string[]): Promise<void> {
    this.model = await composeConfig(this.folder, 'operator', ...profiles);
    this.path = await imagePath();
    this.postgres = await startPostgres({ folder: tempFolder() });
    this.ports.set('5432', new URL(this.postgres.url).port);
    for (const port of ['4222', '8222']) this.ports.set(port, String(await freePort()));
    const names = Object.keys(this.model.services);
    for (const name of names) this.containers.set(name, await this.create(name));

    const results = await Promise.allSettled(
      names.filter((name) => name !== 'operator').map((name) => this.start(name)),
    );
    for (const result of results) if (result.status === 'rejected') throw result.reason;
  }

  /** As `docker compose run`. */
  run(name: string, ...args: string[]): Promise<string> {
    const { command, env } = this.containers.get(name)!;
    return run(command[0]!, [...command.slice(1), ...args], { env, cwd: '/' });
  }

  /** A setting as that service reads it. */
  setting(service: string, name: string): string {
    const { env } = this.containers.get(service)!;
    return env[name] ?? readFileSync(env[`${name}_FILE`]!, 'utf8').trim();
  }

  /** As `docker compose restart`, which also shows the container what has changed in its mounted files. */
  async restart(name: string): Promise<void> {
    await stop(this.children.get(name)!);
    this.containers.set(name, await this.create(name));
    this.starts.delete(name);
    await this.start(name);
  }

  async down(): Promise<void> {
    const services = [...this.children].filter(([name]) => name !== 'nats');
    await Promise.all(services.map(([, child]) => stop(child)));
    await Promise.all([...this.children.values()].map(stop));
    await this.postgres?.stop();
  }

  private async create(name: string): Promise<Container> {
    const { image, command, environment = {}, healthcheck, ...mounts } = this.model.services[name]!;
    // A file that the service does not mount is not under its root, so it cannot be read.
    const root = join(this.folder, 'containers', name);
    const local = (text: string) =>
      text
        .replace(MOUNTED, (path) => root + path)
        .replace(/0\.0\.0\.0|(?<=@)(postgres|nats)(?=:)|^postgres$/g, '127.0.0.1')
        .replace(/(?<=^|[:=])\d{4}\b/g, (port) => this.ports.get(port) ?? port);

    for (const kind of ['secrets', 'configs'] as const) {
      for (const { source, target = `/run/secrets/${source}` } of mounts[kind] ?? []) {
        mkdirSync(dirname(root + target), { recursive: true });
        writeFileSync(root + target, local(readFileSync(this.model[kind][source]!.file, 'utf8')));
      }
    }
    const env: Record<string, string> = { PATH: this.path };
    for (const [variable, value] of Object.entries(environment)) {
      if (value === null) continue;
      env[variable] = OWN_PORTS.includes(variable) ? String(await freePort()) : local(value);
    }
    const entrypoint = image.startsWith('holdpoint:') ? ['holdpoint'] : [];
    return {
      command: [...entrypoint, ...(command ?? [])].map(local),
      healthCheck: healthcheck?.test.slice(1).map(local) ?? [],
      env,
    };
  }

  private start(name: string): Promise<void> {
    if (!this.starts.has(name)) this.starts.set(name, this.startAfterDependencies(name));
    return this.starts.get(name)!;
  }

  private async startAfterDependencies(name: string): Promise<void> {
    await Promise.all(Object.keys(this.model.services[name]!.depends_on ?? {}).map((on) => this.start(on)));
    const { healthCheck, env } = this.containers.get(name)!;
    const [check, ...args] = healthCheck;
    if (!check) return void (await this.run(name));

    const child = name === 'postgres' ? await this.initPostgres() : this.spawn(name);
    const isHealthy = async () => {
      if (child && child.exitCode !== null) return false;
      // A process for each attempt would starve the services that are starting.
      if (env.HOLDPOINT_PORT) await fetch(`http://127.0.0.1:${env.HOLDPOINT_PORT}/healthz`);
      return run(check, args, { env }).then(() => true);
    };
    if (!(await eventually(isHealthy, { timeoutMs: 150_000 }).catch(() => false)))
      throw new Error(`${name} did not become healthy:\n${this.logs[name]}`);
  }

  private spawn(name: string): ChildProcess {
    const { command, env } = this.containers.get(name)!;
    const child = spawn(command[0]!, command.slice(1), { env, cwd: '/', stdio: ['ignore', 'pipe', 'pipe'] });
    this.logs[name] ??= '';
    for (const stream of [child.stdout, child.stderr])
      stream.setEncoding('utf8').on('data', (text: string) => (this.logs[name] += text));
    this.children.set(name, child);
    return child;
  }

  private async initPostgres(): Promise<undefined> {
    const [user, database, password] = ['USER', 'DB', 'PASSWORD'].map((name) =>
      this.setting('postgres', `POSTGRES_${name}`),
    );
    const client = new Client(this.postgres!.url);
    await client.connect();
    try {
      await client.query(`CREATE DATABASE ${database}`);
      await client.query(`ALTER ROLE ${user} PASSWORD '${password}'`);
    } finally {
      await client.end();
    }
  }
}

async function stop(child: ChildProcess): Promise<void> {
  if (child.exitCode !== null || child.signalCode !== null) return;
  const exited = once(child, 'exit');
  child.kill();
  await exited;
}
