import { closeSync, existsSync, openSync, statSync } from 'node:fs';
import { chown, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Binary } from '../binaries/binary';
import { entriesOf } from '../binaries/run';
import { Child } from '../child/child';
import { LogFile } from '../child/log-file';
import { readIfPresent, renameDurably } from '../files';
import { SERVICE_USER } from '../private-server';

const NOBODY = { uid: 65534, gid: 65534 };

export interface Cluster {
  home: string;
  data: string;
  /** The major version that made it. Absent until it has been made. */
  major?: number;
  /** Who runs it when the launcher is root, which Postgres refuses to be. */
  user?: { uid: number; gid: number };
}

export function inspectCluster(home: string): Cluster {
  const data = join(home, 'data');
  const owner = statSync(data, { throwIfNoEntry: false });
  const major = Number.parseInt(readIfPresent(join(data, 'PG_VERSION')) ?? '') || undefined;
  if (owner && !major) throw new Error(`${data} is damaged: it has no PG_VERSION. Restore it from a backup.`);
  if (process.getuid?.() !== 0) return { home, data, major };
  return { home, data, major, user: owner?.uid ? { uid: owner.uid, gid: owner.gid } : NOBODY };
}

/**
 * Starts one of Postgres's programs on `folder`. Its user may be unable to walk there (root's home, any
 * folder of mode 0700), so it is handed the folder already open, and no permission has to be loosened.
 */
export function spawnOn(
  folder: string,
  { home, user }: Cluster,
  program: { name: string; binary: Binary; args: (folder: string) => string[] },
): Child {
  const options = { ...program, user, log: LogFile.rotated(join(home, 'postgres.log')) };
  if (!user || !existsSync('/proc/self/fd')) return new Child({ ...options, args: program.args(folder) });
  const descriptor = openSync(folder, 'r');
  try {
    return new Child({ ...options, descriptor, args: program.args('/proc/self/fd/3') });
  } finally {
    closeSync(descriptor);
  }
}

/** Makes the cluster aside and renames it into place, so that an interrupted initdb leaves no half of one. */
export async function createCluster(cluster: Cluster, initdb: Binary, password: string): Promise<void> {
  const draft = await mkdtemp(join(cluster.home, 'initdb-'));
  const passwordFile = join(draft, 'password');
  await writeFile(passwordFile, password, { mode: 0o600 });
  if (cluster.user) {
    for (const path of [passwordFile, draft]) await chown(path, cluster.user.uid, cluster.user.gid);
  }
  await spawnOn(draft, cluster, {
    name: 'initdb',
    binary: initdb,
    args: (folder) => [
      `--pgdata=${folder}/data`,
      `--pwfile=${folder}/password`,
      `--username=${SERVICE_USER}`,
      '--auth=scram-sha-256',
      '--encoding=UTF8',
      '--locale=C',
      '--data-checksums',
    ],
  }).succeeded();
  await renameDurably(join(draft, 'data'), cluster.data);
  // Last, so that the initdb of a killed launcher has had time to go.
  for (const each of entriesOf(cluster.home, /^initdb-/)) {
    await rm(each, { recursive: true, force: true, maxRetries: 5 });
  }
}
