import { existsSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { Binary } from '../binaries/binary';
import { run } from '../binaries/run';
import type { Child } from '../child/child';
import { endOrphan, markerOf } from '../child/orphan';
import { answerAt, POSTGRES_GREETING } from '../child/probe';
import { makePrivateFolder, readIfPresent } from '../files';
import { LOOPBACK, savedAccess, SERVICE_USER, startOnFreePort } from '../private-server';
import type { Access, ChildServer, ServerOptions } from '../private-server';
import { initdbOf, postgresBinary } from './binary';
import { createCluster, inspectCluster, spawnOn, type Cluster } from './cluster';

/** Recovery after a crash replays the write-ahead log, which can take minutes. */
const START_TIMEOUT_MS = 10 * 60_000;
const OLD_BACKENDS_TIMEOUT_MS = 30_000;
const OLD_BACKENDS_RETRY_MS = 100;

const SETTINGS = {
  listen_addresses: LOOPBACK,
  unix_socket_directories: '',
  max_connections: 200,
  fsync: 'on',
  synchronous_commit: 'on',
  full_page_writes: 'on',
  jit: 'off',
  // An ERROR line can quote a parameter, and its client is told anyway. LOG ranks above ERROR here.
  log_min_messages: 'log',
  log_min_error_statement: 'panic',
  log_error_verbosity: 'terse',
  log_statement: 'none',
  log_parameter_max_length: 0,
  log_checkpoints: 'off',
};

const homeIn = (folder: string) => resolve(folder, 'postgres');
const pidFileOf = (cluster: Cluster) => join(cluster.data, 'postmaster.pid');
const urlOf = ({ port, password }: Access) =>
  `postgres://${SERVICE_USER}:${password}@${LOOPBACK}:${port}/postgres`;

export const hasPostgres = (folder: string) => existsSync(join(homeIn(folder), 'data'));

/** Throws `NoBinary` if `startPostgres` would. */
export const findPostgres = ({ folder, progress }: ServerOptions) =>
  postgresBinary(inspectCluster(homeIn(folder)), progress);

export function savedPostgresUrl(folder: string): string | undefined {
  const access = savedAccess(homeIn(folder));
  return access && urlOf(access);
}

/** Runs a private Postgres as a child, with its files under `folder`/postgres. */
export async function startPostgres({ folder, progress, url }: ServerOptions): Promise<ChildServer> {
  const home = homeIn(folder);
  await makePrivateFolder(home);
  const cluster = inspectCluster(home);
  if (cluster.major && !savedAccess(home)) {
    throw new Error(
      `${home}/access.json, with the database's password, is missing. Restore it from a backup.`,
    );
  }
  const binary = await postgresBinary(cluster, progress);
  await endOrphan(pidFileOf(cluster), markerOf(home));
  if (cluster.user && cluster.major && statSync(cluster.data).uid === 0) {
    // Root copied or restored the folder, and so came to own it.
    await run('chown', ['-RhP', `${cluster.user.uid}:${cluster.user.gid}`, cluster.data]);
  }

  return startOnFreePort(home, url, async (access) => {
    if (!existsSync(cluster.data)) {
      progress?.('Creating the database.');
      await createCluster(cluster, initdbOf(binary), access.password);
    }
    const child = await startAfterOldBackends(() => startPostmaster(cluster, binary, access.port));
    return {
      url: urlOf(access),
      description: `Postgres ${binary.version}, private, on ${LOOPBACK}:${access.port}`,
      child,
      isWorking: async (signal) =>
        (await answerAt({ host: LOOPBACK, port: access.port }, POSTGRES_GREETING, signal)) !== '',
      stop: () => child.stop(),
    };
  });
}

/** The backends of a killed Postgres take a moment to notice, and a new one refuses to start beside them. */
async function startAfterOldBackends(start: () => Promise<Child>): Promise<Child> {
  const deadline = performance.now() + OLD_BACKENDS_TIMEOUT_MS;
  for (;;) {
    try {
      return await start();
    } catch (error) {
      if (performance.now() > deadline || !String(error).includes('pre-existing shared memory')) throw error;
      await delay(OLD_BACKENDS_RETRY_MS);
    }
  }
}

async function startPostmaster(cluster: Cluster, binary: Binary, port: number): Promise<Child> {
  const settings = Object.entries({ ...SETTINGS, port, cluster_name: markerOf(cluster.home) });
  const child = spawnOn(cluster.data, cluster, {
    name: 'Postgres',
    binary,
    args: (data) => ['-D', data, ...settings.flatMap(([name, value]) => ['-c', `${name}=${value}`])],
  });
  // The pid file's eighth line is the server's state; pg_ctl waits on the same.
  const isReady = () => {
    const lines = readIfPresent(pidFileOf(cluster))?.split('\n') ?? [];
    return Number(lines[0]) === child.pid && lines[7]?.trim() === 'ready';
  };
  await child.started(isReady, START_TIMEOUT_MS);
  return child;
}
