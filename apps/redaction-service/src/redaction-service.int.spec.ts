import { NatsBus } from '@holdpoint/bus';
import { COMMANDS, readJson, writeJson } from '@holdpoint/contracts';
import { Logger, startService } from '@holdpoint/service';
import { testBroker } from '@holdpoint/testing';
import { redactionService } from './index';

const SECRET = 'Zq8xK2vB7nTw4RdY';
let broker, service, bus;

beforeAll(async () => {
  broker = await testBroker();
  service = await startService(redactionService, {
    env: { NATS_URL: broker.url, HOLDPOINT_LOG_LEVEL: 'silent' },
  });
  bus = await NatsBus.connect({ url: broker.url, name: 'test', logger: Logger.create('test', 'silent') });
});

afterAll(async () => {
  await bus?.close();
  await service?.stop();
  await broker?.dispose();
});

const inspect = (name, args) =>
  bus.request(COMMANDS.inspect, {
    request: { task: { key: 'task' }, callId: 'call', ask: { kind: 'tool', name, args } },
    patterns: [],
  });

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
