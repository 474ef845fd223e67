import { once } from 'node:events';
import { connect } from 'node:net';
import { Bus, NatsBus } from '@holdpoint/bus';
import { COMMANDS } from '@holdpoint/contracts';
import { eventually, testBroker } from '@holdpoint/testing';
import { currentTraceparent } from '@holdpoint/tracing';
import { Controller, Get } from '@nestjs/common';
import { MessagePattern } from '@nestjs/microservices';
import { z } from 'zod';
import { Logger, Readiness, startService } from './index';

const listen = { host: '127.0.0.1', port: 0 };
let broker, bus, services, steps, on, injected;

const step = (name) => (steps.push(name), on[name]?.());

@Controller()
class Probe {
  constructor(bus: Bus, readiness: Readiness, logger: Logger) {
    injected = { bus, readiness, logger };
  }
  onModuleInit = () => step('init');
  onApplicationBootstrap = () => step('bootstrap');
  onModuleDestroy = () => step('destroy');
  onApplicationShutdown = () => step('shutdown');

  @Get('work')
  work() {
    return step('http');
  }

  @MessagePattern(COMMANDS.describeReviewer.subject)
  describe() {
    return step('command');
  }
}

async function start({ providers = [], http, env, ...options } = {}) {
  const module = () => ({ module: class Test {}, controllers: [Probe], providers });
  const definition = { name: 'test-service', settings: z.object({}), module, http };
  env = { NATS_URL: broker.url, HOLDPOINT_LOG_LEVEL: 'silent', ...env };
  services.push(await startService(definition, { env, ...options }));
  return services.at(-1);
}
const command = () => bus.request(COMMANDS.describeReviewer, {});

function latch() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { open, opened };
}

beforeAll(async () => {
  broker = await testBroker();
  bus = await NatsBus.connect({ url: broker.url, name: 'test', logger: Logger.create('test', 'silent') });
});
beforeEach(() => void ([services, steps, on] = [[], [], {}]));
afterEach(async () => {
  await Promise.all(services.map((service) => service.stop()));
  jest.restoreAllMocks();
});
afterAll(() => bus.close().then(() => broker.dispose()));

test.each([[{}], [{ listen }]])(
  'each hook runs once, and messages are taken only in between: %j',
  async (options) => {
    on.init = () => expect(command()).rejects.toThrow('is not running');
    on.destroy = command;
    on.shutdown = () =>
      injected.bus.request(COMMANDS.describeReviewer, {}).catch(({ cause }) => steps.push(cause.name));
    const service = await start(options);
    expect(service.url !== undefined).toBe('listen' in options);
    await Promise.all([service.stop(), service.stop()]);
    expect(steps).toEqual(['init', 'bootstrap', 'destroy', 'command', 'shutdown', 'NoResponders']);
    expect(injected.bus.isConnected).toBe(false);
  },
);

test('stopping finishes the work under way, and does not wait for idle connections', async () => {
  const stderr = jest.spyOn(process.stderr, 'write').mockReturnValue(true);
  const work = latch();
  on.http = on.command = () => work.opened.then(() => (steps.push('answered'), 'done'));
  const { url, stop } = await start({ listen, env: { HOLDPOINT_LOG_LEVEL: 'INFO' } });
  const silent = connect(Number(new URL(url).port), listen.host);
  const answers = Promise.all([fetch(`${url}/work`).then((response) => response.text()), command()]);
  await eventually(() => expect(steps).toHaveLength(4));
  const stopped = stop();
  await once(silent, 'close');
  work.open();
  await stopped;
  expect(await answers).toEqual(['done', 'done']);
  expect(steps.slice(4)).toEqual(['destroy', 'answered', 'answered', 'shutdown']);
  // Running out the grace period would be logged.
  expect(stderr).not.toHaveBeenCalled();
});

test('a shutdown hook that throws leaves nothing open', async () => {
  on.destroy = () => Promise.reject(new Error('Oops'));
  const { url, stop } = await start({ listen });
  await stop();
  expect(steps).toContain('shutdown');
  await expect(fetch(`${url}/healthz`)).rejects.toThrow();
  expect(injected.bus.isConnected).toBe(false);
});

