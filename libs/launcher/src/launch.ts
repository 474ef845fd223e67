import { NoBinary } from './binaries/binary';
import { diskSpace, isDiskFull } from './disk';
import {
  chooseEngine,
  type EngineOptions,
  folderEngine,
  mayFallBack,
  refuseBeside,
  startEngine,
} from './engine';
import { givenServer } from './given';
import { savedNatsUrl, startNats, type PrivateNats } from './nats/start';
import { savedPgliteUrl } from './pglite/start';
import { savedPostgresUrl } from './postgres/start';
import type { PrivateServer } from './private-server';
import { type Reports, Supervisor, watchDisk } from './supervisor';

export interface Servers {
  databaseUrl: string;
  /** Undefined where there is no broker: the services must then share a bus in one process. */
  natsUrl: string | undefined;
  postgres: { description: string; isEmbedded: boolean };
  /** Only a private broker has `setRunnerUser`. For another, give its operator `runnerUserConfig`. */
  nats: { description: string; setRunnerUser?: PrivateNats['setRunnerUser'] };
  /** Of the disk that the private servers use. Absent if there are none. */
  isDiskFull?: () => boolean;
  diskSpace?: () => ReturnType<typeof diskSpace>;
  /** Stops the private servers. */
  stop(): Promise<void>;
}

type Broker = PrivateServer & Partial<Pick<PrivateNats, 'setRunnerUser'>>;
type LaunchOptions = EngineOptions & Reports;

/** Uses the servers that `env` names and keeps private ones running for the rest. A failure leaves none running. */
export async function launchServers(options: LaunchOptions): Promise<Servers> {
  refuseBeside(options, 'DATABASE_URL', 'NATS_URL');
  const givenPostgres = givenServer(options.env, 'DATABASE_URL', 'Postgres');
  const givenNats = givenServer(options.env, 'NATS_URL', 'NATS');
  const engine = givenPostgres ? undefined : await chooseEngine(options);
  const isEmbedded = engine === 'pglite';
  const starting: [Promise<PrivateServer>, Promise<Broker | undefined>] = [
    engine
      ? Supervisor.start((each) => startEngine(engine, each), options).then(lasting)
      : Promise.resolve(givenPostgres!),
    givenNats || isEmbedded ? Promise.resolve(givenNats) : startNatsIfAny(options),
  ];
  let stopWatching: (() => void) | undefined;
  const stop = async () => {
    stopWatching?.();
    await Promise.allSettled(starting.map(async (server) => (await server)?.stop()));
  };
  try {
    const [postgres, nats] = await Promise.all(starting);
    const usesDisk = !givenPostgres || nats?.setRunnerUser !== undefined;
    if (usesDisk) stopWatching = watchDisk(options);
    return {
      databaseUrl: postgres.url,
      natsUrl: nats?.url,
      postgres: { description: postgres.description, isEmbedded },
      nats: {
        description: nats?.description ?? 'Embedded bus, in this process',
        setRunnerUser: nats?.setRunnerUser,
      },
      isDiskFull: usesDisk ? () => isDiskFull(options.folder) : undefined,
      diskSpace: usesDisk ? () => diskSpace(options.folder) : undefined,
      stop,
    };
  } catch (error) {
    await stop();
    throw error;
  }
}

const lasting = (supervisor: Pick<Supervisor, 'server' | 'stop'>): PrivateServer => ({
  url: supervisor.server.url,
  description: supervisor.server.description,
  stop: () => supervisor.stop(),
});

async function startNatsIfAny(options: LaunchOptions): Promise<Broker | undefined> {
  try {
    const supervisor = await Supervisor.start(startNats, options);
    return { ...lasting(supervisor), setRunnerUser: (change) => supervisor.server.setRunnerUser(change) };
  } catch (error) {
    // Runners and replicas may depend on a broker that the folder has had.
    if (!(error instanceof NoBinary) || savedNatsUrl(options.folder) || !mayFallBack(options)) throw error;
    options.progress?.(`${error.message}\nUsing the embedded bus instead.`);
    return undefined;
  }
}

/** Where the folder's private servers last listened, whether or not they run now. */
export function savedServers(folder: string): { databaseUrl?: string; natsUrl?: string } {
  const databaseUrl = folderEngine(folder) === 'pglite' ? savedPgliteUrl(folder) : savedPostgresUrl(folder);
  return { databaseUrl, natsUrl: savedNatsUrl(folder) };
}
