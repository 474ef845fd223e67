import { connect } from 'nats';
import { Client } from 'pg';
import { testBroker, testDatabase } from './index';

async function query(url, text) {
  const client = new Client(url);
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows;
}

test('test databases are apart from each other, and gone once dropped', async () => {
  const [one, other] = await Promise.all([testDatabase(), testDatabase()]);
  await query(one.url, 'CREATE TABLE notes ()');
  await expect(query(other.url, 'TABLE notes')).rejects.toThrow('"notes" does not exist');
  await Promise.all([one.drop(), other.drop()]);
  await expect(query(one.url, 'SELECT 1')).rejects.toThrow('does not exist');
});

test('a test broker keeps its streams over a restart and loses them in a wipe, at one URL', async () => {
  const broker = await testBroker();
  const { host, username, password } = new URL(broker.url);
  async function withStreams(use) {
    const connection = await connect({ servers: host, user: username, pass: password });
    return use((await connection.jetstreamManager()).streams).finally(() => connection.close());
  }
  try {
    await withStreams((streams) => streams.add({ name: 'kept' }));
    await broker.stop();
    await broker.start();
    expect(await withStreams((streams) => streams.names().next())).toEqual(['kept']);
    await broker.wipe();
    expect(await withStreams((streams) => streams.names().next())).toEqual([]);
  } finally {
    await broker.dispose();
  }
});
