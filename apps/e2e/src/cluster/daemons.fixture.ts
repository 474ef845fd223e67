import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** Where a server's program is. Debian puts it in /usr/sbin, which is not on a user's PATH. */
export function daemonPath(name: string, debianPackage = name): string {
  const path = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin']
    .map((folder) => join(folder, name))
    .find(existsSync);
  if (!path)
    throw new Error(`This test needs ${name} (apt-get install ${debianPackage}, or brew install ${name}).`);
  return path;
}
