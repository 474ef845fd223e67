import { type Service, SERVICES } from '@holdpoint/catalogue';
import { dataFolder, DEFAULT_PORT } from '@holdpoint/catalogue/data-folder';
import { blamingDisk, launchServers, lockDataFolder, type Servers } from '@holdpoint/launcher';
import type { StartOptions } from '@holdpoint/service';
import { startTelemetry } from '@holdpoint/service/telemetry';
import { ensureDefaultWorkspace, pointCredentialsAt, withFallbacks, withKey } from '../data-folder';
import { misconfigured } from '../failure';
import { adoptSavedSettings } from '../saved-settings';
import { checkSettings, start } from '../services';
import { checkedAddress, type RunOptions } from './address';
import { boundHeapGrowth } from './heap';
import { runNotifiers } from './notifiers';

const API = SERVICES.find(({ servesApi }) => servesApi)!;
const isAskedByApi = ({ name }: Service) =>
  name !== API.name && API.asks!.some((asked) => asked.startsWith(`${name}.`));
// The API starts after the services that it asks, and so stops before them.
const ALWAYS_ON = [...new Set([...SERVICES.filter(isAskedByApi), API, ...SERVICES])].filter(
  ({ tokens }) => !tokens,
);

export interface Started {
  url: string;
  folder: string;
  adminToken: string | undefined;
  servers: Servers;
}

interface Listener {
  progress: (text: string) => void;
  onTrouble: (text: string) => void;
  onMended: (text: string) => void;
  onReady: (started: Started) => Promise<void>;
  onStopping: (signal: string) => void;
}

interface Stoppable {
  stop(): Promise<void>;
}

/** Runs everything in this process until a signal comes. */
export async function up(options: RunOptions, listener: Listener): Promise<void> {
  boundHeapGrowth();
  adoptSavedSettings(dataFolder(options.data));
  const running: Stoppable[] = [startTelemetry({ serviceName: 'holdpoint', env: process.env })];
  const { untilSignalled } = await import('@holdpoint/service');
  const signalled = untilSignalled();
  try {
    await startAll(options, listener, running).catch((error: Error) => {
      throw misconfigured(error, blamingDisk(dataFolder(options.data), error.message));
    });
    listener.onStopping(await signalled);
  } finally {
    for (const part of running.reverse()) {
      await part.stop().catch((error: Error) => listener.onTrouble(error.message));
    }
  }
}

async function startAll(options: RunOptions, listener: Listener, running: Stoppable[]) {
  const folder = dataFolder(options.data);
  const lock = await lockDataFolder(folder);
  running.push({ stop: () => lock.release() });
  const { url, ...listen } = await checkedAddress(options.host, options.port ?? DEFAULT_PORT);

  const servers = await launchServers({ ...listener, folder, env: process.env, embedded: options.embedded });
  running.push(servers);

  let env = withFallbacks(process.env, { DATABASE_URL: servers.databaseUrl, NATS_URL: servers.natsUrl });
  for (const { key } of SERVICES) if (key) env = await withKey(env, folder, key);
  await checkSettings(ALWAYS_ON, env);
  await ensureDefaultWorkspace(servers.databaseUrl, folder, url);
  const adminToken = await pointCredentialsAt(folder, url);

  if (servers.natsUrl && servers.nats.setRunnerUser)
    running.push(await manageRunnerUsers(servers.natsUrl, servers.nats.setRunnerUser));
  const connectBus = servers.natsUrl ? undefined : await embeddedBus(servers.databaseUrl, running);
  for (const service of ALWAYS_ON)
    running.push(
      await start(service, {
        env,
        connectBus,
        isDiskFull: servers.isDiskFull,
        diskSpace: service.servesApi ? servers.diskSpace : undefined,
        listen: service.servesApi ? listen : undefined,
      }),
    );
  // Mail must link to somewhere, and on a laptop this is the place.
  env = withFallbacks(env, { HOLDPOINT_PUBLIC_URL: url });
  running.push(await runNotifiers({ env, connectBus }, folder, listener.onTrouble));
  await listener.onReady({ url, folder, adminToken, servers });
}

async function embeddedBus(databaseUrl: string, running: Stoppable[]): Promise<StartOptions['connectBus']> {
  const [{ startEmbeddedBus }, { Logger }] = await Promise.all([
    import('@holdpoint/event-log'),
    import('@holdpoint/service'),
  ]);
  const broker = await startEmbeddedBus(databaseUrl, Logger.create('bus', 'warn'));
  running.push(broker);
  return ({ logger }) => Promise.resolve(broker.connect(logger));
}

/** Only this process can change its broker's users, so gate-service asks it over the bus. */
async function manageRunnerUsers(
  url: string,
  setRunnerUser: NonNullable<Servers['nats']['setRunnerUser']>,
): Promise<Stoppable> {
  const [{ NatsBus }, { COMMANDS }, { Logger }] = await Promise.all([
    import('@holdpoint/bus'),
    import('@holdpoint/contracts'),
    import('@holdpoint/service'),
  ]);
  const bus = await NatsBus.connect({ url, name: 'launcher', logger: Logger.create('launcher', 'warn') });
  await bus.answer(COMMANDS.setRunnerUser, setRunnerUser);
  return { stop: () => bus.close() };
}
