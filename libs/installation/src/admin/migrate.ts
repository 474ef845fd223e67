import { inSession, migrate, pendingMigrations, type Schema } from '@holdpoint/database';
import { type Installation, withDatabase } from './database';
import { isOptional, loadSchemas } from './schemas';

type Step = { schema: string; migration: string };

/** Resolves to what it applied, or with `check` to what it would. */
export const migrateAll = (installation: Installation, check: boolean) =>
  withDatabase(installation, async (url) => {
    const schemas = await loadSchemas();
    // First in any case, so that one schema from a newer version leaves all of them alone.
    const pending = await findPending(url, schemas);
    return check ? pending : applyPending(url, schemas);
  });

/** Nothing, if all that is missing is the schemas of notifiers that have never run. */
const findPending = (url: string, schemas: Schema[]) =>
  inSession(url, 'snapshot', async (sql) => {
    const steps: Step[] = [];
    let isBehind = false;
    for (const each of schemas) {
      const pending = await pendingMigrations(sql, each);
      steps.push(...pending.map((migration) => ({ schema: each.schema, migration })));
      const isUnused = isOptional(each) && pending.length === each.migrations.length;
      isBehind ||= pending.length > 0 && !isUnused;
    }
    return isBehind ? steps : [];
  });

async function applyPending(url: string, schemas: Schema[]): Promise<Step[]> {
  const steps: Step[] = [];
  for (const { schema, migrations } of schemas)
    for (const migration of await migrate(url, schema, migrations)) steps.push({ schema, migration });
  return steps;
}
