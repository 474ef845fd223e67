import { eventSubject } from '@holdpoint/contracts';
import {
  eventually,
  freePort,
  ServerProgram,
  startStack,
  tempFolder,
  testBroker,
  testDatabase,
} from '@holdpoint/testing';
import { connectAsService, holdpoint, logOf, tablesOf } from '../servers.fixture';
import { appendMalformedEvent } from './malformed.fixture';
import { Scrape } from './prometheus.fixture';

const MALFORMED = "The event's data.dueAt is malformed.";

/** `holdpoint admin parked --json`, and what it printed. */
const parkedCommand =
  (folder: string, env?: Record<string, string>) =>
  async (...args: string[]) => {
    const { exitCode, stdout, stderr } = await holdpoint(
      ['admin', 'parked', ...args, '--data', folder, '--json'],
      env,
    );
    return { exitCode, items: stdout ? JSON.parse(stdout).items : undefined, stderr };
  };
const soon = <T>(check: () => Promise<T>) => eventually(check, { timeoutMs: 90_000 });

test('on the embedded default a parked event is listed, outlives a kill, is retried and is dismissed', async () => {
  const port = await freePort();
  const stack = await startStack({ embedded: true, env: { HOLDPOINT_METRICS_PORT: `${port}` } });
  const parked = parkedCommand(stack.folder);
  const gauge = async () => (await Scrape.of(port)).sum('holdpoint_parked_events');
  try {
    const position = await appendMalformedEvent(stack);
    const place = { workspace: 'default', service: 'timeout-service', position };
    await soon(async () => expect(await gauge()).toBe(1));
    expect((await tablesOf(stack))['gate.parked'].join()).not.toContain('moon');
    await stack.server.stop('SIGKILL');
    await stack.server.start();

    const { stdout } = await holdpoint(['admin', 'parked', '--data', stack.folder]);
    expect(stdout).toMatch(
      new RegExp(
        `default +timeout-service +${position} +holdpoint.gate.postponed.v1 .* UTC +0 +${MALFORMED}`,
      ),
    );
    expect(await parked('retry', `${position}`)).toMatchObject({
      exitCode: 65,
      items: [{ ...place, result: 'failed', reason: MALFORMED }],
    });
    expect((await parked()).items).toMatchObject([{ ...place, retries: 1, isRetrying: false }]);

    expect(await parked('dismiss')).toMatchObject({ exitCode: 64, stderr: expect.stringContaining('--all') });
    expect(await parked('dismiss', `${position}`, '--service', 'audit-service')).toMatchObject({
      exitCode: 66,
    });
    expect(await parked('dismiss', `${position}`)).toMatchObject({ exitCode: 0, items: [place] });
    expect(await gauge()).toBeUndefined();
  } finally {
    await stack.stop();
  }
});

describe('with each service in its own process', () => {
  let database, broker, gate, timeout, parked, env;
  const folder = tempFolder();

  beforeAll(async () => {
    [database, broker] = [await testDatabase(), await testBroker()];
    env = { DATABASE_URL: database.url, NATS_URL: broker.url };
    const serve = async (name: string) => {
      const port = await freePort();
      return new ServerProgram(
        ['serve', name, '--data', folder, '--port', `${port}`],
        env,
        `http://127.0.0.1:${port}`,
      );
    };
    [gate, timeout] = [await serve('gate-service'), await serve('timeout-service')];
    await Promise.all([gate.start({ path: '/healthz' }), timeout.start()]);
    parked = parkedCommand(folder, { DATABASE_URL: database.url });
  });
  afterAll(async () => {
    await Promise.all([gate?.stop(), timeout?.stop()]);
    await Promise.all([broker?.dispose(), database?.drop()]);
  });

  test("a retry takes the log's copy of an event that the stream has damaged, and waits for its service", async () => {
    const stack = { databaseUrl: database.url };
    const nats = await connectAsService(broker.url);
    const { streams } = await nats.jetstreamManager();
    const position = (await logOf(stack)).length + 1;
    await soon(async () =>
      expect((await streams.info('holdpoint-default')).state.last_seq).toBe(position - 1),
    );
    await gate.stop();
    await holdpoint(['admin', 'token'], env);
    await nats.jetstream().publish(eventSubject('default', null, 'holdpoint.token.issued.v1'), 'damaged');
    await nats.close();
    await eventually(() => expect(timeout.output).toContain('Cannot park events yet'));
    await gate.start({ path: '/healthz' });
    const place = { workspace: 'default', service: 'timeout-service', position };
    await soon(async () =>
      expect((await parked()).items).toMatchObject([{ ...place, reason: 'The message is not an event.' }]),
    );

    await timeout.stop();
    expect(await parked('retry', '--all', '--wait', '2')).toMatchObject({
      exitCode: 75,
      items: [{ ...place, result: 'waiting' }],
    });
    await timeout.start();
    await soon(async () => expect(await parked()).toMatchObject({ exitCode: 0, items: [] }));
  });

  test('a position in two workspaces must be told apart, and a replay does not undo a dismissal', async () => {
    const stack = { databaseUrl: database.url };
    await holdpoint(['workspaces', 'add', 'other'], env);
    const position = await appendMalformedEvent(stack);
    while ((await appendMalformedEvent(stack, 'other')) < position);
    await soon(async () => expect((await parked('list', `${position}`)).items).toHaveLength(2));
    expect(await parked('dismiss', `${position}`)).toMatchObject({
      exitCode: 64,
      stderr: expect.stringContaining('--workspace'),
    });
    await parked('dismiss', '--all', '--workspace', 'other');

    const timesParked = () => timeout.output.split('Parked an event').length - 1;
    const before = timesParked();
    await broker.wipe();
    await soon(async () => expect(timesParked()).toBeGreaterThanOrEqual(2 * before - 1));
    expect((await parked()).items).toMatchObject([{ workspace: 'default', position }]);
  });
});
