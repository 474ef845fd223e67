// Tables are found in the catalog, so that a backup holds whatever a later migration adds.
import type { Sql } from '../sql';

export interface Table {
  schema: string;
  name: string;
  /** As it is written in a statement, like a column's `sql`. */
  sql: string;
  columns: { name: string; sql: string; type: string }[];
}

/** All but the record of migrations, and the unlogged tables, which a crash empties too. */
export function tablesIn(sql: Sql, schemas: readonly string[]): Promise<Table[]> {
  return sql.query<Table>(
    `SELECT nspname AS schema, relname AS name, format('%I.%I', nspname, relname) AS sql,
       (SELECT json_agg(
          json_build_object('name', attname, 'sql', quote_ident(attname), 'type', format_type(atttypid, atttypmod))
          ORDER BY attnum)
        FROM pg_attribute WHERE attrelid = class.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
       ) AS columns
     FROM pg_class class JOIN pg_namespace space ON space.oid = relnamespace
     WHERE nspname = ANY($1) AND relkind = 'r' AND relpersistence = 'p' AND relname <> 'migrations'
     ORDER BY nspname, relname`,
    [schemas],
  );
}

/** Makes a value's text the same whatever the server's settings, and lets the other end of a pipe be slow. */
export async function prepareToCopy(sql: Sql): Promise<void> {
  await sql.query(
    `SET LOCAL DateStyle = ISO; SET LOCAL IntervalStyle = postgres; SET LOCAL TimeZone = UTC;
     SET LOCAL bytea_output = hex; SET LOCAL extra_float_digits = 3;
     SET LOCAL idle_in_transaction_session_timeout = 0`,
  );
}
