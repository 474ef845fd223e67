import { COMMANDS, eventSubject, ExactNumber, ProblemError, runnerNames } from '@holdpoint/contracts';
import { eventually, freePort, tcpProxy, testBroker } from '@holdpoint/testing';
import { connect } from 'nats';
import { currentTraceparent, NatsBus, NoResponders, withTraceparent } from '../index';
import { parseAddress } from './address';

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

describe('a command', () => {
  test('keeps exact numbers, NUL and lone surrogates, both ways', async () => {
    await bus.answer(COMMANDS.mask, async (request) => request);
    const value = { id: new ExactNumber('12345678901234567890'), text: '\0 \ud800 \uFEFF é' };
    expect((await mask(value)).value).toEqual(value);
  });

  test('is validated before its handler sees it', async () => {
    const handler = jest.fn();
    await bus.answer(COMMANDS.readGate, handler);
    const { problem } = await failure(bus.request(COMMANDS.readGate, { workspace: 'No!', gateId: 'a' }));
    expect(problem).toMatchObject({ code: 'invalid_request', errors: [{ path: ['workspace'] }] });
    expect(handler).not.toHaveBeenCalled();
  });

  test("throws the other side's problem, and hides any other error", async () => {
    const refusal = new ProblemError('already_settled', 'Too late.', { gate: { id: 'g' } });
    await bus.answer(COMMANDS.mask, ({ value }) => Promise.reject(value ? new Error(value) : refusal));
    expect((await failure(mask(null))).problem).toEqual(refusal.problem);
    expect(logger.error).not.toHaveBeenCalled();
    expect((await failure(mask('hunter2'))).problem).toMatchObject({
      code: 'internal',
      detail: expect.not.stringContaining('hunter2'),
    });
    expect(logger.error).toHaveBeenCalledTimes(1);
  });

  test('is too_large when the broker would not take it or its answer', async () => {
    const huge = 'x'.repeat(bus.maxPayloadBytes);
    await bus.answer(COMMANDS.mask, async () => ({ value: huge }));
    expect(await failure(mask(huge))).toMatchObject({
      code: 'too_large',
      message: expect.stringContaining('request'),
    });
    expect(await failure(mask(''))).toMatchObject({
      code: 'too_large',
      message: expect.stringContaining('answer'),
    });
  });

  test('is unavailable when nobody answers, and says whether anybody listens', async () => {
    expect(await failure(mask(''))).toMatchObject({ code: 'unavailable', cause: expect.any(NoResponders) });
    await bus.subscribe(COMMANDS.mask.subject, () => undefined);
    const late = await failure(mask('', { timeoutMs: 20 }));
    expect(late.code).toBe('unavailable');
    expect(late.cause).not.toBeInstanceOf(NoResponders);
  });

  test("goes to one replica, in the caller's trace", async () => {
    const handler = jest.fn(async () => currentTraceparent());
    await bus.answer(COMMANDS.mask, handler);
    await (await open()).answer(COMMANDS.mask, handler);
    const parent = currentTraceparent();
    expect(await withTraceparent(parent, () => mask(''))).toBe(parent);
    expect(await mask('')).not.toBe(parent);
    expect(handler).toHaveBeenCalledTimes(2);
  });
});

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

  test('takes an event only at its own position, the first included', async () => {
    const stream = bus.eventStream('order');
    expect(await stream.lastPosition()).toBe(0);
    expect(await stream.publish(events('order', [2, 3]))).toBe(false);
    expect(await stream.publish(events('order', [1, 2]))).toBe(true);
    expect(await stream.publish(events('order', [1]))).toBe(false);
    expect(await stream.publish(events('order', [1], 'other'))).toBe(false);
    expect(await stream.lastPosition()).toBe(2);
  });

  test('holds each event once when two relays race', async () => {
    const all = events(
      'race',
      Array.from({ length: 200 }, (_, index) => index + 1),
    );
    const relay = async (stream) => {
      for (let last; (last = await stream.lastPosition()) < 200;)
        await stream.publish(all.slice(last, last + 30));
    };
    await Promise.all([bus, await open()].map((each) => relay(each.eventStream('race'))));
    const deliveries = await bus.eventStream('race').consumer('test').next(new AbortController().signal);
    expect(deliveries.map(({ position, body }) => [position, body])).toEqual(
      all.map(({ position, body }) => [position, body]),
    );
  });

  test('starts again from nothing after a wipe', async () => {
    const stream = bus.eventStream('wiped');
    await stream.lastPosition();
    await stream.publish(events('wiped', [1]));
    await broker.wipe();
    await eventually(async () => expect(await stream.publish(events('wiped', [2]))).toBe(false));
    expect(await stream.lastPosition()).toBe(0);
    expect(await stream.publish(events('wiped', [1, 2]))).toBe(true);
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
