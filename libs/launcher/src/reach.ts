import { existsSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import {
  chooseEngine,
  type Engine,
  type EngineOptions,
  folderEngine,
  refuseBeside,
  startEngine,
} from './engine';
import { givenServer } from './given';
import { savedServers } from './launch';
import { type DataFolderLock, isHeldByServer, lockDataFolder, lockFile, tryLockDataFolder } from './lock';
import { SOCKET_NAME } from './pglite/start';

const WAIT_FOR_FOLDER_MS = 60_000;
const RETRY_MS = 200;

export interface ReachedDatabase {
  url: string;
  /** `external` is the one that DATABASE_URL names. */
  engine: Engine | 'external';
  /** Whether `holdpoint up` is running on the folder. Services that `serve` runs are not seen. */
  isServing: boolean;
  /** Stops what was started for the caller, and unlocks the folder. */
  stop(): Promise<void>;
}

export class NoDatabase extends Error {}

const leaveRunning = () => Promise.resolve();

/**
 * For an operator's command: the database that DATABASE_URL names, or else the folder's, which is started for the
 * while if `holdpoint up` is not running. Throws `NoDatabase` if the folder has none, unless `create` is set.
 */
export async function reachDatabase(options: EngineOptions & { create?: boolean }): Promise<ReachedDatabase> {
  const { folder, env, create } = options;
  refuseBeside(options, 'DATABASE_URL');
  const given = givenServer(env, 'DATABASE_URL', 'Postgres');
  if (given)
    return { url: given.url, engine: 'external', isServing: await isServed(folder), stop: leaveRunning };
  if (!create && !folderEngine(folder)) {
    throw new NoDatabase(`${folder} has no database. Name the data folder with --data, or set DATABASE_URL.`);
  }

  // Another command may have the folder, or a server that is only just starting or stopping.
  for (const deadline = performance.now() + WAIT_FOR_FOLDER_MS; performance.now() < deadline;) {
    const lock = await tryLockDataFolder(folder, 'command');
    if (lock) return startUnder(lock, options);
    const url = isHeldByServer(folder) && savedServers(folder).databaseUrl;
    if (url && (await isListening(url)))
      return { url, engine: await chooseEngine(options), isServing: true, stop: leaveRunning };
    await delay(RETRY_MS);
  }
  return startUnder(await lockDataFolder(folder, 'command'), options);
}

async function startUnder(lock: DataFolderLock, options: EngineOptions): Promise<ReachedDatabase> {
  try {
    const engine = await chooseEngine(options);
    const server = await startEngine(engine, options);
    return {
      url: server.url,
      engine,
      isServing: false,
      stop: () => server.stop().finally(() => lock.release()),
    };
  } catch (error) {
    await lock.release();
    throw error;
  }
}

async function isServed(folder: string): Promise<boolean> {
  if (!existsSync(lockFile(folder))) return false;
  const lock = await tryLockDataFolder(folder, 'command');
  await lock?.release();
  return !lock && isHeldByServer(folder);
}

function isListening(url: string): Promise<boolean> {
  const { hostname, port, searchParams } = new URL(url);
  const socketFolder = searchParams.get('host');
  const socket = socketFolder ? connect(join(socketFolder, SOCKET_NAME)) : connect(Number(port), hostname);
  return new Promise<boolean>((resolve) =>
    socket.on('connect', () => resolve(true)).on('error', () => resolve(false)),
  ).finally(() => socket.destroy());
}
