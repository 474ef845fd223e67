import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFile, rm, statfs } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';

const MOUNT = 'mount -t tmpfs -o "size=$1m,mode=700" holdpoint "$2" && echo mounted && read -r _';
const CHUNK = Buffer.alloc(4 * 2 ** 20);

export interface SmallDisk {
  /** Any process of this user can use it. */
  path: string;
  /** Takes all its room, but for `leaveBytes`. */
  fill(leaveBytes?: number): Promise<void>;
  free(): Promise<void>;
  remove(): void;
}

/**
 * A tmpfs over the folder `under`, in the mount namespace of a process that ends with this one. So nothing can be left
 * mounted. Others reach it through that process's root.
 */
export async function smallDisk(under: string, megabytes: number): Promise<SmallDisk> {
  const asRoot = process.getuid?.() === 0 ? [] : ['--map-root-user'];
  const holder = spawn('unshare', ['--mount', ...asRoot, 'sh', '-c', MOUNT, 'sh', `${megabytes}`, under], {
    detached: true,
  });
  const refusal = await Promise.race([
    once(holder.stdout, 'data').then(() => undefined),
    text(holder.stderr),
  ]);
  if (refusal !== undefined)
    throw new Error(`Cannot mount a tmpfs: ${refusal.trim()}. It needs root, or user namespaces.`);

  const path = `/proc/${holder.pid}/root${under}`;
  const filler = join(path, 'filler');
  return {
    path,
    async fill(leaveBytes = 0) {
      const room = () => statfs(path).then(({ bavail, bsize }) => bavail * bsize - leaveBytes);
      for (let left; (left = await room()) > 0;) {
        await appendFile(filler, CHUNK.subarray(0, left)).catch((error: NodeJS.ErrnoException) => {
          if (error.code !== 'ENOSPC') throw error;
        });
      }
    },
    free: () => rm(filler, { force: true }),
    remove: () => void holder.stdin.end(),
  };
}
