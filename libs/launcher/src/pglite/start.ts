import { existsSync, lstatSync, statSync, writeFileSync } from 'node:fs';
import { mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { Child } from '../child/child';
import { LogFile } from '../child/log-file';
import { endOrphan, markerOf } from '../child/orphan';
import { answerAt, POSTGRES_GREETING, processorTimeOf } from '../child/probe';
import { makePrivateFolder, readIfPresent, writePrivateFile } from '../files';
import type { ChildServer, ServerOptions } from '../private-server';

const START_TIMEOUT_MS = 10 * 60_000;
/** What a client adds to the folder that its URL names. */
export const SOCKET_NAME = '.s.PGSQL.5432';
/** macOS's limit. Linux allows four bytes more, and both cut a longer path short in silence. */
const LONGEST_SOCKET_PATH = 103;

// Node runs the built file, also when this one was loaded from source.
const MAIN = join(__dirname.replace(/(\/dist)?(\/libs\/launcher\/src\/pglite)$/, '/dist$2'), 'main.js');

function filesIn(folder: string) {
  const home = resolve(folder, 'pglite');
  const at = (name: string) => join(home, name);
  return { home, data: at('data'), log: at('pglite.log'), pid: at('pglite.pid'), address: at('address') };
}

const urlOf = (socketFolder: string) =>
  `postgres://postgres@embedded:5432/postgres?sslmode=disable&host=${encodeURIComponent(socketFolder)}`;

export const hasPglite = (folder: string) => existsSync(filesIn(folder).data);

export function savedPgliteUrl(folder: string): string | undefined {
  const { home, address } = filesIn(folder);
  const socketFolder = readIfPresent(address);
  if (!socketFolder) return undefined;
  // Once it has gone from a shared place, another user can make a folder of that name.
  const found = lstatSync(socketFolder, { throwIfNoEntry: false });
  return found?.isDirectory() && found.uid === statSync(home).uid ? urlOf(socketFolder) : undefined;
}

/** Runs PGlite as a child, with its files under `folder`/pglite. */
export async function startPglite({ folder, progress, url }: ServerOptions): Promise<ChildServer> {
  const files = filesIn(folder);
  await makePrivateFolder(files.home);
  const { uid } = statSync(files.home);
  if (uid !== process.getuid?.()) {
    throw new Error(
      `The embedded database in ${files.home} belongs to the user ${uid}. Run this as that user.`,
    );
  }
  // PGlite would make a new database over what is left.
  if (existsSync(files.data) && !existsSync(join(files.data, 'PG_VERSION'))) {
    throw new Error(`${files.data} is damaged: it has no PG_VERSION. Restore a backup into a new folder.`);
  }
  const marker = markerOf(files.home);
  await endOrphan(files.pid, marker);
  if (!existsSync(files.data)) progress?.('Creating the embedded database.');

  const socketFolder = url ? await reuseSocketFolder(url) : await makeSocketFolder(files.home);
  const socket = join(socketFolder, SOCKET_NAME);
  await writePrivateFile(files.address, socketFolder);
  const child = new Child({
    name: 'The embedded database',
    binary: { path: process.execPath, env: {} },
    args: [MAIN, files.data, socket, marker],
    log: LogFile.rotated(files.log),
  });
  try {
    writeFileSync(files.pid, `${child.pid}\n`, { mode: 0o600 });
  } catch (error) {
    // Only that file keeps a second one off the same data.
    await child.kill();
    throw error;
  }
  const answers = async (signal?: AbortSignal) =>
    (await answerAt({ path: socket }, POSTGRES_GREETING, signal)) !== '';
  await child.started(answers, START_TIMEOUT_MS);
  return {
    url: urlOf(socketFolder),
    description: 'Embedded database (PGlite)',
    child,
    // It has one thread, so it is silent for as long as a statement takes.
    async isWorking(signal) {
      const before = processorTimeOf(child.pid);
      return (await answers(signal)) || processorTimeOf(child.pid) !== before;
    },
    stop: () => child.stop(),
  };
}

/** A killed server leaves its socket behind, and a stopped one takes the folder with it. */
async function reuseSocketFolder(url: string): Promise<string> {
  const folder = new URL(url).searchParams.get('host')!;
  const found = lstatSync(folder, { throwIfNoEntry: false });
  if (found?.isDirectory() && found.uid === process.getuid?.())
    await rm(join(folder, SOCKET_NAME), { force: true });
  else await mkdir(folder, { mode: 0o700 });
  return folder;
}

/** PGlite has no authentication: that only its owner can enter this folder is all that guards it. */
async function makeSocketFolder(home: string): Promise<string> {
  const fits = (folder: string) => Buffer.byteLength(join(folder, SOCKET_NAME)) <= LONGEST_SOCKET_PATH;
  const own = join(home, 'socket');
  if (!fits(own))
    return mkdtemp(join(fits(join(tmpdir(), 'holdpoint-XXXXXX')) ? tmpdir() : '/tmp', 'holdpoint-'));
  await rm(own, { recursive: true, force: true });
  await mkdir(own, { mode: 0o700 });
  return own;
}
