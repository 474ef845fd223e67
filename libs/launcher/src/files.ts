import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { mkdir, open, readdir, rename, rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';

export const errorCode = (error: unknown) => (error as NodeJS.ErrnoException | undefined)?.code;
export const errorText = (error: unknown) => (error as Error | undefined)?.message ?? String(error);

/** Writes a file that only its owner can read. A crash leaves the old text or the new, never a part. */
export async function writePrivateFile(path: string, text: string): Promise<void> {
  const draft = `${path}.${randomBytes(6).toString('hex')}.tmp`;
  const file = await open(draft, 'wx', 0o600);
  try {
    await file.writeFile(text);
    await file.sync();
    await renameDurably(draft, path);
  } finally {
    await file.close();
    await rm(draft, { force: true });
  }
}

/** A rename survives a power cut only once the folder that holds the new name is synced. */
export async function renameDurably(from: string, to: string): Promise<void> {
  await rename(from, to);
  await syncPath(dirname(to));
}

export async function syncPath(path: string): Promise<void> {
  const file = await open(path, 'r');
  await file.sync().finally(() => file.close());
}

/** Syncs a folder and everything in it. */
export async function syncTree(folder: string): Promise<void> {
  for (const name of [...(await readdir(folder, { recursive: true })), '.'])
    await syncPath(join(folder, name));
}

/** A folder that exists keeps the permissions that its owner gave it. */
export async function makePrivateFolder(path: string): Promise<void> {
  try {
    const first = await mkdir(resolve(path), { recursive: true, mode: 0o700 });
    // A power cut that took a new folder's name would take all that is in it.
    for (let made = resolve(path); first && made.length >= first.length; made = dirname(made))
      await syncPath(dirname(made));
  } catch (error) {
    throw new Error(`Cannot make the folder ${path} (${errorCode(error)}). Choose another with --data.`, {
      cause: error,
    });
  }
}

export function readIfPresent(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    throw error;
  }
}
