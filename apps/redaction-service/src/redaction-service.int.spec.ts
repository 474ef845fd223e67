import { NatsBus } from '@holdpoint/bus';
import { COMMANDS, readJson, writeJson } from '@holdpoint/contracts';
import { Logger } from '@holdpoint/service';
import { freePort, ServerProgram, testBroker } from '@holdpoint/testing';

const SECRET = 'Zq8xK2vB7nTw4RdY';
const TIMEOUT = { timeoutMs: 30_000 };
let broker, service, bus;

beforeAll(async () => {
  broker = await testBroker();
  // The worker thread runs built code, so the service does too.
  const port = await freePort();
  service = new ServerProgram(
    ['serve', 'redaction-service', '--port', `${port}`],
    { NATS_URL: broker.url },
    `http://127.0.0.1:${port}`,
  );
  await service.start();
  bus = await NatsBus.connect({ url: broker.url, name: 'test', logger: Logger.create('test', 'silent') });
});

afterAll(async () => {
  await bus?.close();
  await service?.stop();
  await broker?.dispose();
});

const inspect = (name, args) =>
  bus.request(
    COMMANDS.inspect,
    {
      request: { task: { key: 'task' }, callId: 'call', ask: { kind: 'tool', name, args } },
      patterns: [],
    },
    TIMEOUT,
  );

test('a call comes back masked, with its danger', async () => {
  const answer = await inspect('Bash', { command: `mysql -p${SECRET} -e 'DROP DATABASE shop'` });
  expect(answer.request.ask.args).toEqual({ command: `mysql -p[masked:password] -e 'DROP DATABASE shop'` });
  expect(answer.inspection.findings).toMatchObject([
    { family: 'data_loss', excerpt: expect.stringContaining('DROP') },
  ]);
  expect(JSON.stringify(answer)).not.toContain(SECRET);
});

test('arguments with nothing to mask come back exactly as they were sent', async () => {
  const args = '{"__proto__":{"a":1},"amount":9007199254740993}';
  expect(writeJson((await inspect('pay', readJson(args))).request.ask.args)).toBe(args);
});

test("a note is masked with the workspace's patterns", async () => {
  const patterns = [{ name: 'staff', pattern: 'EMP-\\d+' }];
  expect(await bus.request(COMMANDS.mask, { value: { note: 'ask EMP-12' }, patterns })).toEqual({
    value: { note: 'ask [masked:staff]' },
    masked: true,
  });
});

test('a broken pattern is reported when checked, and refuses a call that carries it', async () => {
  const patterns = [{ name: 'broken', pattern: '[' }];
  const { errors } = await bus.request(COMMANDS.checkPatterns, { patterns });
  expect(errors).toMatchObject([{ path: ['patterns', 0, 'pattern'] }]);
  await expect(bus.request(COMMANDS.mask, { value: 'a', patterns })).rejects.toMatchObject({
    code: 'invalid_request',
  });
});

describe('a large request', () => {
  const padding = 'a '.repeat(20_000);

  test('does not keep a small one waiting', async () => {
    const value = 'https://app:Zq8xK2vB@db.example.com '.repeat(20_000);
    const answered = [];
    await Promise.all([
      bus.request(COMMANDS.mask, { value, patterns: [] }, TIMEOUT).then(() => answered.push('large')),
      inspect('Bash', { command: 'ls' }).then(() => answered.push('small')),
    ]);
    expect(answered).toEqual(['small', 'large']);
  });

  test('is masked and judged like a small one, and keeps its exact numbers', async () => {
    const args = (password) =>
      `{"__proto__":{"a":1},"amount":9007199254740993,"padding":"${padding}","command":"mysql -p${password} -e 'DROP DATABASE shop'"}`;
    const { request, inspection } = await inspect('Bash', readJson(args(SECRET)));
    expect(writeJson(request.ask.args)).toBe(args('[masked:password]'));
    expect(inspection.findings).toMatchObject([{ family: 'data_loss' }]);
  });

  test('is refused with the same problem as a small one', async () => {
    const patterns = [{ name: 'broken', pattern: '[' }];
    const problemOf = (value) =>
      bus.request(COMMANDS.mask, { value, patterns }, TIMEOUT).catch(({ problem }) => problem);
    expect(await problemOf(padding)).toEqual({ ...(await problemOf('a')), code: 'invalid_request' });
  });
});
