// The embedded database is one session behind many connections. No client may be able to tell.
import { testDatabase } from '@holdpoint/testing';
import { Client } from 'pg';

describe.each(['postgres', 'pglite'])('connections to %s', (engine) => {
  let server, clients;
  const notes = async () => (await clients[0].query('TABLE notes')).rows.map(({ n }) => n).sort();

  beforeAll(async () => (server = await testDatabase(engine)));
  afterAll(() => server.drop());
  beforeEach(async () => {
    clients = [0, 1, 2, 3].map(() => new Client({ connectionString: server.url, pipeline: true }));
    await Promise.all(clients.map((client) => client.on('error', () => undefined).connect()));
    await clients[0].query('DROP TABLE IF EXISTS notes; CREATE TABLE notes (n int PRIMARY KEY)');
  });
  afterEach(() => Promise.all(clients.map((client) => client.end())));

  test.each([undefined, 'same'])('each get their own answers from statements named %s', async (name) => {
    const rounds = Array.from({ length: 50 }, (_, round) => round);
    const ask = (client, index, round) =>
      client.query({ name, text: `SELECT ${index}000 + $1::int AS n`, values: [round] });
    const answers = await Promise.all(
      clients.flatMap((client, index) => rounds.map((round) => ask(client, index, round))),
    );
    expect(answers.map(({ rows }) => rows[0].n)).toEqual(
      clients.flatMap((_, index) => rounds.map((round) => index * 1000 + round)),
    );
  });

  test("do not share a pipelined transaction's failure", async () => {
    const write = async (client, index) => {
      const statements = [
        ['BEGIN'],
        ['INSERT INTO notes VALUES ($1)', [index]],
        ['SELECT 1 / $1::int', [index % 2]],
        ['COMMIT'],
      ];
      return (await Promise.allSettled(statements.map((each) => client.query(...each)))).at(-1).value.command;
    };
    expect(await Promise.all(clients.map(write))).toEqual(['ROLLBACK', 'COMMIT', 'ROLLBACK', 'COMMIT']);
    expect(await notes()).toEqual([1, 3]);
  });

  test("neither see nor join another's open transaction", async () => {
    await clients[1].query('BEGIN; INSERT INTO notes VALUES (1)');
    const meanwhile = Promise.all([notes(), clients[0].query('INSERT INTO notes VALUES ($1)', [2])]);
    await clients[1].query('SELECT pg_sleep(0)');
    await clients[1].query('ROLLBACK');
    expect((await meanwhile)[0]).toEqual([]);
    expect(await notes()).toEqual([2]);
  });

  test.each([
    ['in a transaction', (client) => client.query('BEGIN; INSERT INTO notes VALUES (1)')],
    [
      'in a failed transaction',
      (client) => client.query('BEGIN; INSERT INTO notes VALUES (1), (1)').catch(String),
    ],
    ['before the Sync of a write', (client) => flushed(client, 'INSERT INTO notes VALUES (1)')],
    ['before the Sync after an error', (client) => flushed(client, 'INSERT INTO notes VALUES (1), (1)')],
  ])('go on when one dies %s, and keep nothing of its work', async (_, begin) => {
    const dying = clients.pop();
    await begin(dying);
    dying.connection.stream.destroy();
    await clients[0].query('INSERT INTO notes VALUES ($1), (2)', [1]);
    expect(await notes()).toEqual([1, 2]);
  });

  test('carry a value of many megabytes', async () => {
    const text = 'é'.repeat(6e6);
    expect((await clients[0].query('SELECT $1::text AS text', [text])).rows[0].text === text).toBe(true);
  });
});

/** Runs a statement as a cursor does, without the Sync that would commit it. */
function flushed(client, text) {
  return new Promise((resolve) =>
    client.query({
      submit(connection) {
        connection.parse({ text });
        connection.bind({});
        connection.execute({});
        connection.flush();
      },
      handleCommandComplete: resolve,
      handleError: resolve,
    }),
  );
}
