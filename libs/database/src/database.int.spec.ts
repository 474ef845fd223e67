import { eventually, freePort, tcpProxy, testDatabase } from '@holdpoint/testing';
import { Client } from 'pg';
import { Database, prepared } from './index';

class CreateNotes1000000000001 {
  async up(runner) {
    await runner.query('CREATE TABLE own.notes (text text PRIMARY KEY)');
  }
}
class AddAuthor1000000000002 {
  async up(runner) {
    await runner.query('ALTER TABLE own.notes ADD author text');
  }
}
class Fail1000000000003 {
  async up(runner) {
    await runner.query('SELECT 1 / 0');
  }
}

const toClose = [];
let server;
afterEach(async () => {
  for (const each of toClose.splice(0)) await each.close();
});

async function open(options?) {
  const migrations = [CreateNotes1000000000001];
  const database = await Database.open({ url: server.url, schema: 'own', migrations, ...options });
  toClose.push(database);
  return database;
}

async function openThroughProxy(options?) {
  const url = new URL(server.url);
  const proxy = await tcpProxy(Number(url.port));
  toClose.push(proxy);
  url.port = String(proxy.port);
  return { proxy, database: await open({ url: url.href, ...options }) };
}

async function setDefault(setting) {
  const client = new Client(server.url);
  await client.connect();
  await client.query(`ALTER DATABASE ${client.database} SET ${setting}`).finally(() => client.end());
}

const add = (sql, text) => sql.query('INSERT INTO own.notes VALUES ($1)', [text]);
const notes = async (sql) => (await sql.query('SELECT text FROM own.notes')).map(({ text }) => text);
const UNAVAILABLE = { code: 'unavailable' };

const both = [CreateNotes1000000000001, AddAuthor1000000000002];

async function expectMigrationsRunOnce() {
  const starts = await Promise.allSettled([1, 2, 3, 4].map(() => open({ migrations: both })));
  expect(starts.map(({ reason }) => reason?.message)).toEqual(Array(4).fill(undefined));
  expect(await starts[0].value.query('SELECT name FROM own.migrations ORDER BY id')).toEqual(
    both.map(({ name }) => ({ name })),
  );
}

describe.each(['postgres', 'pglite'])('on %s', (engine) => {
  beforeAll(async () => (server = await testDatabase(engine)));
  afterAll(() => server.drop());
  afterEach(() => toClose[0].query('DROP SCHEMA own CASCADE'));

  describe('migrations', () => {
    test('run once when replicas start together', expectMigrationsRunOnce);

    test('cost a start that has none to run no loading of TypeORM', async () => {
      await open();
      await jest.isolateModulesAsync(async () => {
        jest.doMock('typeorm', () => ({}));
        const { Database: Fresh } = await import('./index');
        const reopen = (migrations) => Fresh.open({ url: server.url, schema: 'own', migrations });
        toClose.push(await reopen([CreateNotes1000000000001]));
        await expect(reopen(both)).rejects.toThrow('DataSource');
      });
      jest.dontMock('typeorm');
    });

    test('keep the data through an upgrade, and then refuse the older version', async () => {
      await add(await open(), 'kept');
      expect(await (await open({ migrations: both })).query('SELECT * FROM own.notes')).toEqual([
        { text: 'kept', author: null },
      ]);
      await expect(open()).rejects.toThrow('AddAuthor1000000000002, from a newer Holdpoint');
    });

    test('that fail leave nothing of the upgrade behind', async () => {
      const quiet = jest.spyOn(console, 'log').mockImplementation(() => undefined);
      await expect(open({ migrations: [...both, Fail1000000000003] })).rejects.toThrow('division by zero');
      quiet.mockRestore();
      expect(await notes(await open())).toEqual([]);
    });
  });

  describe('a transaction', () => {
    test('commits all of its work or none, and passes on an error that is no outage', async () => {
      const database = await open();
      await database.transaction((sql) => add(sql, 'a'));
      const clash = database.transaction(async (sql) => [await add(sql, 'b'), await add(sql, 'a')]);
      await expect(clash).rejects.toMatchObject({ code: '23505' });
      expect(await notes(database)).toEqual(['a']);
    });

    test('is not acknowledged when Postgres rolled it back over an error that the work swallowed', async () => {
      const database = await open();
      const work = async (sql) => [await add(sql, 'a'), await add(sql, 'a').catch(() => 'ignored')];
      await expect(database.transaction(work)).rejects.toMatchObject({ code: '23505' });
      expect(await notes(database)).toEqual([]);
    });

    test('runs statements that are sent together in order, and gives each its own rows', async () => {
      const database = await open();
      const work = (sql) =>
        Promise.all([notes(sql), add(sql, 'a'), add(sql, 'b'), notes(sql), sql.query('SELECT 1 AS n')]);
      expect(await database.transaction(work)).toEqual([[], [], [], ['a', 'b'], [{ n: 1 }]]);
    });

    test('commits nothing when a deferred write fails, and leaves its connection fit for the next', async () => {
      const database = await open({ poolSize: 1 });
      const clash = database.transaction(async ({ deferred }) => {
        for (const text of ['a', 'a', 'b']) await add(deferred, text);
      });
      await expect(clash).rejects.toMatchObject({ code: '23505' });
      await database.transaction(({ deferred }) => add(deferred, 'c'));
      expect(await notes(database)).toEqual(['c']);
    });

    test('rolls back a write that had yet to be sent when its work failed', async () => {
      const database = await open({ poolSize: 1 });
      const failed = database.transaction(async ({ deferred }) => {
        await add(deferred, 'a');
        throw new Error('No.');
      });
      await expect(failed).rejects.toThrow('No.');
      expect(await notes(database)).toEqual([]);
    });

    test('runs no statement once it has ended', async () => {
      const database = await open();
      const ended = await database.transaction(async (sql) => sql);
      await expect(add(ended, 'late')).rejects.toMatchObject({
        cause: { message: 'The transaction has ended.' },
      });
      expect(await notes(database)).toEqual([]);
    });

    test('commits nothing when a deferred value cannot be sent', async () => {
      const database = await open();
      const failed = database.transaction(async ({ deferred }) => [
        await add(deferred, 'a'),
        await add(deferred, { n: 1n }),
      ]);
      await expect(failed).rejects.toMatchObject({ cause: { message: expect.stringContaining('BigInt') } });
      expect(await notes(database)).toEqual([]);
    });
  });
});

