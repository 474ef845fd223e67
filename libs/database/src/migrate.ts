import type { MigrationInterface, QueryRunner } from 'typeorm';
import type { Sql } from './sql';
import { inSession, type Session } from './session';

/** A TypeORM migration class. Its name ends in a timestamp, which gives the order. */
export type Migration = new () => MigrationInterface;

/**
 * Joins features' SQL into migrations. Each key is a migration's name, which ends in the timestamp that orders it. A
 * released one is never renamed or changed, and none is undone: a backup is the way back.
 */
export function migrationsOf(...features: Record<string, string>[]): Migration[] {
  const names = [...new Set(features.flatMap(Object.keys))].sort((a, b) =>
    a.slice(-13).localeCompare(b.slice(-13)),
  );
  return names.map((name) => {
    const migration = class implements MigrationInterface {
      up = (runner: QueryRunner) => runner.query(features.flatMap((each) => each[name] ?? []).join(';\n'));
      down = () => Promise.reject(new Error('A migration is never undone. Restore a backup.'));
    };
    return Object.defineProperty(migration, 'name', { value: name });
  });
}

/** The tables of one service, as the migrations that make them. */
export interface Schema {
  schema: string;
  migrations: Migration[];
}

class NewerSchema extends Error {
  override readonly name = 'NewerSchema';

  constructor(schema: string, migration: string) {
    super(
      `The schema "${schema}" has the migration ${migration}, from a newer Holdpoint. Run that version or a later one.`,
    );
  }
}

/** Brings one service's schema up to date, and returns what that took. Replicas that start together take turns. */
export const migrate = (url: string, schema: string, migrations: Migration[]): Promise<string[]> =>
  inSession(url, 'write', (session) => migrateIn(session, { schema, migrations }));

export async function migrateIn(session: Session, { schema, migrations }: Schema): Promise<string[]> {
  await lockSchema(session, schema);
  const pending = await pendingMigrations(session, { schema, migrations });
  if (pending.length === 0) return [];
  if (!(await session.runner.hasSchema(schema))) await session.runner.createSchema(schema);
  await execute({ schema, migrations }, session.runner);
  return pending;
}

const lockOf = (schema: string) => `holdpoint.migrate.${schema}`;

/** Whether there is nothing to migrate, and nobody to wait for. Then a start need not load TypeORM, which is slow. */
export async function isUpToDate(sql: Sql, { schema, migrations }: Schema): Promise<boolean> {
  const [lock] = await sql.query<{ free: boolean }>(
    'SELECT pg_try_advisory_xact_lock(hashtext($1)) AS free',
    [lockOf(schema)],
  );
  return lock!.free && (await pendingMigrations(sql, { schema, migrations })).length === 0;
}

/** Held by the transaction, not the connection, so that it also works through PgBouncer. */
export async function lockSchema(sql: Sql, schema: string): Promise<void> {
  await sql.query('SELECT pg_advisory_xact_lock(hashtext($1))', [lockOf(schema)]);
}

/** Changes nothing. Throws if the schema is newer than this version. */
export async function pendingMigrations(sql: Sql, { schema, migrations }: Schema): Promise<string[]> {
  const [applied, known] = [await appliedMigrations(sql, schema), migrations.map(({ name }) => name)];
  const unknown = applied.find((name) => !known.includes(name));
  if (unknown) throw new NewerSchema(schema, unknown);
  return known.filter((name) => !applied.includes(name));
}

export async function appliedMigrations(sql: Sql, schema: string): Promise<string[]> {
  if (!(await hasTable(sql, schema, 'migrations'))) return [];
  const rows = await sql.query<{ name: string }>(`SELECT name FROM ${schema}.migrations ORDER BY id`);
  return rows.map(({ name }) => name);
}

export async function hasTable(sql: Sql, schema: string, table: string): Promise<boolean> {
  const found = await sql.query('SELECT FROM pg_tables WHERE schemaname = $1 AND tablename = $2', [
    schema,
    table,
  ]);
  return found.length > 0;
}

async function execute({ schema, migrations }: Schema, runner: QueryRunner): Promise<void> {
  const { DataSource, MigrationExecutor } = await import('typeorm');
  // TypeORM ties migrations to a data source. This one never connects, so one transaction can serve many schemas.
  const source = new (class extends DataSource {
    prepare = () => this.buildMetadatas();
  })({ type: 'postgres', schema, migrations });
  await source.prepare();
  await new MigrationExecutor(source, runner).executePendingMigrations();
}
