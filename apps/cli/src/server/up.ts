import { faint, line } from '@holdpoint/console';
import { launchServers, lockDataFolder, type Servers } from '@holdpoint/launcher';
import { startTelemetry } from '@holdpoint/service/telemetry';
import { CliError, type Output } from '../frame';
import { checkedAddress } from './address';
import { showBanner } from './banner';
import {
  dataFolder,
  ensureDefaultWorkspace,
  pointCredentialsAt,
  withDigestKey,
  withFallbacks,
} from './data-folder';
import { DEFAULT_PORT, type ServerOptions } from './options';
import { cannotStart, SERVICES, start } from './services';

interface Stoppable {
  stop(): Promise<void>;
}

/** Runs everything in this process until a signal comes or a private server dies. */
export async function up(options: ServerOptions, output: Output): Promise<void> {
  const running: Stoppable[] = [startTelemetry({ serviceName: 'holdpoint', env: process.env })];
  const { untilSignalled } = await import('@holdpoint/service');
  let onExit!: (error: Error) => void;
  const ended = Promise.race([untilSignalled(), new Promise<Error>((resolve) => (onExit = resolve))]);
  try {
    await startAll(options, output, running, onExit).catch((error: unknown) => {
      throw cannotStart(error);
    });
    const reason = await ended;
    if (reason instanceof Error) throw new CliError('unavailable', reason.message);
    output.aside({ stopping: reason }, [line(faint('Stopping…'))]);
  } finally {
    for (const part of running.reverse()) await part.stop();
  }
}

async function startAll(
  options: ServerOptions,
  output: Output,
  running: Stoppable[],
  onExit: (error: Error) => void,
) {
  const folder = dataFolder(options.data);
  const lock = await lockDataFolder(folder);
  running.push({ stop: () => lock.release() });
  const { url, ...listen } = await checkedAddress(options.host, options.port ?? DEFAULT_PORT);

  const progress = (text: string) => output.aside({ progress: text }, [line(faint(text))]);
  const servers = await launchServers({ folder, env: process.env, progress, onExit });
  running.push(servers);
  await Promise.all(Object.values(SERVICES).map((load) => load()));

  const given = withFallbacks(process.env, { DATABASE_URL: servers.databaseUrl, NATS_URL: servers.natsUrl });
  const env = await withDigestKey(given, folder);
  await ensureDefaultWorkspace(servers.databaseUrl, folder, url);
  const hasCredentials = await pointCredentialsAt(folder, url);

  // Each starts after the ones that it asks, and so stops before them.
  if (servers.nats.setRunnerUser)
    running.push(await manageRunnerUsers(servers.natsUrl, servers.nats.setRunnerUser));
  running.push(await start('redaction-service', env));
  running.push(await start('review-service', env));
  running.push(await start('gate-service', env, listen));
  running.push(await start('timeout-service', env));
  showBanner(output, {
    url,
    folder,
    hasCredentials,
    postgres: servers.postgres.description,
    nats: servers.nats.description,
  });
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
