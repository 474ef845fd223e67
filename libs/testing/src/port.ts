import { randomInt } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { freePort as probe } from '@holdpoint/launcher';
import { eventually } from './eventually';
import { portClaim } from './servers-run';

/** Below the ports that the system gives to connections, and to servers that ask for any. */
const PORTS = [20_000, 32_000] as const;

/**
 * A loopback port that nothing else in this run is given. A server binds its port seconds after it is chosen, and
 * meanwhile another test's server could take it and answer in its place. Rejects if `wanted` is given and taken.
 */
export function freePort(wanted?: number): Promise<number> {
  if (wanted !== undefined) return probe(wanted);
  return eventually(async () => {
    const port = randomInt(...PORTS);
    await writeFile(portClaim(port), '', { flag: 'wx' });
    return probe(port);
  });
}