describe('on a server', () => {
  beforeEach(async () => (server = await testDatabase()));
  afterEach(() => server.drop());

  test('set to repeatable read, migrations still run once', async () => {
    await setDefault(`default_transaction_isolation = 'repeatable read'`);
    await expectMigrationsRunOnce();
  });

  test("a transaction waits for the disk whatever the server's default, and leaves the session as it was", async () => {
    await setDefault('synchronous_commit = off');
    const database = await open({ poolSize: 1 });
    const show = (sql) => sql.query('SHOW synchronous_commit');
    expect(await database.transaction(show)).toEqual([{ synchronous_commit: 'on' }]);
    expect(await show(database)).toEqual([{ synchronous_commit: 'off' }]);
  });

  test('a marked statement is prepared once for a connection, even if its first run fails', async () => {
    const database = await open({ poolSize: 1 });
    const insert = prepared('INSERT INTO own.notes SELECT $1');
    const note = (...texts) =>
      database.transaction((sql) => Promise.all(texts.map((text) => sql.query(insert, [text]))));
    await note();
    await expect(note(null)).rejects.toMatchObject({ code: '23502' });
    await note('one', 'two');
    await note('three');
    await note('four');

    expect(await notes(database)).toEqual(['one', 'two', 'three', 'four']);
    const runs =
      'SELECT generic_plans + custom_plans AS runs FROM pg_prepared_statements WHERE statement = $1';
    expect(await database.query(runs, [insert])).toEqual([{ runs: '3' }]);
  });

  describe('an outage', () => {
    test.each(['cut', 'stall'])(
      'by a %s is unavailable, commits nothing, and ends by itself',
      async (fault) => {
        const { proxy, database } = await openThroughProxy({ queryTimeoutMs: 1000 });
        const interrupted = database.transaction(async (sql) => {
          await add(sql, 'lost');
          proxy[fault]();
          await notes(sql);
        });
        await expect(interrupted).rejects.toMatchObject(UNAVAILABLE);
        proxy.cut();
        await expect(notes(database)).rejects.toMatchObject(UNAVAILABLE);
        await expect(database.transaction(notes)).rejects.toMatchObject(UNAVAILABLE);
        proxy.heal();
        await eventually(() => database.transaction((sql) => add(sql, 'after')));
        expect(await notes(database)).toEqual(['after']);
      },
    );

    test('includes a connection that the server ends', async () => {
      const database = await open();
      const ended = database.transaction((sql) => sql.query('SELECT pg_terminate_backend(pg_backend_pid())'));
      await expect(ended).rejects.toMatchObject(UNAVAILABLE);
      expect(await notes(database)).toEqual([]);
    });

    test('at the start names the address and the setting, and not the password', async () => {
      const host = `127.0.0.1:${await freePort()}`;
      const { message } = await open({ url: `postgres://me:hunter2@${host}/none` }).catch((error) => error);
      expect(message).toMatch(new RegExp(`${host}.*DATABASE_URL`));
      expect(message).not.toContain('hunter2');
    });
  });
});
