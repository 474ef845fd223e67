import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { cp, rename, rm } from 'node:fs/promises';
import { connect } from 'node:net';
import { dirname, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { type Engine, startPglite } from '@holdpoint/launcher';
import { Client } from 'pg';
import { postgresSocket, type PostgresAnswer, tempFolder } from './servers-run';

export interface TestDatabase {
  url: string;
  /** Drops it, even if connections are still open. */
  drop(): Promise<void>;
}

/** A new empty database, on DATABASE_URL's server or else on the run's own Postgres. Or a new PGlite. */
export async function testDatabase(engine: Engine = 'postgres'): Promise<TestDatabase> {
  if (engine === 'pglite') return embeddedDatabase();
  const server = process.env.DATABASE_URL || (await privateServerUrl());
  const name = `holdpoint_test_${randomBytes(8).toString('hex')}`;
  await execute(server, `CREATE DATABASE ${name} TEMPLATE template0`);
  const url = new URL(server);
  url.pathname = name;
  return { url: url.href, drop: () => execute(server, `DROP DATABASE IF EXISTS ${name} WITH (FORCE)`) };
}

async function embeddedDatabase(): Promise<TestDatabase> {
  const folder = tempFolder();
  // Making one takes seconds, so a run makes one and copies it. Of two workers' templates the first stays.
  const template = join(dirname(folder), 'pglite-template');
  if (!existsSync(template)) {
    const draft = tempFolder();
    await (await startPglite({ folder: draft })).stop();
    await rename(draft, template).catch(() => undefined);
  }
  await cp(template, folder, { recursive: true });
  const server = await startPglite({ folder });
  return {
    url: server.url,
    drop: () => server.stop().then(() => rm(folder, { recursive: true, force: true })),
  };
}

async function privateServerUrl(): Promise<string> {
  const answer = (await json(connect(postgresSocket()))) as PostgresAnswer;
  if ('error' in answer) throw new Error(answer.error);
  return answer.url;
}

export async function execute(url: string, statement: string): Promise<void> {
  const client = new Client(url);
  await client.connect();
  await client.query(statement).finally(() => client.end());
}
