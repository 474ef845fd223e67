import { accessSync, constants, lstatSync, mkdirSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { isAbsolute, join } from 'node:path';

/** Root's is outside its home, because Postgres runs under another user, who must reach it. */
function preferredFolder(): string {
  if (process.getuid?.() === 0) return '/var/cache/holdpoint';
  const base = process.env.XDG_CACHE_HOME;
  return join(base && isAbsolute(base) ? base : join(homedir(), '.cache'), 'holdpoint');
}

const fallbackFolder = () => join(tmpdir(), `holdpoint-cache-${process.getuid?.()}`);

/** Where downloaded servers are kept. We run what is in it, so nobody else may be able to write there. */
export function cacheFolder(): string {
  for (const choose of [preferredFolder, fallbackFolder]) {
    try {
      const folder = choose();
      mkdirSync(folder, { recursive: true, mode: 0o755 });
      accessSync(folder, constants.W_OK);
      const { uid, mode } = lstatSync(folder);
      if (uid === process.getuid?.() && (mode & 0o022) === 0) return folder;
    } catch {
      // A user with no home, or a read-only one: try the next.
    }
  }
  throw new Error(`There is no folder for downloads: ${fallbackFolder()} is not this user's alone to write.`);
}
