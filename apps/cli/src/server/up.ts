import { faint, good, line, warning } from '@holdpoint/console';
import { blamingDisk, launchServers, lockDataFolder, type Servers } from '@holdpoint/launcher';
import type { StartOptions } from '@holdpoint/service';
import { startTelemetry } from '@holdpoint/service/telemetry';
import { CliError, type Output } from '../frame';
import { checkedAddress } from './address';
import { showBanner } from './banner';
import {
  dataFolder,
  ensureDefaultWorkspace,
  KEY_FILES,
  pointCredentialsAt,
  withKey,
  withFallbacks,
} from './data-folder';
import { boundHeapGrowth } from './heap';
import { runNotifiers } from './notifiers';
import { DEFAULT_PORT, type ServerOptions } from './options';
import { cannotStart, checkSettings, start } from './services';

// Each starts after the ones that it asks, and so stops before them.
const ALWAYS_ON = [
  'redaction-service',
  'review-service',
  'audit-service',
  'notifier-webhook',
  'gate-service',
  'timeout-service',
] as const;

interface Stoppable {
  stop(): Promise<void>;
}

/** Runs everything in this process until a signal comes. */
export async function up(options: ServerOptions, output: Output): Promise<void> {
  boundHeapGrowth();
  const running: Stoppable[] = [startTelemetry({ serviceName: 'holdpoint', env: process.env })];
  const { untilSignalled } = await import('@holdpoint/service');
  const signalled = untilSignalled();
  try {
    await startAll(options, output, running).catch((error: Error) => {
      throw cannotStart(
        error instanceof CliError ? error : new Error(blamingDisk(dataFolder(options.data), error.message)),
      );
    });
    output.aside({ stopping: await signalled }, [line(faint('Stopping…'))]);
  } finally {
    for (const part of running.reverse()) {
      await part.stop().catch((error: Error) => warn(output, error.message));
    }
  }
}

async function startAll(options: ServerOptions, output: Output, running: Stoppable[]) {
  const folder = dataFolder(options.data);
  const lock = await lockDataFolder(folder);
  running.push({ stop: () => lock.release() });
  const { url, ...listen } = await checkedAddress(options.host, options.port ?? DEFAULT_PORT);

  const progress = (text: string) =>
    output.aside(
      { progress: text },
      text.split('\n').map((row) => line(faint(row))),
    );
  const servers = await launchServers({
    folder,
    env: process.env,
    embedded: options.embedded,
    progress,
    onTrouble: (text) => warn(output, text),
    onMended: (text) => output.aside({ mended: text }, [line(good(text))]),
  });
  running.push(servers);

  let env = withFallbacks(process.env, { DATABASE_URL: servers.databaseUrl, NATS_URL: servers.natsUrl });
  for (const key of Object.keys(KEY_FILES) as (keyof typeof KEY_FILES)[])
    env = await withKey(env, folder, key);
  await checkSettings(ALWAYS_ON, env);
  await ensureDefaultWorkspace(servers.databaseUrl, folder, url);
  const adminToken = await pointCredentialsAt(folder, url);

  if (servers.natsUrl && servers.nats.setRunnerUser)
    running.push(await manageRunnerUsers(servers.natsUrl, servers.nats.setRunnerUser));
  const connectBus = servers.natsUrl ? undefined : await embeddedBus(servers.databaseUrl, running);
  for (const name of ALWAYS_ON)
    running.push(
      await start(name, {
        env,
        connectBus,
        isDiskFull: servers.isDiskFull,
        listen: name === 'gate-service' ? listen : undefined,
      }),
    );
  running.push(await runNotifiers({ env, connectBus }, folder, (text) => warn(output, text)));
  await showBanner(output, {
    url,
    folder,
    adminToken,
    servers,
  });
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

function warn(output: Output, text: string): void {
  output.aside(
    { warning: text },
    text.split('\n').map((row) => line(warning(row))),
  );
}
