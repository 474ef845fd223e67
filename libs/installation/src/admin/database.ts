import { dataFolder } from '@holdpoint/catalogue/data-folder';
import { ProblemError } from '@holdpoint/contracts';
import { CliError } from '@holdpoint/contracts/cli-error';
import { Operator } from '@holdpoint/gate-service';
import { reachDatabase, type ReachedDatabase } from '@holdpoint/launcher';
import { DatabaseUrl, type Environment, readSettings } from '@holdpoint/service';
import { z } from 'zod';
import { misconfigured } from '../failure';

/** The one whose database DATABASE_URL names, or else the one in the data folder. */
export interface Installation {
  data?: string;
  embedded?: boolean;
  progress: (text: string) => void;
}

export const databaseUrlIn = (env: Environment) =>
  readSettings(env, z.object({ DATABASE_URL: DatabaseUrl }))[0].DATABASE_URL;

const FAILURES = { invalid_request: 'invalid', not_found: 'notFound', unavailable: 'tryAgain' } as const;

export const operate = <T>(installation: Installation, work: (operator: Operator) => Promise<T>) =>
  withDatabase(installation, (url) => Operator.with(url, work));

/** A data folder's database is started for the while if need be. */
export async function withDatabase<T>(
  { data, embedded, progress }: Installation,
  work: (url: string) => Promise<T>,
  { create, mustBeStopped }: { create?: boolean; mustBeStopped?: boolean } = {},
): Promise<T> {
  const folder = dataFolder(data);
  let database: ReachedDatabase | undefined;
  try {
    database = await reachDatabase({ folder, env: process.env, embedded, create, progress });
    if (mustBeStopped && database.isServing && database.engine !== 'external')
      throw new CliError('conflict', `Holdpoint is running on ${folder}. Stop it, and run this again.`);
    return await work(databaseUrlIn({ DATABASE_URL: database.url }));
  } catch (error) {
    if (error instanceof ProblemError && error.code in FAILURES)
      throw new CliError(FAILURES[error.code as keyof typeof FAILURES], error.message);
    throw misconfigured(error as Error);
  } finally {
    await database?.stop();
  }
}
