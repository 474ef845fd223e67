import { DataSource, MigrationExecutor, type MigrationInterface } from 'typeorm';

/** A TypeORM migration class. Its name ends in a timestamp, which gives the order. */
export type Migration = new () => MigrationInterface;

/** Brings one service's schema up to date. Replicas that start together take turns. */
export async function migrate(url: string, schema: string, migrations: Migration[]): Promise<void> {
  const source = await new DataSource({
    type: 'postgres',
    url,
    schema,
    migrations,
    installExtensions: false,
  }).initialize();
  const runner = source.createQueryRunner();
  try {
    // At a stricter level, whoever waited for the lock would not see what its holder did.
    await runner.startTransaction('READ COMMITTED');
    // Held by the transaction, not the session, so that it also works through PgBouncer.
    await runner.query('SELECT pg_advisory_xact_lock(hashtext($1))', [`holdpoint.migrate.${schema}`]);
    if (!(await runner.hasSchema(schema))) await runner.createSchema(schema);
    const executor = new MigrationExecutor(source, runner);
    const known = new Set(migrations.map(({ name }) => name));
    const unknown = (await executor.getExecutedMigrations()).find(({ name }) => !known.has(name));
    if (unknown) {
      throw new Error(
        `The schema "${schema}" has the migration ${unknown.name}, from a newer Holdpoint. Run that version or a later one.`,
      );
    }
    await executor.executePendingMigrations();
    await runner.commitTransaction();
  } finally {
    await runner.release();
    await source.destroy();
  }
}
