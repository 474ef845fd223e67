import { code, count, line } from '@holdpoint/console';
import { inSession, migrate, pendingMigrations } from '@holdpoint/database';
import type { Command } from 'commander';
import { EXIT, outputOf } from '../frame';
import { withDatabase } from '../server/operate';
import { isOptional, SCHEMAS } from './schemas';

type Step = { schema: string; migration: string };

export async function migrateAll(command: Command): Promise<void> {
  const { check = false } = command.opts<{ check?: boolean }>();
  const steps = await withDatabase(command, async (url) => {
    // First in any case, so that one schema from a newer version leaves all of them alone.
    const pending = await findPending(url);
    return check ? pending : applyPending(url);
  });
  if (check && steps.length > 0) process.exitCode = EXIT.conflict;

  const howMany = count(steps.length, 'migration');
  const summary = check
    ? line(`${howMany} pending. Run: `, code('holdpoint admin migrate'))
    : line(`Applied ${howMany}.`);
  outputOf(command).result({ [check ? 'pending' : 'applied']: steps }, [
    ...steps.map(({ schema, migration }) => line(`${schema}: ${migration}`)),
    steps.length > 0 ? summary : line('Every schema is up to date.'),
  ]);
}

/** Nothing, if all that is missing is the schemas of notifiers that have never run. */
const findPending = (url: string) =>
  inSession(url, 'snapshot', async (sql) => {
    const steps: Step[] = [];
    let isBehind = false;
    for (const each of SCHEMAS) {
      const pending = await pendingMigrations(sql, each);
      steps.push(...pending.map((migration) => ({ schema: each.schema, migration })));
      const isUnused = isOptional(each) && pending.length === each.migrations.length;
      isBehind ||= pending.length > 0 && !isUnused;
    }
    return isBehind ? steps : [];
  });

async function applyPending(url: string): Promise<Step[]> {
  const steps: Step[] = [];
  for (const { schema, migrations } of SCHEMAS)
    for (const migration of await migrate(url, schema, migrations)) steps.push({ schema, migration });
  return steps;
}
