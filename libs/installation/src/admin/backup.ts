import { CliError } from '@holdpoint/contracts/cli-error';
import { dump, hasTable, inSession, type Sql } from '@holdpoint/database';
import { readHeads } from '@holdpoint/event-log';
import { webhooksNotUnder } from '@holdpoint/notifier-webhook';
import { type Installation, withDatabase } from './database';
import { loadSchemas } from './schemas';

/** The number of events in each workspace, of a database that may have no tables yet. */
export const logSizes = async (sql: Sql): Promise<Map<string, number>> =>
  (await hasTable(sql, 'gate', 'workspaces')) ? readHeads(sql) : new Map();

export const backUp = (
  installation: Installation,
  save: (bytes: AsyncIterable<Uint8Array>) => Promise<void>,
) =>
  withDatabase(installation, (url) =>
    inSession(url, 'snapshot', async (sql) => {
      const sizes = await logSizes(sql);
      // A backup of the wrong database must not take the place of a good one.
      if (sizes.size === 0)
        throw new CliError(
          'notFound',
          'The database has no workspace to back up. Check DATABASE_URL or --data.',
        );
      await save(dump(sql, await loadSchemas()));
      const { inTheClear } = await webhooksNotUnder(sql, []);
      return { workspaces: [...sizes].map(([name, events]) => ({ name, events })), inTheClear };
    }),
  );
