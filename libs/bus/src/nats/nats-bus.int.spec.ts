import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { COMMANDS, eventSubject, runnerNames } from '@holdpoint/contracts';
import { eventually, freePort, tcpProxy, testBroker } from '@holdpoint/testing';
import { connect } from 'nats';
import { NatsBus } from '../index';
import { parseAddress } from './address';
import { shutConfig } from './late-start';

const logger = { debug: jest.fn(), info: jest.fn(), warn: jest.fn(), error: jest.fn() };
let broker, bus, opened;

async function open(url = broker.url) {
  opened.push(await NatsBus.connect({ url, name: 'test', logger }));
  return opened.at(-1);
}
const mask = (value, options?) => bus.request(COMMANDS.mask, { value, patterns: [] }, options);
const failure = (promise) =>
  promise.then(
    () => Promise.reject(new Error('It did not fail.')),
    (error) => error,
  );

beforeAll(async () => (broker = await testBroker()));
afterAll(() => broker.dispose());
beforeEach(async () => {
  jest.clearAllMocks();
  opened = [];
  bus = await open();
});
afterEach(() => Promise.all(opened.map((each) => each.close())));

describe('the connection', () => {
  test('names the host, the cause and the remedy when it fails, and never the password', async () => {
    const { host } = new URL(broker.url);
    expect((await failure(open(`nats://ann:hunter2@${host}`))).message).toBe(
      `Cannot use NATS at nats://${host}: it refused the credentials. Check the user and password in NATS_URL.`,
    );
    const nowhere = `127.0.0.1:${await freePort()}`;
    expect((await failure(open(`nats://ann:hunter2@${nowhere}`))).message).toBe(
      `Cannot use NATS at nats://${nowhere}: connection refused. Check that it is running and that NATS_URL is right.`,
    );
  });

  test('refuses requests during an outage, and comes back with its subscriptions', async () => {
    const reconnected = jest.fn();
    bus.onReconnect(reconnected);
    await bus.answer(COMMANDS.mask, async (request) => request);
    await broker.stop();
    await eventually(() => expect(bus.isConnected).toBe(false));
    expect((await failure(mask('', { timeoutMs: 600_000 }))).code).toBe('unavailable');
    expect(bus.maxPayloadBytes).toBeGreaterThan(0);
    bus.publish('anywhere', 'lost');
    await broker.start();
    await eventually(() => expect(reconnected).toHaveBeenCalledTimes(1));
    expect((await mask('back')).value).toBe('back');
  });

  test('closes even when the network has gone quiet', async () => {
    const url = new URL(broker.url);
    const proxy = await tcpProxy(Number(url.port));
    url.port = `${proxy.port}`;
    const stalled = await open(url.href);
    proxy.stall();
    await stalled.close();
    expect(stalled.isConnected).toBe(false);
    expect(() => stalled.publish('anywhere', 'lost')).not.toThrow();
    await proxy.close();
  });
});

