// What the services keep in the data folder. The launcher keeps the servers' files there.
import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { link, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { KEY_VARIABLES, type KeyName } from '@holdpoint/catalogue';
import { credentialsFile } from '@holdpoint/catalogue/data-folder';
import { makePrivateFolder, savedServers, syncPath, writePrivateFile } from '@holdpoint/launcher';
import type { Environment } from '@holdpoint/service';

export const isGiven = (env: Environment, name: string) => Boolean(env[name] || env[`${name}_FILE`]);

/** The environment, with `fallbacks` for the settings that it gives neither directly nor as a file. */
export function withFallbacks(env: Environment, fallbacks: Environment): Environment {
  const missing = Object.entries(fallbacks).filter(([name]) => !isGiven(env, name));
  return { ...env, ...Object.fromEntries(missing) };
}

export function withSavedServers(env: Environment, folder: string): Environment {
  const { databaseUrl, natsUrl } = savedServers(folder);
  return withFallbacks(env, { DATABASE_URL: databaseUrl, NATS_URL: natsUrl });
}

export const keyFile = (folder: string, key: KeyName) => join(folder, `${key}.key`);
export const previousSigningKeyFile = (folder: string) => join(folder, 'previous-signing.key');
export const newSecret = () => randomBytes(32).toString('hex');

/** The environment with one of the folder's keys, which is made the first time that it is needed. */
export async function withKey(env: Environment, folder: string, key: KeyName): Promise<Environment> {
  const name = KEY_VARIABLES[key];
  if (isGiven(env, name)) return env;
  const file = keyFile(folder, key);
  if (!existsSync(file)) {
    await makePrivateFolder(folder);
    const draft = `${file}.${process.pid}`;
    await writePrivateFile(draft, `${newSecret()}\n`);
    // A link, unlike a rename, never replaces the key of a replica that started at the same moment.
    await link(draft, file).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'EEXIST') throw error;
    });
    await rm(draft);
    await syncPath(folder);
  }
  const previous = previousSigningKeyFile(folder);
  const hasPrevious = key === 'signing' && existsSync(previous);
  const keyed = { ...env, [`${name}_FILE`]: file };
  return hasPrevious && !env.HOLDPOINT_PREVIOUS_SIGNING_KEY
    ? withFallbacks(keyed, { HOLDPOINT_PREVIOUS_SIGNING_KEY_FILE: previous })
    : keyed;
}

/** Nothing if its owner has removed the file, or it cannot be read. */
export function readCredentials(folder: string): { url?: string; adminToken?: string } | undefined {
  try {
    return { ...(JSON.parse(readFileSync(credentialsFile(folder), 'utf8').trim()) as object) };
  } catch {
    return undefined;
  }
}

export const writeCredentials = (folder: string, credentials: object) =>
  writePrivateFile(credentialsFile(folder), `${JSON.stringify(credentials, null, 2)}\n`);

/** On an empty database, makes the workspace `default` and writes its tokens to credentials.json. */
export async function ensureDefaultWorkspace(
  databaseUrl: string,
  folder: string,
  url: string,
): Promise<void> {
  const { Operator } = await import('@holdpoint/gate-service');
  const hasCredentials = existsSync(credentialsFile(folder));
  await Operator.with(databaseUrl, async (operator) => {
    if (hasCredentials && !(await operator.workspaces()).some(({ name }) => name === 'default')) {
      throw new Error(
        `${credentialsFile(folder)} belongs to another database, and its tokens would be lost. ` +
          'If DATABASE_URL is set by mistake, unset it. To start afresh on this database, choose another folder with --data.',
      );
    }
    await operator.createWorkspace('default', (tokens) => writeCredentials(folder, { url, ...tokens }));
  });
}

/** Keeps credentials.json pointing at the server. Returns its admin token, or nothing if its owner has removed it. */
export async function pointCredentialsAt(folder: string, url: string): Promise<string | undefined> {
  const credentials = readCredentials(folder);
  if (credentials && credentials.url !== url) await writeCredentials(folder, { ...credentials, url });
  return credentials?.adminToken;
}
