import 'reflect-metadata';
import { once } from 'node:events';
import { catchUp, COMMANDS, ProblemError, retryParked, streamName } from '@holdpoint/contracts';
import { eventually } from '@holdpoint/testing';
import { Controller } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { EventPattern, MessagePattern, Payload } from '@nestjs/microservices';
import { connect } from 'nats';
import { JetStreamTransport, REDELIVER_AFTER_MS, RethrowFilter, Unprocessable } from '../index';
import { SHORT_WAIT_MS } from '../bus';
import { parseAddress } from '../nats/address';
import { PullConsumer } from '../nats/pull-consumer';
import { logger, TRANSPORTS } from '../transports.fixture';

const keepParked = jest.fn();
let transport, bus, apps, handled, onGate, onMask, workspace;
let workspaces = 0;

@Controller()
class Handlers {
  @EventPattern('holdpoint.gate.*')
  async gates(@Payload() events) {
    await onGate(events);
    handled.push(...events.map(({ subject }) => subject));
  }

  @EventPattern('holdpoint.task.ended.v1')
  tasks(@Payload() events) {
    handled.push(...events.map(({ subject }) => `ended ${subject}`));
  }

  @MessagePattern(COMMANDS.mask.subject)
  mask(@Payload() request) {
    return onMask(request);
  }
}

async function start(controller = Handlers) {
  const strategy = new JetStreamTransport({ bus, service: 'test-service', logger });
  const module = { module: class Test {}, controllers: [controller] };
  const app = await NestFactory.createMicroservice(module, { strategy, logger: false, abortOnError: false });
  apps.push(app);
  await app.useGlobalFilters(new RethrowFilter()).listen();
  return app;
}

/** Each event is a gate's id, or `{ subject, type }`, or `{ body }`. */
async function publish(...given) {
  const stream = bus.eventStream(workspace);
  const last = await stream.lastPosition();
  const events = given.map((each, index) => {
    const { subject = each, type = 'holdpoint.gate.requested.v1', body } = each;
    const position = last + index + 1;
    const envelope = {
      specversion: '1.0',
      id: 'e',
      source: '/',
      datacontenttype: 'application/json',
      traceparent: '',
    };
    const event = {
      ...envelope,
      workspace,
      position: `${position}`,
      streamversion: 1,
      type,
      subject,
      time: '',
      data: {},
    };
    return { position, type, body: body ?? JSON.stringify(event) };
  });
  expect(await stream.publish(await transport.log(workspace, events))).toBe(true);
}

const untilAllAcknowledged = () =>
  eventually(async () => expect(await bus.eventStream(workspace).lag('test-service')).toBe(0));

function runOn(name) {
  beforeAll(async () => {
    transport = await TRANSPORTS[name]();
    bus = await transport.connect();
    await bus.answer(COMMANDS.parkEvents, keepParked);
  });
  afterAll(() => bus.close().then(transport.dispose));
}

beforeEach(() => {
  jest.clearAllMocks();
  [apps, handled, onGate, workspace] = [[], [], jest.fn(), `team-${++workspaces}`];
});
afterEach(() => Promise.all(apps.map((app) => app.close())));

