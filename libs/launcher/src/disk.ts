// A full disk cannot hold the log line that would tell of it, so the disk itself is asked.
import { statfsSync } from 'node:fs';

const MEGABYTE = 2 ** 20;
const FULL_BELOW_BYTES = MEGABYTE;
/** Postgres takes 16 MB at a time, and gives back what it got of them when it fails. */
const SUSPECT_BELOW_BYTES = 32 * MEGABYTE;

/** In bytes. Undefined where the file system does not say. */
export function diskSpace(folder: string): { size: number; free: number } | undefined {
  try {
    const { blocks, bavail, bfree, bsize, files, ffree } = statfsSync(folder);
    if (files > 0 && ffree === 0) return { size: blocks * bsize, free: 0 };
    if (blocks === 0) return undefined;
    return { size: blocks * bsize, free: (process.getuid?.() === 0 ? bfree : bavail) * bsize };
  } catch {
    return undefined;
  }
}

const roomIn = (folder: string) => diskSpace(folder)?.free ?? Infinity;

export const isDiskFull = (folder: string) => roomIn(folder) < FULL_BELOW_BYTES;

export const fullDisk = (folder: string) => `The disk that holds ${folder} is full. Free some space on it.`;

/** The text of a failure, and the disk if that is its likely cause. */
export function blamingDisk(folder: string, failure: string): string {
  const isCause = /ENOSPC|EDQUOT|no space left/i.test(failure) || roomIn(folder) < SUSPECT_BELOW_BYTES;
  return isCause ? `${failure}\n${fullDisk(folder)}` : failure;
}
