// What a service is to run, and the note in its file by which it is known again.
import { readFileSync } from 'node:fs';
import { delimiter } from 'node:path';
import { CliError } from '@holdpoint/contracts/cli-error';
import { pathFolders } from '@holdpoint/launcher';
import { readCredentials } from '../data-folder';
import type { Manager, Plan } from './manager';

const NOTE = 'Written by `holdpoint service install`, which replaces it: ';

/** Encoded, since a comment in XML cannot hold two dashes. */
export const noteOf = (plan: Plan) => NOTE + Buffer.from(JSON.stringify(plan)).toString('base64');

/** Nothing if there is no file. Throws for one that somebody else wrote. */
export function installedPlan({ file }: Manager): Plan | undefined {
  try {
    const [encoded] = /^\S+/.exec(readFileSync(file, 'utf8').split(NOTE)[1] ?? '')!;
    return JSON.parse(Buffer.from(encoded, 'base64').toString()) as Plan;
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT') return undefined;
    const why = code ? `cannot be read (${code})` : 'was not written by this command';
    throw new CliError('conflict', `${file} ${why}, so it is left alone. Move it away first.`);
  }
}

/** Installed hooks hold the address at which the folder was last served. */
export function lastPortOf(folder: string): number | undefined {
  const url = readCredentials(folder)?.url;
  return (url && URL.canParse(url) && Number(new URL(url).port)) || undefined;
}

/** So that a user's service finds the Postgres that `up` found. npm's folders are those of one run. */
export function searchPaths(): Record<string, string> {
  const { XDG_CACHE_HOME } = process.env;
  const folders = pathFolders().filter((each) => !each.includes('node_modules'));
  return {
    PATH: [...new Set([...folders, '/usr/bin', '/bin'])].join(delimiter),
    ...(XDG_CACHE_HOME && { XDG_CACHE_HOME }),
  };
}
