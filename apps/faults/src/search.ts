// Looks for the planted secrets in everything that was kept, logged or sent out.
import { readdir, readFile } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { Client } from 'pg';
import type { Cluster } from './cluster/cluster';
import type { Search } from './evidence';
import { CANARY } from './load/secrets';

const LOOK_EVERY_MS = 2000;

type Contents = Iterable<[string, string | Buffer]> | AsyncIterable<[string, string | Buffer]>;

async function search(place: string, contents: Contents, marker: string, canary = CANARY): Promise<Search> {
  const result: Search = { place, leaks: [], isSighted: false };
  for await (const [name, content] of contents) {
    if (content.includes(marker)) result.leaks.push(name);
    result.isSighted ||= content.includes(canary);
  }
  return result;
}

/** One search of many looks, since the broker's files come and go, and at any one moment the stream may be empty. */
export class BrokerSearch {
  readonly result: Search = { place: "the broker's files", leaks: [], isSighted: false };

  constructor(
    private readonly cluster: Cluster,
    private readonly marker: string,
  ) {}

  async look(): Promise<void> {
    const { result } = this;
    const { leaks, isSighted } = await search(result.place, filesIn(this.cluster.folders.nats), this.marker);
    result.leaks = [...new Set([...result.leaks, ...leaks])];
    result.isSighted ||= isSighted;
  }

  async keepLooking(signal: AbortSignal): Promise<void> {
    while (await delay(LOOK_EVERY_MS, true, { signal }).catch(() => false))
      // A wipe may take the folder away.
      await this.look().catch(() => undefined);
  }
}

export function searchEverywhere(cluster: Cluster, marker: string): Promise<Search[]> {
  const { folders, postgres, outside } = cluster;
  const calls = (requests: { body: unknown }[]) =>
    requests.map(({ body }, index): [string, string] => [`call ${index + 1}`, JSON.stringify(body ?? null)]);
  const posts = outside.webhook.posted.map((body) => ({ body }));
  return Promise.all([
    // The tables hold what Postgres has compressed, and its files what was deleted or rolled back.
    search("the database's tables", tablesOf(postgres.url), marker),
    search("the database's files", filesIn(folders.postgres), marker),
    search("the services' logs", filesIn(folders.logs), marker, 'Started'),
    ...outside.chats.map(({ platform, requests }) =>
      search(`the calls to ${platform}`, calls(requests), marker),
    ),
    search('the calls to the model', calls(outside.model.requests), marker),
    search('the calls to the webhook', calls(posts), marker, 'expired'),
  ]);
}

async function* filesIn(folder: string): AsyncIterable<[string, Buffer]> {
  for (const entry of await readdir(folder, { recursive: true, withFileTypes: true })) {
    if (!entry.isFile()) continue;
    const path = join(entry.parentPath, entry.name);
    const bytes = await readFile(path).catch((error: NodeJS.ErrnoException) => {
      // Its server is running, and has removed it since.
      if (error.code !== 'ENOENT') throw error;
    });
    if (bytes) yield [relative(folder, path), bytes];
  }
}

async function* tablesOf(url: string): AsyncIterable<[string, string]> {
  const client = new Client(url);
  await client.connect();
  try {
    const tables = await client.query<{ name: string }>(
      `SELECT format('%I.%I', schemaname, tablename) AS name FROM pg_tables
       WHERE schemaname NOT IN ('pg_catalog', 'information_schema')`,
    );
    for (const { name } of tables.rows) {
      const { rows } = await client.query<{ row: string }>(`SELECT t::text AS row FROM ${name} t`);
      yield [name, rows.map(({ row }) => row).join('\n')];
    }
    // Base64 alone would hide a secret from the search, and from nobody else.
    const chunks = await client.query<{ sealed: string }>('SELECT sealed FROM gate.chunks');
    yield ['gate.chunks, decoded', chunks.rows.map(({ sealed }) => atob(sealed)).join('\n')];
  } finally {
    await client.end();
  }
}
