import { NatsBus } from '@holdpoint/bus';
import { streamName } from '@holdpoint/contracts';
import { Logger } from '@holdpoint/service';
import { eventually, freePort, NatsServer, tempFolder, testBroker, testDatabase } from '@holdpoint/testing';
import { connect } from 'nats';
import { Relay } from './index';
import { addWorkspace, append, event, openLog, upTo, wholeLog, writerOn } from './log.fixture';

const logger = Logger.create('test', 'silent');
let broker, server, database, workspace, cleanUps, written;

beforeAll(async () => (broker = await testBroker()));
afterAll(() => broker.dispose());
beforeEach(async () => {
  [cleanUps, written] = [[], 0];
  server = await testDatabase();
  database = await openLog(server.url);
  workspace = await addWorkspace(database);
});
afterEach(async () => {
  for (const cleanUp of cleanUps.reverse()) await cleanUp();
  await database.close();
  await server.drop();
});

async function newRelay(sql = database, maxEvents?) {
  const bus = await NatsBus.connect({ url: broker.url, name: 'test', logger });
  const relay = new Relay(sql, bus, logger, maxEvents);
  cleanUps.push(() => relay.stop().then(() => bus.close()));
  return relay;
}

async function startRelay(sql?) {
  const relay = await newRelay(sql);
  await relay.start();
  return relay;
}

const write = (count) =>
  append(
    writerOn(database),
    workspace,
    ...upTo(count).map(() => event(`e${++written}`, { data: { text: 'é\0\ud800' } })),
  );

async function onBroker(work) {
  const { host, username, password } = new URL(broker.url);
  const nats = await connect({
    servers: host,
    user: decodeURIComponent(username),
    pass: decodeURIComponent(password),
  });
  try {
    return await work((await nats.jetstreamManager()).streams, streamName(workspace));
  } finally {
    await nats.close();
  }
}

async function expectStreamToEqualLog() {
  const log = await wholeLog(database, workspace);
  expect(log).toHaveLength(written);
  await eventually(() =>
    onBroker(async (streams, name) => expect((await streams.info(name)).state.last_seq).toBe(written)),
  );
  const messages = await onBroker((streams, name) =>
    Promise.all(log.map(({ position }) => streams.getMessage(name, { seq: position }))),
  );
  expect(messages.map(({ data }) => Buffer.from(data).toString())).toEqual(log.map(({ body }) => body));
  expect(messages[0].subject).toBe(`holdpoint.events.${workspace}.ci.task.messaged.v1`);
}

test('a backlog longer than a page is relayed, each event with its bytes and at its position', async () => {
  await write(620);
  await startRelay();
  await expectStreamToEqualLog();
});

test('a workspace that another replica made is found without a nudge', async () => {
  await startRelay();
  workspace = await addWorkspace(database);
  await write(3);
  await expectStreamToEqualLog();
});

test('with many quiet workspaces it looks at only a few, and still finds one that has moved', async () => {
  for (let count = 0; count < 12; count++) await addWorkspace(database);
  const looked = [];
  await startRelay({
    query: (text, values) => (looked.push(values?.[0] ?? 'check'), database.query(text, values)),
  });
  const checks = () => looked.join(' ').split('check');
  const from = checks().length;
  await eventually(() => expect(checks().length).toBeGreaterThan(from + 2));
  await write(3);
  await expectStreamToEqualLog();
  expect(new Set(checks()[from + 1].match(/w\d+/g)).size).toBeLessThan(13);
});

test.each([
  ['a deleted stream', () => onBroker((streams, name) => streams.delete(name))],
  ['a wiped store', () => broker.wipe()],
])('two relays at once mend %s, with no event lost or doubled', async (_, lose) => {
  await write(50);
  const relays = await Promise.all([startRelay(), startRelay()]);
  const race = async () => {
    for (const count of upTo(15)) {
      await write(count);
      for (const relay of relays) relay.nudge(workspace);
    }
  };
  await race();
  await expectStreamToEqualLog();
  await Promise.all([lose(), race()]);
  await expectStreamToEqualLog();
  for (const relay of relays) relay.assertWhole();
});