describe.each(Object.keys(TRANSPORTS))('on %s', (name) => {
  runOn(name);

  test('a handler gets a batch of the events that match, and the rest are skipped', async () => {
    await publish(
      'a',
      { subject: 't', type: 'holdpoint.task.ended.v1' },
      { subject: 'x', type: 'holdpoint.gateway.v1' },
      'b',
    );
    await start();
    await untilAllAcknowledged();
    expect(handled).toEqual(['a', 'b', 'ended t']);
    expect(onGate).toHaveBeenCalledTimes(1);
  });

  test("replicas share a new workspace's events", async () => {
    await Promise.all([start(), start()]);
    const ids = Array.from({ length: 1000 }, (_, index) => `g${index}`);
    await publish(...ids);
    await untilAllAcknowledged();
    expect(handled.sort()).toEqual(ids.sort());
  });

  test('a failing handler is retried for as long as it fails, with no redelivery and one warning', async () => {
    let firstAt;
    onGate = async () => {
      firstAt ??= Date.now();
      if (Date.now() - firstAt < REDELIVER_AFTER_MS + 200) throw new Error('The database is down.');
    };
    await Promise.all([start(), start()]);
    await publish('a');
    await untilAllAcknowledged();
    expect(handled).toEqual(['a']);
    expect(logger.warn).toHaveBeenCalledTimes(1);
  });

  test('only what can never succeed is parked, listed and logged', async () => {
    onGate = (events) => {
      if (events.some(({ subject }) => subject === 'bad')) throw new Unprocessable('No.');
    };
    await publish('a', { body: 'hunter2' }, 'b', 'bad', { body: '{}' }, 'c', 'd');
    await start();
    await untilAllAcknowledged();
    expect(handled).toEqual(['a', 'b', 'c', 'd']);
    const logged = logger.error.mock.calls.map(([fields]) => fields);
    expect(logged).toMatchObject([2, 5, 4].map((position) => ({ workspace, position })));
    expect(logged[0].err.message).not.toContain('hunter2');
    const reason = 'The message is not an event.';
    const events = [
      { position: 2, reason },
      { position: 5, reason },
      { position: 4, reason: 'No.' },
    ];
    expect(keepParked.mock.calls).toEqual([[{ workspace, service: 'test-service', events }]]);
  });

  test('an event is not parked before it is on the list, and holds up no other meanwhile', async () => {
    keepParked.mockRejectedValueOnce(new ProblemError('unavailable', 'Postgres is not answering.'));
    await publish({ body: '{}' }, 'a');
    await start();
    await eventually(() => expect(logger.warn).toHaveBeenCalled());
    expect(await bus.eventStream(workspace).lag('test-service')).toBe(1);
    await publish('b');
    await untilAllAcknowledged();
    expect(handled).toEqual(['a', 'b']);
    expect(keepParked).toHaveBeenCalledTimes(2);
  });

  test('a retry says why the event still fails, and tells that from an outage', async () => {
    await start();
    await publish('a');
    await untilAllAcknowledged();
    const event = JSON.parse(await bus.eventStream(workspace).bodyAt(1));
    const retry = () => bus.request(retryParked('test-service'), { event });
    onGate.mockRejectedValueOnce(new Unprocessable('No.')).mockRejectedValueOnce(new Error('Down.'));
    expect(await retry()).toEqual({ reason: 'No.' });
    await expect(retry()).rejects.toMatchObject({ code: 'internal' });
    expect(await retry()).toEqual({ reason: null });
    expect(handled).toEqual(['a', 'a']);
  });

  test('of the events that it missed, it handles all that it can and names the rest', async () => {
    await start();
    await publish('a');
    await untilAllAcknowledged();
    const event = JSON.parse(await bus.eventStream(workspace).bodyAt(1));
    const events = [event, null, event].map((each, index) => ({ position: index + 1, event: each }));
    expect(await bus.request(catchUp('test-service'), { events })).toEqual({
      parked: [{ position: 2, reason: 'The message is not an event.' }],
    });
    expect(handled).toEqual(['a', 'a', 'a']);
  });

  test('closing waits for the batch and the command under way', async () => {
    let release;
    const released = new Promise((resolve) => (release = resolve));
    [onGate, onMask] = [jest.fn(() => released), jest.fn(() => released)];
    const app = await start();
    await publish('a');
    const answer = bus.request(COMMANDS.mask, { value: '', patterns: [] });
    await eventually(() => expect([onGate, onMask].map(({ mock }) => mock.calls.length)).toEqual([1, 1]));
    const handledAtClose = app.close().then(() => [...handled]);
    await expect(bus.request(COMMANDS.mask, { value: '', patterns: [] })).rejects.toThrow('is not running');
    release('done');
    expect(await Promise.all([answer, handledAtClose])).toEqual(['done', ['a']]);
    await untilAllAcknowledged();
  });

  test('a batch that is still failing at close goes to the next replica', async () => {
    onGate = jest.fn().mockRejectedValue(new Error('The database is down.'));
    const app = await start();
    await publish('a');
    await eventually(() => expect(onGate).toHaveBeenCalled());
    await app.close();
    onGate = jest.fn();
    await start();
    await eventually(() => expect(handled).toEqual(['a']));
  });

  test("a command's problem keeps its code on the way through Nest", async () => {
    onMask = () => Promise.reject(new ProblemError('forbidden', 'Not you.'));
    await start();
    await expect(bus.request(COMMANDS.mask, { value: '', patterns: [] })).rejects.toMatchObject({
      code: 'forbidden',
    });
  });

  test.each([
    [MessagePattern('holdpoint.service.typo'), 'names no command'],
    [EventPattern('holdpoint.*.decided.v1'), 'would match nothing'],
  ])('a pattern that could never be called fails the start (%#)', async (Pattern, message) => {
    @Controller()
    class Mistaken {
      @Pattern
      handle() {}
    }
    await expect(start(Mistaken)).rejects.toThrow(message);
  });

  test('history is replayed after its stream is removed', async () => {
    await start();
    await publish('a');
    await untilAllAcknowledged();
    await bus.eventStream(workspace).remove();
    await publish('a');
    await eventually(() => expect(handled).toEqual(['a', 'a']));
  });
});

describe('on NATS, which can lose its store,', () => {
  runOn('NATS');

  async function manage(work) {
    const nats = await connect(parseAddress(transport.broker.url).options);
    await work(await nats.jetstreamManager()).finally(() => nats.close());
  }

  test('a wait that the broker has lost is ended when its stream has new events', async () => {
    await bus.eventStream(workspace).lastPosition();
    const real = PullConsumer.prototype.next;
    let lostAtMs;
    jest.spyOn(PullConsumer.prototype, 'next').mockImplementation(function (this: never, signal) {
      if (lostAtMs || this['workspace'] !== workspace) return real.call(this, signal);
      lostAtMs = performance.now();
      return once(signal, 'abort').then(() => []);
    });
    await start();
    await eventually(() => expect(lostAtMs).toBeDefined());
    const now = performance.now.bind(performance);
    jest.spyOn(performance, 'now').mockImplementation(() => now() + SHORT_WAIT_MS);
    await publish('a');
    await eventually(() => expect(handled).toEqual(['a'])).finally(() => jest.restoreAllMocks());
  });

  test.each([
    [
      'its consumer is deleted',
      () => manage(({ consumers }) => consumers.delete(streamName(workspace), 'test-service')),
    ],
    [
      'its stream is deleted',
      () => manage(({ streams }) => streams.delete(streamName(workspace))).then(() => publish('a')),
    ],
    ['the broker is wiped', () => transport.broker.wipe().then(() => eventually(() => publish('a')))],
  ])('history is replayed after %s', async (_, lose) => {
    await start();
    await publish('a');
    await untilAllAcknowledged();
    await lose();
    await eventually(() => expect(handled).toEqual(['a', 'a']));
  });
});
