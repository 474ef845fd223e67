// A user of its own keeps nothing from an agent who can rewrite what that user runs.
import { lstatSync, readdirSync, realpathSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { CliError } from '@holdpoint/contracts/cli-error';
import type { Plan } from './manager';

/** The unit hides these from the service. */
const HOMES = /^\/(home|root|run\/user|tmp|var\/tmp)\//;

export function checkOutOfReach({ node, program }: Plan): void {
  const fault = faultAt(node) ?? faultAt(dirname(dirname(program)));
  if (!fault) return;
  throw new CliError(
    'configuration',
    `With --system, Node and Holdpoint must be root's alone to change, and anyone's to read. ${fault}.\n` +
      "Install Node from the system's packages. Then run `npm pack` in a checkout, `sudo npm install -g ./holdpoint-*.tgz`, and this again.",
  );
}

function faultAt(path: string, seen = new Set<string>()): string | undefined {
  if (HOMES.test(path)) return `${path} is in a home or temporary folder`;
  for (let above = path; above !== sep;) {
    const fault = faultOf((above = dirname(above)));
    if (fault) return fault;
  }
  return faultWithin(path, seen);
}

function faultWithin(path: string, seen: Set<string>): string | undefined {
  if (seen.has(path)) return undefined;
  seen.add(path);
  const stats = lstatSync(path);
  if (stats.isSymbolicLink()) {
    const target = targetOf(path);
    return target ? faultAt(target, seen) : `${path} is a link to nothing`;
  }
  let fault = faultOf(path, stats);
  for (const name of stats.isDirectory() ? readdirSync(path) : [])
    fault ??= faultWithin(join(path, name), seen);
  return fault;
}

function faultOf(path: string, { uid, gid, mode } = lstatSync(path)): string | undefined {
  if (uid !== 0 || mode & (gid === 0 ? 0o002 : 0o022)) return `Another user can change ${path}`;
  return mode & 0o005 ? undefined : `Other users cannot read ${path}`;
}

function targetOf(link: string): string | undefined {
  try {
    return realpathSync(link);
  } catch {
    return undefined;
  }
}
