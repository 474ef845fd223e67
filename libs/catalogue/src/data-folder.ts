// Where a server and its clients meet. The hook loads this for every tool call, so it imports only Node.
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

export const DEFAULT_PORT = 7420;

export const defaultDataFolder = (): string =>
  process.getuid?.() === 0 ? '/var/lib/holdpoint' : join(homedir(), '.holdpoint');

export const dataFolder = (named?: string) =>
  resolve(named || process.env.HOLDPOINT_DATA || defaultDataFolder());

export const credentialsFile = (folder: string) => join(folder, 'credentials.json');
