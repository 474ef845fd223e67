import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** A platform's own description of its API, from the folder that HOLDPOINT_SPECS names. Undefined if that is unset. */
export function readSpec<T>(file: string): T | undefined {
  const folder = process.env.HOLDPOINT_SPECS;
  return folder ? (JSON.parse(readFileSync(join(folder, file), 'utf8')) as T) : undefined;
}
