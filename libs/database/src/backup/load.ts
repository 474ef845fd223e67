import type { Sql } from '../sql';
import { migrateIn, type Schema } from '../migrate';
import type { Session } from '../session';
import { prepareToCopy, type Table, tablesIn } from './catalog';
import { dropForeignKeys, emptySchemas } from './clear';
import { BadBackup, type Chunks, readFrames, type RowsFrame, type StartFrame } from './format';

export interface Loaded {
  takenAt: string;
  /** Tables in the backup that no migration makes. */
  leftOut: string[];
}

/** Reads a whole backup, and throws `BadBackup` unless it is sound and this version knows its migrations. */
export async function checkBackup(chunks: Chunks, schemas: readonly Schema[]): Promise<{ takenAt: string }> {
  let takenAt = '';
  for await (const frame of readFrames(chunks)) {
    if (frame.type !== 'start') continue;
    asTheyWere(schemas, frame);
    takenAt = frame.takenAt;
  }
  return { takenAt };
}

/**
 * Replaces all that the schemas hold. They are made as they were when the backup was taken, filled, and then migrated
 * like any other database, so an old backup needs no code of its own.
 */
export async function load(session: Session, chunks: Chunks, schemas: readonly Schema[]): Promise<Loaded> {
  const names = schemas.map(({ schema }) => schema);
  const leftOut = new Set<string>();
  const frames = readFrames(chunks);
  const start = (await frames.next()).value as StartFrame;
  const older = asTheyWere(schemas, start);

  await prepareToCopy(session);
  const grantAgain = await emptySchemas(session, names);
  for (const schema of older) await migrateIn(session, schema);
  const addForeignKeys = await dropForeignKeys(session, names);
  const tables = await tablesIn(session, names);
  // A migration may add rows. The log refuses even a DELETE of nothing.
  for (const { sql: table } of tables)
    if ((await session.query(`SELECT FROM ${table} LIMIT 1`)).length > 0)
      await session.query(`DELETE FROM ${table}`);

  for await (const frame of frames) {
    if (frame.type === 'rows') {
      const table = tables.find(({ schema, name }) => schema === frame.schema && name === frame.table);
      if (table) await insert(session, table, frame);
      else leftOut.add(`${frame.schema}.${frame.table}`);
    } else if (frame.type === 'end') {
      for (const { schema, name, value } of frame.sequences.filter((each) => names.includes(each.schema)))
        await session.query(`SELECT setval(to_regclass(format('%I.%I', $1::text, $2::text)), $3)`, [
          schema,
          name,
          value,
        ]);
    }
  }

  await addForeignKeys();
  for (const { sql: table } of tables) await session.query(`ANALYZE ${table}`);
  for (const schema of schemas) await migrateIn(session, schema);
  await grantAgain();
  return { takenAt: start.takenAt, leftOut: [...leftOut] };
}

function asTheyWere(schemas: readonly Schema[], start: StartFrame): Schema[] {
  return Object.entries(start.schemas).map(([schema, applied]) => {
    const known = schemas.find((each) => each.schema === schema)?.migrations ?? [];
    const migrations = known.filter(({ name }) => applied.includes(name));
    if (migrations.length === applied.length) return { schema, migrations };
    throw new BadBackup(
      `The backup's schema "${schema}" is from a newer Holdpoint. Use the version that made it, or a later one.`,
    );
  });
}

async function insert(sql: Sql, table: Table, frame: RowsFrame): Promise<void> {
  const columns = frame.columns.map((name) => {
    const column = table.columns.find((each) => each.name === name);
    if (column) return column;
    throw new BadBackup(`The backup's table ${table.sql} has a column "${name}" that no migration makes.`);
  });
  const each = (part: (column: Table['columns'][number], index: number) => string) =>
    columns.map(part).join();
  await sql.query(
    `INSERT INTO ${table.sql} (${each((column) => column.sql)}) OVERRIDING SYSTEM VALUE
     SELECT ${each(({ type }, index) => `c${index}::${type}`)}
     FROM unnest(${each((_, index) => `$${index + 1}::text[]`)}) AS given (${each((_, index) => `c${index}`)})`,
    columns.map((_, index) => frame.rows.map((row) => row[index])),
  );
}
