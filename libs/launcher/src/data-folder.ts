import { homedir } from 'node:os';
import { join } from 'node:path';

/** Where Holdpoint keeps its data unless told otherwise. */
export function defaultDataFolder(): string {
  return process.getuid?.() === 0 ? '/var/lib/holdpoint' : join(homedir(), '.holdpoint');
}
