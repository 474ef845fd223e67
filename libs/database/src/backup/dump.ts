import type { Sql } from '../sql';
import { appliedMigrations, pendingMigrations, type Schema } from '../migrate';
import { prepareToCopy, type Table, tablesIn } from './catalog';
import { type Frame, writeFrames } from './format';

const ROWS_AT_ONCE = 2000;
const BYTES_AT_ONCE = 2 * 2 ** 20;

/** A backup's bytes. `sql` must be a snapshot. The schemas may be older than this version, and are left so. */
export const dump = (sql: Sql, schemas: readonly Schema[]): AsyncGenerator<Buffer> =>
  writeFrames(framesOf(sql, schemas));

async function* framesOf(sql: Sql, schemas: readonly Schema[]): AsyncGenerator<Frame> {
  await prepareToCopy(sql);
  const names = schemas.map(({ schema }) => schema);
  const tables = await tablesIn(sql, names);
  // A snapshot does not outlast a migration that rewrites a table, so that has to wait.
  if (tables.length > 0)
    await sql.query(`LOCK ${tables.map((table) => table.sql).join()} IN ACCESS SHARE MODE`);

  const applied: Record<string, string[]> = {};
  for (const each of schemas) {
    // A newer version may have schemas that this one would leave out, so this throws.
    await pendingMigrations(sql, each);
    const migrations = await appliedMigrations(sql, each.schema);
    if (migrations.length > 0) applied[each.schema] = migrations;
  }
  const [clock] = await sql.query<{ now: Date }>('SELECT now()');
  yield { type: 'start', takenAt: clock!.now.toISOString(), schemas: applied };

  for (const table of tables) {
    const columns = table.columns.map(({ name }) => name);
    for await (const rows of rowsOf(sql, table))
      yield { type: 'rows', schema: table.schema, table: table.name, columns, rows };
  }

  yield {
    type: 'end',
    // Not pg_sequences, which shows a role without the right no value, as if the sequence were unused.
    sequences: await sql.query(
      `SELECT * FROM (
         SELECT nspname AS schema, relname AS name, pg_sequence_last_value(class.oid)::text AS value
         FROM pg_class class JOIN pg_namespace space ON space.oid = relnamespace
         WHERE nspname = ANY($1) AND relkind = 'S' AND relname <> 'migrations_id_seq'
       ) sequences WHERE value IS NOT NULL`,
      [names],
    ),
  };
}

/** A row may be megabytes, so one cursor runs ahead with the sizes, and says how many to take from the other. */
async function* rowsOf(sql: Sql, table: Table): AsyncGenerator<(string | null)[][]> {
  const texts = table.columns.map((column) => `${column.sql}::text`);
  const size = texts.map((text) => `coalesce(octet_length(${text}), 0)`).join(' + ');
  await sql.query(
    `SET LOCAL synchronize_seqscans = off;
     DECLARE sizes NO SCROLL CURSOR FOR SELECT ${size} AS bytes FROM ONLY ${table.sql};
     DECLARE contents NO SCROLL CURSOR FOR
       SELECT ${texts.map((text, index) => `${text} AS c${index}`).join()} FROM ONLY ${table.sql}`,
  );
  for (;;) {
    const sizes = await sql.query<{ bytes: number }>(`FETCH ${ROWS_AT_ONCE} FROM sizes`);
    if (sizes.length === 0) break;
    let [count, total] = [0, 0];
    for (const [index, { bytes }] of sizes.entries()) {
      [count, total] = [count + 1, total + bytes];
      if (total < BYTES_AT_ONCE && index < sizes.length - 1) continue;
      const rows = await sql.query<Record<string, string | null>>(`FETCH ${count} FROM contents`);
      yield rows.map((row) => Object.values(row));
      [count, total] = [0, 0];
    }
  }
  await sql.query('CLOSE sizes; CLOSE contents');
}
