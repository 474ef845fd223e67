import { buffer } from 'node:stream/consumers';
import { testDatabase } from '@holdpoint/testing';
import { checkBackup, dump, inSession, load, migrate } from '../index';
import { readFrames } from './format';

class Create1000000000001 {
  async up(runner) {
    await runner.query(`
      CREATE TABLE own.parents (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, name text);
      INSERT INTO own.parents (name) VALUES ('seeded');
      CREATE TABLE own.children (
        parent bigint REFERENCES own.parents, "odd name" text, bytes bytea, at timestamptz, list text[], doc json,
        ratio float8, size int GENERATED ALWAYS AS (length(bytes)) STORED);
      CREATE UNLOGGED TABLE own.scratch (text text);
      CREATE FUNCTION own.one() RETURNS int LANGUAGE sql AS 'SELECT 1'`);
  }
}
class Rename1000000000002 {
  async up(runner) {
    await runner.query('ALTER TABLE own.parents RENAME name TO title');
  }
}
const OLDER = [{ schema: 'own', migrations: [Create1000000000001] }];
const NEWER = [{ schema: 'own', migrations: [Create1000000000001, Rename1000000000002] }];

let source, target;
beforeEach(async () => {
  [source, target] = [await testDatabase(), await testDatabase()];
  await migrate(source.url, 'own', OLDER[0].migrations);
});
afterEach(() => Promise.all([source.drop(), target.drop()]));

const query = ({ url }, text, values?) => inSession(url, 'write', (sql) => sql.query(text, values));
const backUp = (schemas = OLDER) => inSession(source.url, 'snapshot', (sql) => buffer(dump(sql, schemas)));
const restore = (bytes, schemas = OLDER, into = target) =>
  inSession(into.url, 'write', (session) => load(session, [bytes], schemas));
const parents = (database) => query(database, 'SELECT * FROM own.parents ORDER BY id');

test("keeps every value, key and counter, whatever the server's settings", async () => {
  await query(source, `INSERT INTO own.parents (name) VALUES (NULL), (''), ('NULL')`);
  await query(
    source,
    `INSERT INTO own.children VALUES (2, $1, $2, '2030-02-01 03:04:05.678901+02', $3, '{"b": 1,  "a":"\\u0000"}', 0.1::float8 + 0.2),
       (NULL, NULL, '', '-infinity', '{}', 'null', 'NaN');
     `,
    ['"\\{},\n\t😀', Buffer.of(0, 255, 92), ['a,"b"', null, 'NULL']],
  );
  await query(source, `INSERT INTO own.scratch VALUES ('gone')`);
  const children = (database) => query(database, 'SELECT t::text FROM own.children t');
  const before = await children(source);
  const name = new URL(source.url).pathname.slice(1);
  await query(
    source,
    `ALTER DATABASE ${name} SET DateStyle = 'SQL, DMY'; ALTER DATABASE ${name} SET extra_float_digits = 0`,
  );

  await restore(await backUp());
  expect(await parents(target)).toEqual(await parents(source));
  expect(await children(target)).toEqual(before);
  expect(await query(target, 'SELECT * FROM own.scratch')).toEqual([]);
  expect(await query(target, 'INSERT INTO own.parents DEFAULT VALUES RETURNING id')).toEqual([{ id: '5' }]);
  await expect(query(target, 'INSERT INTO own.children VALUES (99)')).rejects.toThrow('foreign key');
});

test('is of one moment while others write, and holds large rows a few at a time', async () => {
  await query(
    source,
    `INSERT INTO own.children ("odd name") SELECT repeat('x', CASE WHEN n > 2490 THEN 1500000 ELSE 1 END) FROM generate_series(1, 2500) n`,
  );
  const pages = await inSession(source.url, 'snapshot', async (sql) => {
    const found = [];
    for await (const frame of readFrames(dump(sql, OLDER))) {
      await query(
        source,
        'WITH added AS (INSERT INTO own.parents DEFAULT VALUES RETURNING id) INSERT INTO own.children SELECT id FROM added',
      );
      if (frame.type === 'rows') found.push(frame.rows);
    }
    return found;
  });
  expect(pages.flat()).toHaveLength(2500 + 1);
  expect(Math.max(...pages.map((rows) => JSON.stringify(rows).length))).toBeLessThan(4e6);
});

test('from an older version is migrated as it is restored, and one from a newer version is refused', async () => {
  await restore(await backUp(NEWER), NEWER);
  expect(await parents(target)).toEqual([{ id: '1', title: 'seeded' }]);
  expect(await parents(source)).toEqual([{ id: '1', name: 'seeded' }]);

  await migrate(source.url, 'own', NEWER[0].migrations);
  await expect(checkBackup([await backUp(NEWER)], OLDER)).rejects.toThrow('newer Holdpoint');
  await expect(backUp(OLDER)).rejects.toThrow('newer Holdpoint');
});

test('that turns out to be cut leaves the database as it was', async () => {
  const bytes = await backUp();
  await query(source, `INSERT INTO own.parents (name) VALUES ('later')`);
  await expect(restore(bytes.subarray(0, -1), OLDER, source)).rejects.toThrow('cut short');
  expect(await parents(source)).toHaveLength(2);
});

test("keeps other roles' rights, and names a table that no migration makes", async () => {
  await query(source, 'CREATE TABLE own.copy AS SELECT * FROM own.parents');
  await query(
    source,
    'GRANT USAGE ON SCHEMA own TO pg_monitor; GRANT SELECT ON own.parents, own.copy, own.parents_id_seq TO pg_monitor; GRANT UPDATE (name) ON own.parents TO pg_monitor; GRANT EXECUTE ON FUNCTION own.one TO pg_monitor',
  );
  const rights = () =>
    query(
      source,
      `SELECT (SELECT nspacl::text FROM pg_namespace WHERE nspname = 'own') AS schema,
       (SELECT array_agg(relacl::text ORDER BY relname) FROM pg_class WHERE relname IN ('parents', 'parents_id_seq')) AS tables,
       has_column_privilege('pg_monitor', 'own.parents', 'name', 'UPDATE') AS column,
       (SELECT proacl::text FROM pg_proc WHERE proname = 'one') AS function`,
    );
  const before = await rights();
  expect(await restore(await backUp(), OLDER, source)).toMatchObject({ leftOut: ['own.copy'] });
  expect(await rights()).toEqual(before);
});
