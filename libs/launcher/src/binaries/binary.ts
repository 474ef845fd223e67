import { randomBytes } from 'node:crypto';
import { existsSync, realpathSync } from 'node:fs';
import { chmod, mkdir, rm, stat, symlink } from 'node:fs/promises';
import { basename, delimiter, join } from 'node:path';
import { errorCode, errorText } from '../files';
import { libraryFolders, unpackSystemPackage } from './apt';
import { cacheFolder } from './cache';
import { entriesOf, isExecutable, isOnPath, pathFolders, run } from './run';

const VERSION_TIMEOUT_MS = 20_000;
const ABANDONED_AFTER_MS = 24 * 60 * 60_000;

export interface Binary {
  path: string;
  version: string;
  /** Its whole environment. The launcher's own holds secrets, and settings that would change the server. */
  env: Record<string, string>;
}

export interface Wanted {
  /** For messages: "Postgres 15". */
  title: string;
  program: string;
  /** Where its packages put it, on the system whose root folder is given. */
  folders(root: string): string[];
  accepts(binary: Binary): boolean;
  /** Who must be able to run it, if not this process's user. */
  user?: { uid: number; gid: number };
  aptPackage: string;
  condaPackage?: string;
  /** What to do if it cannot be had. */
  remedy: string;
}

/** Tells the user of slow work, such as a download. */
export type Progress = (line: string) => void;

export class NoBinary extends Error {}

/** Finds a server on this machine, else in the cache, else downloads it there. */
export async function obtainBinary(wanted: Wanted, progress?: Progress): Promise<Binary> {
  const reasons: string[] = [];
  const installed = await firstUsable(wanted, [...pathFolders(), ...wanted.folders('/')], [], reasons);
  if (installed) return installed;

  const sources = sourcesOf(wanted);
  const inCache = (name: string) => {
    const root = join(cacheFolder(), name, 'root');
    return firstUsable(wanted, [...wanted.folders(root), join(root, 'bin')], libraryFolders(root), reasons);
  };
  for (const entry of entriesOf(cacheFolder(), /^(apt|conda)-/)) {
    const cached = await inCache(basename(entry));
    if (cached) return cached;
  }
  for (const { name, tool, unpack } of sources) {
    if (!isOnPath(tool) || existsSync(join(cacheFolder(), name))) continue;
    progress?.(`Downloading ${wanted.title} with ${tool} into ${cacheFolder()}. This happens once.`);
    try {
      await download(name, unpack);
      const downloaded = await inCache(name);
      if (downloaded) return downloaded;
    } catch (error) {
      reasons.push(errorText(error));
    }
  }
  throw new NoBinary(
    [`Holdpoint needs ${wanted.title} and found none. ${wanted.remedy}`, ...reasons].join('\n  '),
  );
}

type Unpack = (root: string, scratch: string) => Promise<unknown>;

function sourcesOf({ aptPackage, condaPackage }: Wanted): { name: string; tool: string; unpack: Unpack }[] {
  const fromApt: Unpack = (root, scratch) => unpackSystemPackage(aptPackage, root, scratch);
  const apt = { name: `apt-${aptPackage}`, tool: 'apt-get', unpack: fromApt };
  if (!condaPackage) return [apt];
  const channel = ['--override-channels', '-c', 'conda-forge'];
  const fromConda: Unpack = (root, scratch) =>
    run('micromamba', ['create', '-qy', '-r', scratch, '-p', root, ...channel, condaPackage]);
  return [apt, { name: `conda-${condaPackage.replace('=', '-')}`, tool: 'micromamba', unpack: fromConda }];
}

/**
 * Unpacks into a folder of its own, then publishes it with a symbolic link. Of two launchers one link wins,
 * nobody sees half a download, and the folder never moves (conda writes its path into the programs).
 */
async function download(name: string, unpack: Unpack): Promise<void> {
  const cache = cacheFolder();
  await removeAbandonedDownloads(cache);
  const folder = join(cache, `download-${randomBytes(6).toString('hex')}`);
  const scratch = join(folder, 'scratch');
  await mkdir(scratch, { recursive: true });
  try {
    await unpack(join(folder, 'root'), scratch);
    await rm(scratch, { recursive: true });
    // Whatever the umask, the user that Postgres runs under must get in.
    await chmod(cache, 0o755);
    await run('chmod', ['-R', 'go+rX,go-w', folder]);
    await symlink(basename(folder), join(cache, name));
  } catch (error) {
    await rm(folder, { recursive: true, force: true });
    if (errorCode(error) !== 'EEXIST') throw error;
  }
}

async function removeAbandonedDownloads(cache: string): Promise<void> {
  for (const folder of entriesOf(cache, /^download-/)) {
    const scratch = await stat(join(folder, 'scratch')).catch(() => undefined);
    if (scratch && Date.now() - scratch.mtimeMs > ABANDONED_AFTER_MS) {
      await rm(folder, { recursive: true, force: true });
    }
  }
}

/** Adds to `reasons` why each program that it met would not do. */
async function firstUsable(
  wanted: Wanted,
  folders: string[],
  libraries: string[],
  reasons: string[],
): Promise<Binary | undefined> {
  const env = { PATH: '/usr/bin:/bin', LC_ALL: 'C', TZ: 'UTC' };
  if (libraries.length > 0) Object.assign(env, { LD_LIBRARY_PATH: libraries.join(delimiter) });
  const paths = folders.map((folder) => join(folder, wanted.program)).filter(isExecutable);
  for (const path of new Set(paths.map((each) => realpathSync(each)))) {
    try {
      const options = { ...wanted.user, env, cwd: '/', timeout: VERSION_TIMEOUT_MS };
      const version = /\d+(\.\d+){0,2}/.exec(await run(path, ['--version'], options))?.[0] ?? 'unknown';
      if (wanted.accepts({ path, version, env })) return { path, version, env };
      reasons.push(`${path} (version ${version}) will not do.`);
    } catch (error) {
      reasons.push(`${path} does not run: ${errorText(error)}`);
    }
  }
  return undefined;
}

export const HOMEBREW_PREFIXES = ['opt/homebrew', 'usr/local', 'home/linuxbrew/.linuxbrew'];
