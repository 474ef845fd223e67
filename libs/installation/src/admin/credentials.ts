// A backup has only the hashes of tokens, so a restored folder may need a credentials.json of its own.
import { existsSync } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import { credentialsFile, dataFolder, DEFAULT_PORT } from '@holdpoint/catalogue/data-folder';
import type { Session } from '@holdpoint/database';
import { readHeads } from '@holdpoint/event-log';
import { reissueFirstTokens, wasIssued } from '@holdpoint/gate-service';
import { isGiven, readCredentials, writeCredentials } from '../data-folder';
import { adoptSavedSettings } from '../saved-settings';
import type { Installation } from './database';

/** With DATABASE_URL, a folder that the command did not name may be another installation's. */
export const folderOfDatabase = ({ data }: Pick<Installation, 'data'>): string | undefined =>
  data || !isGiven(process.env, 'DATABASE_URL') ? dataFolder(data) : undefined;

/** So that an operator's command finds the database and the keys that `up` does. */
export function adoptSettingsOf(data: string | undefined): void {
  const folder = folderOfDatabase({ data });
  if (folder) adoptSavedSettings(folder);
}

/**
 * Issues tokens for a new installation, or for one whose own are not in the restored log. A file that its owner has
 * removed stays so. Returns what to call after the commit, which gives the file's path.
 */
export async function prepareCredentials(
  sql: Session,
  folder: string | undefined,
  wasEmpty: boolean,
): Promise<(() => Promise<string>) | undefined> {
  if (!folder || !(await readHeads(sql)).has('default')) return undefined;
  const file = credentialsFile(folder);
  const old = readCredentials(folder);
  const isNeeded = existsSync(file)
    ? typeof old?.adminToken === 'string' && !(await wasIssued(sql, old.adminToken))
    : wasEmpty;
  if (!isNeeded) return undefined;

  const tokens = await reissueFirstTokens(sql, 'default');
  if (!tokens.adminToken && !tokens.agentToken) return undefined;
  return async () => {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    if (old) await rename(file, `${file}.before-restore`);
    await writeCredentials(folder, { url: old?.url ?? `http://127.0.0.1:${DEFAULT_PORT}`, ...tokens });
    return file;
  };
}
