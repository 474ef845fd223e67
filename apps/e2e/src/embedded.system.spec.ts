import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, startStack } from '@holdpoint/testing';
import { Admin, APPROVE, bash, claimOf, codeOf, expiresIn, request, User } from './api.fixture';
import { Auditor } from './audit/auditor.fixture';
import { PLATFORMS, scene, startFakes } from './chat/chat.fixture';
import { historyOf, holdpoint, logOf, sql, tablesOf } from './servers.fixture';
import { ALLOW_LOOPBACK, Receiver } from './webhooks/receiver.fixture';

jest.setTimeout(180_000);

let stack, fakes, admin, agent;

beforeAll(async () => {
  fakes = await startFakes();
  const env = Object.assign({}, ALLOW_LOOPBACK, ...PLATFORMS.map((name) => fakes[name].env));
  stack = await startStack({ embedded: true, env });
  admin = new Admin(stack);
  agent = new User(stack.url, stack.agentToken, 'default');
});
afterAll(async () => {
  Receiver.stopAll();
  await stack?.stop();
  await Promise.all(PLATFORMS.map((name) => fakes[name].stop()));
});

const operate = (...args) => holdpoint([...args, '--data', stack.folder]);

test('the banner names the embedded parts and their limits', () =>
  eventually(() =>
    expect(stack.server.output).toMatch(/Embedded database.*Embedded bus.*no runners over NATS/s),
  ));

test.each(PLATFORMS)('a tap in %s decides a gate', async (name) => {
  await eventually(() => expect(fakes[name].receivers).toBe(1));
  const { me, open, verdictOn } = await scene(admin, fakes[name]);
  const gate = await open();
  await me.press(gate, 'Approve');
  expect(await verdictOn(gate)).toMatchObject({ status: 'approved' });
  await me.settled(gate, 'Approved');
});

test('a deadline passes by itself, and a webhook is told', async () => {
  const receiver = await Receiver.start();
  const { id: webhook } = await admin.addWebhook({ url: receiver.url, types: ['holdpoint.gate.expired.v1'] });
  const { id } = await agent.openGate(request(expiresIn(1)));
  await receiver.has(1);
  expect(receiver.events).toMatchObject([{ subject: id }]);
  await admin.removeWebhook(webhook);
});

test('an erasure leaves nothing in any table', async () => {
  const { id } = await new Auditor(stack).gate(bash('./notify jane-roe'), 'reject');
  expect(JSON.stringify(await tablesOf(stack))).toContain('jane-roe');
  await admin.eraseGate(id, { reason: 'Asked to be forgotten' });
  expect(JSON.stringify(await tablesOf(stack))).not.toContain('jane-roe');
});

test('what needs NATS is refused, with the remedy, and nothing is logged', async () => {
  const log = await logOf(stack);
  await expect(admin.issueNatsUser('default')).rejects.toThrow(/embedded bus.*over HTTP/);
  expect((await logOf(stack)).slice(log.length).join()).not.toContain('nats-user');
  expect(await operate('serve', 'timeout-service')).toMatchObject({
    exitCode: 78,
    stderr: expect.stringContaining('is embedded'),
  });
});

test.each([
  ['the server', () => undefined],
  ['the server and its database', (pid) => process.kill(-pid, 'SIGKILL')],
])('a SIGKILL of %s under load loses nothing that was acknowledged', async (_, killDatabase) => {
  const receiver = await Receiver.start();
  const { id: webhook } = await admin.addWebhook({
    url: receiver.url,
    types: ['holdpoint.gate.requested.v1'],
  });
  const acknowledged = new Map();
  const send = async (user, path, body) => {
    const { status, json, text } = await user.http('POST', path, body);
    if (status >= 300) throw new Error(text);
    acknowledged.set(json.id, (acknowledged.get(json.id) ?? 0) + 1);
    return json;
  };
  const runner = async () => {
    for (let round = 0; round < 2000; round++) {
      const { id } = await send(agent, '/v1/gates', request());
      await send(admin, `/v1/gates/${id}/decision`, APPROVE);
      await send(agent, `/v1/gates/${id}/claim`, claimOf());
    }
  };
  let isKilled = false;
  const runners = Array.from({ length: 8 }, () => runner().catch((error) => (isKilled ? 'cut off' : error)));
  await eventually(() => expect(acknowledged.size).toBeGreaterThan(40), { timeoutMs: 90_000 });

  isKilled = true;
  const killed = stack.server.stop('SIGKILL');
  killDatabase(Number.parseInt(readFileSync(join(stack.folder, 'pglite/pglite.pid'), 'utf8')));
  await killed;
  expect(await Promise.all(runners)).toEqual(Array(8).fill('cut off'));
  await stack.server.start();

  for (const [id, steps] of acknowledged) {
    const story = ['gate.requested', 'gate.decided', 'gate.claimed'].slice(0, steps);
    expect((await historyOf(stack, id)).slice(0, steps)).toEqual(story);
    if (steps === 3) expect(await codeOf(agent.claimGate(id, claimOf()))).toBe('already_claimed');
  }
  await eventually(
    () =>
      expect(receiver.events.map(({ subject }) => subject)).toEqual(
        expect.arrayContaining([...acknowledged.keys()]),
      ),
    { timeoutMs: 90_000 },
  );
  await admin.removeWebhook(webhook);
});

test('after all that the log verifies, and every consumer has stored its place at the end', async () => {
  const auditor = new Auditor(stack);
  auditor.write('key', (await auditor.signed()).key);
  await auditor.run('audit', 'export', 'log');
  expect(await auditor.json('audit', 'verify', 'log', '--key', 'key')).toMatchObject({ verified: true });
  await eventually(async () => {
    const places = await sql(stack, 'SELECT service FROM bus.places JOIN gate.workspaces USING (position)');
    expect(places.map(({ service }) => service)).toEqual(
      expect.arrayContaining(['timeout-service', 'notifier-webhook', 'notifier-slack']),
    );
  });
});

test("the operator's commands work while it runs, and while it does not", async () => {
  expect(await operate('admin', 'rebuild')).toMatchObject({ exitCode: 0 });
  expect(await operate('workspaces', 'add', 'second')).toMatchObject({ exitCode: 0 });
  expect(await stack.server.stop()).toBe(0);
  expect((await operate('workspaces', 'list')).stdout).toMatch(/default.*second/s);
});
