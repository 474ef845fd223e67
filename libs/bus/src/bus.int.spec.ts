// What every bus promises. What only NATS does is tested in nats/.
import { COMMANDS, ExactNumber, ProblemError } from '@holdpoint/contracts';
import { eventually } from '@holdpoint/testing';
import { currentTraceparent, withTraceparent } from '@holdpoint/tracing';
import { NoResponders } from './index';
import { logger, positionsIn, TRANSPORTS, upTo } from './transports.fixture';

const failure = (promise) =>
  promise.then(
    () => Promise.reject(new Error('It did not fail.')),
    (error) => error,
  );

describe.each(Object.keys(TRANSPORTS))('on %s', (name) => {
  let transport, bus, opened;

  async function open() {
    opened.push(await transport.connect());
    return opened.at(-1);
  }
  const mask = (value, options?) => bus.request(COMMANDS.mask, { value, patterns: [] }, options);

  beforeAll(async () => (transport = await TRANSPORTS[name]()));
  afterAll(() => transport.dispose());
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

  describe('a message', () => {
    async function hear(subject, options?) {
      const heard = [];
      await (
        await open()
      ).subscribe(subject, ({ data }) => void heard.push(Buffer.from(data).toString()), options);
      return heard;
    }

    test('reaches every subscription that matches, in order, and one member of a queue', async () => {
      const heard = await Promise.all(['a.b', 'a.*', 'a.>'].map((subject) => hear(subject)));
      const members = [await hear('a.b', { queue: 'q' }), await hear('a.b', { queue: 'q' })];
      for (const subject of ['a', 'b.b', 'a.b.c', 'a.c', 'a.b']) bus.publish(subject, subject);
      await eventually(() =>
        expect([...heard, members.flat()]).toEqual([
          ['a.b'],
          ['a.c', 'a.b'],
          ['a.b.c', 'a.c', 'a.b'],
          ['a.b'],
        ]),
      );
    });

    test('whose handler throws is logged, and the next one still comes', async () => {
      await bus.subscribe('a', () => Promise.reject(new Error('Oops.')));
      for (const text of ['1', '2']) bus.publish('a', text);
      await eventually(() => expect(logger.error).toHaveBeenCalledTimes(2));
    });

    test('is not heard by a service that has closed', async () => {
      const closed = await open();
      await closed.answer(COMMANDS.mask, async (request) => request);
      await closed.close();
      expect(closed.isConnected).toBe(false);
      expect((await failure(mask(''))).cause).toBeInstanceOf(NoResponders);
    });
  });

  describe('a stream', () => {
    let [workspaces, workspace, stream] = [0];
    const logged = (count) =>
      transport.log(
        workspace,
        upTo(count).map((position) => ({ position, body: `é ${position}` })),
      );
    const pull = (service = 'test') => stream.consumer(service).next(new AbortController().signal);
    async function publish(count) {
      await stream.lastPosition();
      expect(await stream.publish(await logged(count))).toBe(true);
    }
    beforeEach(() => (stream = bus.eventStream((workspace = `w${++workspaces}`))));

    test('is announced and listed once it has been asked for', async () => {
      const announced = jest.fn();
      await bus.onStreamNews(announced);
      expect(await pull()).toBeUndefined();
      expect(await stream.lastPosition({ readOnly: true })).toBe(0);
      expect(await bus.workspaces()).not.toContain(workspace);
      await stream.lastPosition();
      expect(await bus.workspaces()).toContain(workspace);
      await eventually(() => expect(announced).toHaveBeenCalled());
    });

    test('takes an event only at its own position, the first included', async () => {
      const [first, second, third] = await logged(3);
      expect(await stream.lastPosition()).toBe(0);
      expect(await stream.publish([second, third])).toBe(false);
      expect(await stream.publish([first, second])).toBe(true);
      expect(await stream.publish([first])).toBe(false);
      expect(await stream.publish([{ ...first, subject: first.subject.replace('.ci.', '.other.') }])).toBe(
        false,
      );
      expect(await stream.lastPosition()).toBe(2);
      expect([await stream.bodyAt(2), await stream.bodyAt(3)]).toEqual([second.body, undefined]);
    });

    test('holds each event once when two relays race', async () => {
      const all = await logged(200);
      const relay = async (own) => {
        for (let last; (last = await own.lastPosition()) < 200;)
          await own.publish(all.slice(last, last + 30));
      };
      await Promise.all([bus, await open()].map((each) => relay(each.eventStream(workspace))));
      expect((await pull()).map(({ position, body }) => [position, body])).toEqual(
        all.map(({ position, body }) => [position, body]),
      );
    });

    test('delivers again what was released or left alone, and never what was acknowledged or parked', async () => {
      await publish(4);
      expect(await stream.lag('test')).toBeUndefined();
      const [acknowledged, parked, released] = await pull();
      acknowledged.ack();
      parked.park();
      released.release();
      await eventually(async () => expect(await stream.lag('test')).toBe(2));
      const again = [];
      await eventually(async () => {
        for (const delivery of await pull()) {
          again.push(delivery.position);
          delivery.ack();
        }
        expect(again).toEqual([3, 4]);
      });
      expect(positionsIn(await pull('another'))).toEqual(upTo(4));
    });

    test("keeps each service's place through a restart", async () => {
      await publish(3);
      const [first, second, third] = await pull();
      first.ack();
      second.ack();
      third.release();
      await eventually(async () => expect(await stream.lag('test')).toBe(1));
      await bus.close();
      await transport.restart();
      stream = (await open()).eventStream(workspace);
      expect(await stream.lastPosition()).toBe(3);
      expect(positionsIn(await pull())).toEqual([3]);
    });

    test('that is removed takes its consumers with it, for good', async () => {
      await publish(2);
      (await pull()).forEach((delivery) => delivery.ack());
      await bus.close();
      await transport.restart();
      await (await open()).eventStream(workspace).remove();
      expect(await opened.at(-1).workspaces()).not.toContain(workspace);
      await transport.restart();
      stream = (await open()).eventStream(workspace);
      await stream.publish((await logged(2)).slice(await stream.lastPosition()));
      expect(positionsIn(await pull())).toEqual([1, 2]);
    });
  });
});
