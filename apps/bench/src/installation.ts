import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Holdpoint } from '@holdpoint/client';
import { type Gate, streamName } from '@holdpoint/contracts';
// eslint-disable-next-line no-restricted-imports -- starting the command 300 times would take minutes
import { Operator } from '@holdpoint/gate-service';
import { freePort, savedServers } from '@holdpoint/launcher';
import {
  connectToBroker,
  type Credentials,
  credentialsIn,
  eventually,
  ServerProgram,
  tempFolder,
} from '@holdpoint/testing';
import type { JetStreamManager } from 'nats';
import { Client } from 'pg';
import { Pool } from 'undici';
import { ASK } from './load';
import { cpuMsOf, descendantsCpuMs, megabytesIn } from './measure';

const PATIENTLY = { timeoutMs: 600_000 };

interface Servers {
  database: Client;
  broker: JetStreamManager;
  /** Waits until every consumer has acknowledged every event. */
  drained: () => Promise<void>;
  /** Waits until the log is also signed, and indexed for search. */
  rested: () => Promise<void>;
}

/** `holdpoint up` with its defaults, on private servers, and a client that takes little of the cores that they share. */
export class Installation {
  private readonly http: Pool;
  readonly credentials: Credentials;
  readonly admin: Holdpoint;

  private constructor(
    readonly folder: string,
    readonly server: ServerProgram,
  ) {
    this.credentials = credentialsIn(folder);
    this.admin = this.clientOf(this.credentials.adminToken);
    this.http = new Pool(server.url);
  }

  static async with<T>(work: (installation: Installation) => Promise<T>, settings = {}): Promise<T> {
    const [folder, port] = [tempFolder(), await freePort()];
    // For a profile: BENCH_NODE_OPTIONS='--inspect'
    const env = { ...settings, NODE_OPTIONS: process.env.BENCH_NODE_OPTIONS };
    const args = ['up', '--data', folder, '--port', `${port}`];
    const server = new ServerProgram(args, env, `http://127.0.0.1:${port}`);
    try {
      await server.start();
      const installation = new Installation(folder, server);
      return await work(installation).finally(() => installation.http.destroy());
    } finally {
      await server.stop();
    }
  }

  get databaseUrl(): string {
    return savedServers(this.folder).databaseUrl!;
  }

  /** The SDK, for what is not timed. */
  clientOf(token: string): Holdpoint {
    return new Holdpoint({ url: this.server.url, token });
  }

  /** As `holdpoint admin workspaces add` does. */
  addWorkspaces(names: string[]): Promise<void> {
    return Operator.with(this.databaseUrl, async (operator) => {
      for (const name of names) await operator.createWorkspace(name);
    });
  }

  /** Resolves to the verifier key once a checkpoint covers so many events. */
  signed(size: number): Promise<string> {
    return eventually(async () => {
      const { checkpoint, key } = await this.admin.getAuditState();
      if (checkpoint.size < size) throw new Error(`Only ${checkpoint.size} events are signed.`);
      return key;
    }, PATIENTLY);
  }

  /** A gate that waits for a person, in a task of its own. */
  async open(more?: object, key: string = randomUUID()): Promise<Gate> {
    const request = { task: { key }, callId: 'call-1', ask: ASK, ...more };
    const gate = await this.send('agent', 'POST', '/v1/gates', request);
    if (gate.status !== 'pending') throw new Error(`The gate is ${gate.status}, and waits for nobody.`);
    return gate;
  }

  approve(id: string): Promise<Gate> {
    return this.send('admin', 'POST', `/v1/gates/${id}/decision`, { verdict: 'approve' });
  }

  /** Rejects on any answer but success. */
  send<T = Gate>(as: 'admin' | 'agent', method: string, path: string, body?: object): Promise<T> {
    const token = this.credentials[`${as}Token`];
    const headers = ['authorization', `Bearer ${token}`, 'content-type', 'application/json'];
    return new Promise((resolve, reject) => {
      const chunks: Buffer[] = [];
      let status = 0;
      this.http.dispatch(
        { method, path, headers, body: body && JSON.stringify(body) },
        {
          onConnect: () => undefined,
          onHeaders: (code) => (status = code) > 0,
          onData: (chunk) => chunks.push(chunk) > 0,
          onError: reject,
          onComplete: () => {
            const text = Buffer.concat(chunks).toString();
            if (status < 300) resolve(JSON.parse(text) as T);
            else reject(new Error(`${method} ${path} answered ${status}: ${text}`));
          },
        },
      );
    });
  }

  /** Of Holdpoint's own process, but for `serversCpuMs`, which is Postgres's and NATS's. It needs Linux's /proc. */
  usage(): { cpuMs: number; serversCpuMs: number; megabytes: number; peakMegabytes: number } {
    const pid = Number(readFileSync(join(this.folder, 'lock'), 'utf8'));
    const status = readFileSync(`/proc/${pid}/status`, 'utf8');
    return {
      cpuMs: cpuMsOf(pid),
      serversCpuMs: descendantsCpuMs(pid),
      megabytes: megabytesIn(status, 'VmRSS'),
      peakMegabytes: megabytesIn(status, 'VmHWM'),
    };
  }

  async withServers<T>(work: (servers: Servers) => Promise<T>): Promise<T> {
    const nats = await connectToBroker(savedServers(this.folder).natsUrl!);
    const database = new Client(this.databaseUrl);
    try {
      await database.connect();
      const broker = await nats.jetstreamManager();
      const drained = () =>
        eventually(() => assertDrained(database, broker), { ...PATIENTLY, longestPauseMs: 10 });
      const rested = () => eventually(() => assertRested(database), PATIENTLY);
      return await work({ database, broker, drained, rested });
    } finally {
      await Promise.all([nats.close(), database.end()]);
    }
  }
}

/** `rows` is a table, with any condition. */
export async function countOf(database: Client, rows: string): Promise<number> {
  return (await database.query<{ count: number }>(`SELECT count(*)::int FROM ${rows}`)).rows[0]!.count;
}

async function assertRested(database: Client): Promise<void> {
  const behind = `gate.workspaces log
    WHERE NOT EXISTS (SELECT FROM audit.trees WHERE workspace = name AND size = log.position)
       OR NOT EXISTS (SELECT FROM gate.search_progress WHERE workspace = name AND position = log.position)`;
  if ((await countOf(database, behind)) > 0) throw new Error('The log is still being signed or indexed.');
}

async function assertDrained(database: Client, { consumers }: JetStreamManager): Promise<void> {
  const { rows } = await database.query<{ head: number }>(
    'SELECT position::int AS head FROM gate.workspaces',
  );
  const all = await consumers.list(streamName('default')).next();
  if (all.length === 0) throw new Error('The stream has no consumers.');
  const behind = all.find(
    ({ delivered, num_ack_pending }) => delivered.stream_seq < rows[0]!.head || num_ack_pending > 0,
  );
  if (behind) throw new Error(`${behind.name} is still at work.`);
}
