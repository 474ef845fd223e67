import { spawnSync } from 'node:child_process';
import { closeSync, constants, ftruncateSync, openSync, statSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode, errorText, makePrivateFolder, readIfPresent } from './files';
import { poll } from './poll';

/** The flag of BSD's `open` that takes a `flock`. Node passes it on but has no name for it. */
const O_EXLOCK = 0x20;
const HOLDER_TIMEOUT_MS = 500;

export interface DataFolderLock {
  release(): Promise<void>;
}

/** A server keeps the folder until it is stopped, and an operator's command for a while. */
type Holder = 'server' | 'command';

/**
 * Makes the folder and keeps every other Holdpoint out of it. The lock is the kernel's and ends with this
 * process, so it cannot go stale. What the file says only serves those who find it locked.
 */
export async function lockDataFolder(folder: string, holder: Holder = 'server'): Promise<DataFolderLock> {
  const lock = await tryLockDataFolder(folder, holder);
  if (lock) return lock;
  throw new Error(
    `Another Holdpoint (pid ${await holderOf(lockFile(folder))}) is using the data folder ${folder}. ` +
      'Stop it, or choose another folder with --data.',
  );
}

/** Whether the lock, which another process was just found to have, is a server's. */
export const isHeldByServer = (folder: string) => /^\d+\n$/.test(readIfPresent(lockFile(folder)) ?? '');

export const serverStartedAtMs = (folder: string) =>
  isHeldByServer(folder) ? statSync(lockFile(folder), { throwIfNoEntry: false })?.mtimeMs : undefined;

export const lockFile = (folder: string) => join(folder, 'lock');

/** Resolves to nothing if another process has the lock. */
export async function tryLockDataFolder(folder: string, holder: Holder): Promise<DataFolderLock | undefined> {
  // Whatever runs a private server comes here first.
  if (process.platform === 'win32') {
    throw new Error(
      "Holdpoint's server does not run on Windows itself. Use WSL: run `wsl --install`, and install and start " +
        'Holdpoint in there. Programs on Windows reach it at localhost.',
    );
  }
  await makePrivateFolder(folder);
  let descriptor: number | undefined;
  try {
    descriptor = openLocked(lockFile(folder));
  } catch (error) {
    throw new Error(`Cannot lock the data folder ${folder}: ${errorText(error)}`, { cause: error });
  }
  if (descriptor === undefined) return undefined;
  ftruncateSync(descriptor);
  writeSync(descriptor, holder === 'server' ? `${process.pid}\n` : `${process.pid} ${holder}\n`);
  return {
    // The file stays: were it removed, two processes could each lock a different file of this name.
    release() {
      if (descriptor !== undefined) {
        ftruncateSync(descriptor);
        closeSync(descriptor);
      }
      descriptor = undefined;
      return Promise.resolve();
    },
  };
}

/** The locked file's descriptor, or nothing if another process holds the lock. */
function openLocked(path: string): number | undefined {
  const flags = constants.O_RDWR | constants.O_CREAT | constants.O_NOFOLLOW;
  if (process.platform !== 'linux') {
    try {
      return openSync(path, flags | O_EXLOCK | constants.O_NONBLOCK, 0o600);
    } catch (error) {
      if (errorCode(error) === 'EAGAIN') return undefined;
      throw error;
    }
  }
  // Node has no flock. The lock belongs to the open file, so it stays ours after the program has exited.
  const descriptor = openSync(path, flags, 0o600);
  const { status, error, stderr } = spawnSync('flock', ['-n', '3'], {
    stdio: ['ignore', 'ignore', 'pipe', descriptor],
    env: { PATH: `/usr/bin:/bin:${process.env.PATH ?? ''}` },
    encoding: 'utf8',
  });
  if (status === 0) return descriptor;
  closeSync(descriptor);
  if (error) throw new Error('the flock program did not run. Install util-linux.', { cause: error });
  if (status !== 1 || stderr) throw new Error(stderr.trim() || 'flock was interrupted.');
  return undefined;
}

/** A holder writes its pid just after it takes the lock; until then the file is empty or names a dead one. */
async function holderOf(path: string): Promise<number | 'unknown'> {
  const written = () => Number.parseInt(readIfPresent(path) ?? '');
  await poll(() => written() > 0 && exists(written()), HOLDER_TIMEOUT_MS);
  return written() || 'unknown';
}

function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}
