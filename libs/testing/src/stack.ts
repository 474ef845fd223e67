import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { savedServers } from '@holdpoint/launcher';
import { testBroker, type TestBroker } from './broker';
import { testDatabase } from './database';
import { freePort } from './port';
import { ServerProgram, type Variables } from './program';
import { tempFolder } from './servers-run';

export interface Credentials {
  url: string;
  adminToken: string;
  agentToken: string;
}

interface Running extends Credentials {
  /** The data folder, for the CLI's `--data`. */
  folder: string;
  credentialsFile: string;
  databaseUrl: string;
  /** Stops everything and drops the database. */
  stop(): Promise<void>;
}

export interface Stack extends Running {
  /** `holdpoint up`. */
  server: ServerProgram;
}

export interface SplitStack extends Running {
  broker: TestBroker;
  /** `url` is the first one's. */
  gates: [ServerProgram, ServerProgram];
  redaction: ServerProgram;
  timeout: ServerProgram;
  review: ServerProgram;
  audit: ServerProgram;
  webhook: ServerProgram;
}

/** What a started server has written to its data folder. */
export const credentialsIn = (folder: string) =>
  JSON.parse(readFileSync(join(folder, 'credentials.json'), 'utf8')) as Credentials;

async function program(args: string[], env: Variables): Promise<ServerProgram> {
  const port = env.HOLDPOINT_PORT ?? (await freePort());
  return new ServerProgram([...args, '--port', String(port)], env, `http://127.0.0.1:${port}`);
}

async function running(
  folder: string,
  databaseUrl: string,
  start: () => Promise<unknown>,
  stop: () => Promise<void>,
): Promise<Running> {
  await start().catch(async (error: unknown) => {
    await stop();
    throw error;
  });
  const credentialsFile = join(folder, 'credentials.json');
  return { ...credentialsIn(folder), folder, credentialsFile, databaseUrl, stop };
}

/** `holdpoint up` as a user runs it, with its own NATS, on a new database of the run's Postgres. */
export async function startStack({
  env,
  embedded,
}: { env?: Variables; embedded?: boolean } = {}): Promise<Stack> {
  if (embedded) return startEmbeddedStack(env);
  const [folder, database] = [tempFolder(), await testDatabase()];
  const server = await program(['up', '--data', folder], { DATABASE_URL: database.url, ...env });
  const stop = () => server.stop().then(() => database.drop());
  return { ...(await running(folder, database.url, () => server.start(), stop)), server };
}

/** `holdpoint up --embedded`. Its `databaseUrl` works while it runs. */
async function startEmbeddedStack(env: Variables = {}): Promise<Stack> {
  const folder = tempFolder();
  const server = await program(['up', '--embedded', '--data', folder], env);
  const stop = async () => void (await server.stop());
  const started = await running(folder, '', () => server.start(), stop);
  return { ...started, databaseUrl: savedServers(folder).databaseUrl!, server };
}

/** Every service in a process of its own, with two replicas of gate-service. */
export async function startSplitStack({ env }: { env?: Variables } = {}): Promise<SplitStack> {
  const [folder, database, broker] = [tempFolder(), await testDatabase(), await testBroker()];
  const serve = (name: string) =>
    program(['serve', name, '--data', folder], { DATABASE_URL: database.url, NATS_URL: broker.url, ...env });
  const gates: SplitStack['gates'] = [await serve('gate-service'), await serve('gate-service')];
  const others = {
    redaction: await serve('redaction-service'),
    timeout: await serve('timeout-service'),
    review: await serve('review-service'),
    audit: await serve('audit-service'),
    webhook: await serve('notifier-webhook'),
  };
  const all = [...gates, ...Object.values(others)];
  const stop = async () => {
    await Promise.all(all.map((each) => each.stop()));
    await Promise.all([broker.dispose(), database.drop()]);
  };
  const started = await running(
    folder,
    database.url,
    () => Promise.all(all.map((each) => each.start())),
    stop,
  );
  return { ...started, url: gates[0].url, broker, gates, ...others };
}