test('health needs no credentials, and readiness names each check that fails or hangs', async () => {
  const configure = (app) => void app.useGlobalGuards({ canActivate: () => false });
  const { url } = await start({ listen, http: { configure } });
  const status = async (path) => (await fetch(url + path)).status;
  expect(await Promise.all(['/work', '/healthz', '/readyz'].map(status))).toEqual([403, 200, 200]);
  await command();

  injected.readiness.add('database', () => Promise.reject(new Error('hunter2')));
  injected.readiness.add('keys', () => new Promise(() => undefined));
  await broker.stop();
  await eventually(() => expect(injected.bus.isConnected).toBe(false));
  const response = await fetch(`${url}/readyz`);
  await broker.start();
  await eventually(() => expect(bus.isConnected).toBe(true));
  expect(response.headers.get('retry-after')).toBe('1');
  expect(response.headers.get('content-type')).toContain('application/problem+json');
  expect(await response.json()).toMatchObject({
    status: 503,
    detail: expect.stringContaining(': bus, database, keys.'),
  });
  expect(await status('/healthz')).toBe(200);
});

test('a service that is stopping is not ready', async () => {
  const { url, stop } = await start({ listen });
  on.destroy = async () => steps.push((await fetch(`${url}/readyz`)).status);
  await stop();
  expect(steps).toContain(503);
});

test("with tracing off, a request is still handled in its caller's trace", async () => {
  on.http = currentTraceparent;
  const { url } = await start({ listen });
  const traceparent = currentTraceparent();
  expect(await (await fetch(`${url}/work`, { headers: { traceparent } })).text()).toBe(traceparent);
});

describe('a failed start', () => {
  test('names a taken port, and cleans up', async () => {
    const port = Number(new URL((await start({ listen })).url).port);
    steps = [];
    await expect(start({ listen: { ...listen, port } })).rejects.toThrow(
      `Cannot listen on port ${port} of 127.0.0.1: it is already in use. Stop the program that has it, or choose another port.`,
    );
    expect(steps).toEqual(['init', 'bootstrap', 'destroy', 'shutdown']);
    expect(injected.bus.isConnected).toBe(false);
  });

  test("rejects with a hook's own error", async () => {
    const error = new Error('The log is behind the broker.');
    on.init = () => Promise.reject(error);
    await expect(start()).rejects.toBe(error);
    expect(steps).toEqual(['init', 'destroy', 'shutdown']);
  });

  test("closes what was made before and after a provider's factory threw", async () => {
    const [error, close, late] = [new Error('No key.'), jest.fn(), latch()];
    const providers = [
      { provide: 'early', useFactory: () => ({ close }) },
      { provide: 'late', useFactory: () => late.opened },
      { provide: 'key', useFactory: () => Promise.reject(error), inject: ['early'] },
    ];
    await expect(start({ providers })).rejects.toBe(error);
    late.open({ close });
    await eventually(() => expect(close).toHaveBeenCalledTimes(2));
  });

  test('names the common settings that are wrong', async () => {
    const env = { NATS_URL: '', HOLDPOINT_LOG_LEVEL: 'loud' };
    await expect(start({ env })).rejects.toThrow(
      /NATS_URL is not set.*\n.*HOLDPOINT_LOG_LEVEL must be one of/,
    );
  });
});

describe('a start that fails in one hook', () => {
  it('stops the others only once they have started, or what they start would keep the process alive', async () => {
    const slow = {
      async onModuleInit() {
        await bus.workspaces();
        step('slow init');
      },
      onModuleDestroy: () => step('slow destroy'),
    };
    const failing = { onModuleInit: () => Promise.reject(new Error('Postgres went away')) };
    const providers = [
      { provide: 'slow', useFactory: () => slow },
      { provide: 'failing', useFactory: () => failing },
    ];

    await expect(start({ providers })).rejects.toThrow('Postgres went away');

    expect(steps.filter((name) => name.startsWith('slow'))).toEqual(['slow init', 'slow destroy']);
  });
});