test('relays that race to refill a stream start inside its bound, with each event at its position', async () => {
  await write(120);
  const relays = await Promise.all([20, 20, 20].map((maxEvents) => newRelay(database, maxEvents)));
  await Promise.all(relays.map((relay) => relay.start()));
  await write(3);
  const log = await wholeLog(database, workspace);
  await eventually(() =>
    onBroker(async (streams, name) => {
      expect((await streams.info(name)).state).toMatchObject({ first_seq: 101, last_seq: 123, messages: 23 });
      for (const { position, body } of log.slice(100))
        expect((await streams.getMessage(name, { seq: position })).string()).toBe(body);
    }),
  );
  for (const relay of relays) relay.assertWhole();
});

test('what is written while the broker is down arrives when it is back', async () => {
  const relay = await startRelay();
  await broker.stop();
  await write(5);
  relay.nudge(workspace);
  await broker.start();
  await expectStreamToEqualLog();
});

describe('a relay that cannot publish', () => {
  async function expectFailure(url, words) {
    const lines = [];
    const own = Logger.create('test', 'warn', { write: (line) => lines.push(line) });
    const bus = await NatsBus.connect({ url, name: 'test', logger });
    const relay = new Relay(database, bus, own);
    cleanUps.push(() => relay.stop().then(() => bus.close()));
    await relay.start();
    await eventually(() => expect(lines.join()).toMatch(words), { timeoutMs: 10_000 });
    expect(relay.failures()[0].seconds).toBeGreaterThan(0);
    return relay;
  }

  test("says that the broker's storage limit is the cause", async () => {
    const jetstream = { store_dir: tempFolder(), max_file_store: 2000 };
    const small = new NatsServer('small', await freePort(), { jetstream });
    cleanUps.push(() => small.kill());
    await small.start();
    await write(50);
    await expectFailure(`nats://127.0.0.1:${small.port}`, /NATS refused to store.*max_file_store/);
  });

  test('says that its stream takes nothing, and goes on once that is mended', async () => {
    await onBroker((streams, name) => streams.add({ name, subjects: [`elsewhere.${workspace}`] }));
    await write(3);
    const relay = await expectFailure(broker.url, /did not take event 1/);
    await onBroker((streams, name) => streams.delete(name));
    await expectStreamToEqualLog();
    await eventually(() => expect(relay.failures()).toEqual([{ workspace, seconds: 0 }]));
  });
});

describe('a log that is behind its stream', () => {
  let older;
  beforeEach(async () => {
    const olderServer = await testDatabase();
    older = await openLog(olderServer.url);
    cleanUps.push(() => older.close().then(olderServer.drop));
    await append(writerOn(older), await addWorkspace(older, workspace), event('e1'));
    await write(3);
  });

  test('is refused at the start, with both positions', async () => {
    await startRelay();
    await expectStreamToEqualLog();
    await expect((await newRelay(older)).start()).rejects.toThrow(/ends at position 1, behind .* at 3/);
  });

  test('is refused though new events have made it longer than the stream', async () => {
    await startRelay();
    await expectStreamToEqualLog();
    await append(writerOn(older), workspace, ...upTo(4).map((n) => event(`other${n}`)));
    await expect((await newRelay(older)).start()).rejects.toThrow('differs from');
    await expectStreamToEqualLog();
  });

  test('is refused while running, for that workspace only, until the database is back', async () => {
    let current = database;
    const relay = await startRelay({ query: (text, values) => current.query(text, values) });
    await expectStreamToEqualLog();
    current = older;
    await eventually(() => expect(() => relay.assertWhole(workspace)).toThrow('behind'));
    expect(() => relay.assertWhole()).toThrow('behind');
    expect(() => relay.assertWhole('another')).not.toThrow();
    current = database;
    await eventually(() => relay.assertWhole());
  });
});