describe('a stream', () => {
  const events = (workspace, positions, agent = 'ci') =>
    positions.map((position) => ({
      position,
      subject: eventSubject(workspace, agent, 'holdpoint.gate.requested.v1'),
      body: `${position}`,
    }));

  test('starts again from nothing after a wipe', async () => {
    const stream = bus.eventStream('wiped');
    await stream.lastPosition();
    await stream.publish(events('wiped', [1]));
    await broker.wipe();
    await eventually(async () => expect(await stream.publish(events('wiped', [2]))).toBe(false));
    expect(await stream.lastPosition()).toBe(0);
    expect(await stream.publish(events('wiped', [1, 2]))).toBe(true);
  });

  test('holds a stream to its count, and to its size once it is half that, and says what it holds', async () => {
    const stream = bus.eventStream('bounded');
    await stream.lastPosition();
    expect(await stream.extent()).toMatchObject({ first: 1, last: 0 });
    await stream.publish(events('bounded', [1, 2, 3, 4, 5, 6]));
    await stream.limit({ events: 4, bytes: 1e15 });
    const { bytes, ...extent } = await stream.extent();
    expect(extent).toMatchObject({ first: 3, last: 6 });
    await stream.limit({ events: 4, bytes: bytes - 1 });
    expect(await stream.publish(events('bounded', [7]))).toBe(true);
    expect(await stream.extent()).toMatchObject({ first: 5, last: 7 });
    expect(await stream.bodyAt(4)).toBeUndefined();
  });

  test('names the last erased event that it had pushed out, and none that it has overwritten', async () => {
    const stream = bus.eventStream('pushed');
    await stream.lastPosition();
    await stream.publish(events('pushed', [1, 2, 3, 4, 5, 6]).map((event) => ({ ...event, body: '{}' })));
    await stream.limit({ events: 4, bytes: 1e15 });
    await stream.expire({ days: 1, until: 3 });
    expect(await stream.erase([3, 4])).toBe(0);
    expect(await stream.erase([1, 2, 3, 5])).toBe(2);
    expect(await stream.extent()).toMatchObject({ first: 6, overflowed: 2 });
  });

  test('leaves nothing on the disk of what it expires, and goes on after a restart', async () => {
    const stream = bus.eventStream('aged');
    const texts = ['first-of-jane', 'second-of-jane', 'third-of-jane'];
    const onDisk = () => {
      const files = readdirSync(broker.storeFolder, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile() && entry.name.endsWith('.blk'))
        .map((entry) => readFileSync(join(entry.parentPath, entry.name)));
      return texts.filter((text) => files.some((file) => file.includes(text)));
    };
    async function restart() {
      await broker.stop();
      await eventually(() => expect(bus.isConnected).toBe(false));
      await broker.start();
      return eventually(() => stream.extent());
    }
    await stream.lastPosition();
    await stream.publish(events('aged', [1, 2, 3]).map((event, at) => ({ ...event, body: texts[at] })));
    await Promise.all([stream.expire({ days: 1, until: 2 }), stream.expire({ days: 1, until: 2 })]);
    expect(onDisk()).toEqual(['third-of-jane']);
    expect(await restart()).toMatchObject({ first: 3, last: 3 });
    expect(await stream.expire({ days: 0, until: 0 })).toBe(true);
    expect(onDisk()).toEqual([]);
    expect(await restart()).toMatchObject({ first: 4, last: 3 });
    expect(await stream.publish(events('aged', [4]))).toBe(true);
  });

  test('opens a stream whose maker died while starting it late', async () => {
    const nats = await connect(parseAddress(broker.url).options);
    opened.push(nats);
    const { streams } = await nats.jetstreamManager();
    await streams.add({ name: 'holdpoint-late', ...shutConfig('late', 41) });
    const stream = bus.eventStream('late');
    expect(await stream.extent()).toBeUndefined();
    expect(await stream.lastPosition({ startAfter: async () => 99 })).toBe(41);
    expect(await stream.publish(events('late', [42, 43]))).toBe(true);
    expect(await stream.extent()).toMatchObject({ first: 42, last: 43 });
  });

  test("gives a runner's consumer its own agent's events, from the start", async () => {
    const stream = bus.eventStream('runners');
    await stream.lastPosition();
    await stream.publish([...events('runners', [1], 'other'), ...events('runners', [2])]);
    await stream.addRunnerConsumer('ci');
    await stream.addRunnerConsumer('ci');
    const nats = await connect(parseAddress(broker.url).options);
    opened.push(nats);
    const names = runnerNames('runners', 'ci').events;
    const consumer = await nats.jetstream().consumers.get(names.stream, names.consumer);
    expect((await consumer.next()).info).toMatchObject({ streamSequence: 2, pending: 0 });
    await stream.removeRunnerConsumer('ci');
    await stream.removeRunnerConsumer('ci');
    await expect(consumer.info()).rejects.toThrow('consumer not found');
  });
});
