import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { dataFolder } from '@holdpoint/catalogue/data-folder';
import { CliError } from '@holdpoint/contracts/cli-error';

/** What `holdpoint login` keeps. */
export interface SavedLogin {
  url: string;
  token: string;
}

/** In the data folder, since inspection holds an agent's call that reaches for that. */
export const loginFile = (data?: string) => join(dataFolder(data), 'login.json');

/** A file that cannot be used is an error: falling back would act as someone else, on another server. */
export async function readLogin(data?: string): Promise<SavedLogin | undefined> {
  const file = loginFile(data);
  try {
    const { url, token } = JSON.parse((await readFile(file, 'utf8')).trim()) as Partial<SavedLogin>;
    if (typeof url === 'string' && typeof token === 'string') return { url, token };
  } catch (error) {
    // A folder that is not there, or not ours, is for credentials.json to explain.
    if (['ENOENT', 'ENOTDIR', 'EACCES'].includes((error as NodeJS.ErrnoException).code!)) return undefined;
  }
  throw new CliError('configuration', `${file} is damaged. Run \`holdpoint login URL\` again, or delete it.`);
}
