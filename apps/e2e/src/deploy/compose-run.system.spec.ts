import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { COMMANDS, notifierCommands } from '@holdpoint/contracts';
import { eventually, modelServer } from '@holdpoint/testing';
import { FakePushService } from '@holdpoint/testing/push';
import { connect, headers } from 'nats';
import { Client } from 'pg';
import { Admin, APPROVE, bash, claimOf, expiresIn, request, unique, untilWoken } from '../api.fixture';
import { PLATFORMS, scene, startFakes } from '../chat/chat.fixture';
import { ALLOW_LOOPBACK, Receiver } from '../webhooks/receiver.fixture';
import { LocalCompose } from './local-compose.fixture';
import { newProject } from './project.fixture';

const PATIENTLY = { timeoutMs: 60_000 };
let folder, compose, fakes, pushes, model, admin, agent;

/** Does what docs/operate/deploy.md says to: a token goes into its file, and any other setting into .env. */
function configure(settings: Record<string, string>) {
  for (const [name, value] of Object.entries(settings)) {
    const file = name.replace('HOLDPOINT_', '').replaceAll('_', '-').toLowerCase();
    if (/_(TOKEN|KEY)$/.test(name)) writeFileSync(join(folder, 'secrets', file), `${value}\n`);
    else appendFileSync(join(folder, '.env'), `${name}=${value}\n`);
  }
}

async function query(service: string, text: string, values?: unknown[]) {
  const client = new Client(compose.setting(service, 'DATABASE_URL'));
  await client.connect();
  return (await client.query(text, values).finally(() => client.end())).rows;
}

function connectAs(service: string) {
  const { host, username: user, password: pass } = new URL(compose.setting(service, 'NATS_URL'));
  return connect({ servers: host, user, pass, inboxPrefix: `_INBOX.${service}` });
}

beforeAll(async () => {
  [folder, fakes, model] = await Promise.all([newProject(), startFakes(), modelServer()]);
  for (const platform of PLATFORMS) configure(fakes[platform].env);
  configure({ ...ALLOW_LOOPBACK, ...model.env() });
  pushes = await FakePushService.start();
  configure({ ...pushes.env, HOLDPOINT_PUBLIC_URL: 'https://holdpoint.example.com' });
  compose = new LocalCompose(folder);
  await compose.up(...PLATFORMS, 'push');

  const { adminToken } = JSON.parse(await compose.run('operator', 'workspaces', 'add', 'default', '--json'));
  const url = `http://127.0.0.1:${compose.setting('gate-service', 'HOLDPOINT_PORT')}`;
  admin = new Admin({ url, adminToken });
  agent = await admin.newAgent();
});
afterAll(async () => {
  await compose?.down();
  Receiver.stopAll();
  await Promise.all([
    model?.close(),
    pushes?.stop(),
    ...PLATFORMS.map((platform) => fakes?.[platform].stop()),
  ]);
});

describe('under the least permissions', () => {
  it('a call is masked, approved, claimed and erased', async () => {
    const ask = bash(`mysql --password=${unique('secret')}`);
    const gate = await agent.openGate(request({ ask }));
    expect(gate.ask.args).not.toEqual(ask.args);
    const waiting = agent.getGate(gate.id, untilWoken());
    await admin.decideGate(gate.id, APPROVE);

    expect((await waiting).status).toBe('approved');
    expect((await agent.claimGate(gate.id, claimOf(ask))).status).toBe('claimed');
    await agent.reportOutcome(gate.id, { result: 'succeeded' });
    await admin.eraseGate(gate.id, { reason: 'A test' });
    await expect(admin.getGate(gate.id)).rejects.toMatchObject({ code: 'erased' });
  });

  it('timeout-service expires a gate that nobody reads', async () => {
    const { id } = await agent.openGate(request(expiresIn(1)));
    const expiry = `SELECT FROM gate.events WHERE type = 'holdpoint.gate.expired.v1' AND body LIKE $1`;
    await eventually(
      async () => expect(await query('operator', expiry, [`%${id}%`])).toHaveLength(1),
      PATIENTLY,
    );
  });

  it('a model reviews a call', async () => {
    const reviewed = await admin.newAgent({ interactive: { default: 'review', rules: [] } });
    model.reply({ verdict: 'approve', reason: 'It was asked for.' });
    const { id } = await reviewed.openGate(request());
    expect((await reviewed.getGate(id, untilWoken())).decision.by.type).toBe('model');
  });

  it('a checkpoint comes to cover the whole log', async () => {
    await eventually(async () => {
      const [{ position }] = await query('operator', 'SELECT position FROM gate.workspaces');
      expect((await admin.getCheckpoint()).split('\n')[1]).toBe(position);
    }, PATIENTLY);
  });

  it('a webhook gets its event', async () => {
    const receiver = await Receiver.start();
    await admin.addWebhook({
      url: receiver.url,
      agents: [agent.name],
      types: ['holdpoint.gate.requested.v1'],
    });
    const { id } = await agent.openGate(request());
    await receiver.has(1);
    expect(receiver.events[0].subject).toBe(id);
  });

  it.each(PLATFORMS)('a tap on a card in %s approves its gate', async (platform) => {
    const { me, open, verdictOn } = await scene(admin, fakes[platform]);
    const gate = await open();
    await me.press(gate, 'Approve');
    expect((await verdictOn(gate)).status).toBe('approved');
    await me.settled(gate, /approved/i);
    await me.say('/unlink');
    await me.told('Unlinked');
  });

  it('a device is added, gets a push, and is forgotten once it has unsubscribed', async () => {
    const person = await admin.newPerson();
    const device = await pushes.deviceOf(person);
    await person.testNotifications('push');
    const gate = await agent.openGate(request({ task: { key: unique('task'), owner: person.name } }));
    await device.gets(gate);
    device.unsubscribe();
    await admin.decideGate(gate.id, APPROVE);
    await eventually(async () => expect((await person.getNotifications()).devices).toEqual([]));
  });

  it('a runner whose account the operator has added opens a gate over NATS, and reads its event', async () => {
    const runner = await admin.newAgent();
    const user = await admin.issueNatsUser(runner.name);
    appendFileSync(join(folder, 'secrets', 'nats-runners.conf'), user.config);
    await compose.restart('nats');
    const { inboxPrefix, requestPrefix, events } = user;
    const nats = await connect({ servers: user.url, user: user.user, pass: user.password, inboxPrefix });
    try {
      const options = { headers: headers(), timeout: 10_000 };
      options.headers.set('Authorization', `Bearer ${runner.token}`);
      const body = JSON.stringify(request());
      const gate = await eventually(async () => {
        const answer = (await nats.request(`${requestPrefix}.open`, body, options)).json();
        expect(answer).toMatchObject({ status: 'pending' });
        return answer;
      }, PATIENTLY);
      const consumer = await nats.jetstream().consumers.get(events.stream, events.consumer);
      await eventually(async () => expect((await consumer.next()).json().subject).toBe(gate.id), PATIENTLY);
    } finally {
      await nats.close();
    }
    await admin.revokeNatsUser(runner.name);
  });

  it('every consumer can park an event, and the operator can have them all retried', async () => {
    const consumers = Object.keys(compose.logs).filter(
      (name) => !/^(nats|gate-|redaction-|audit-)/.test(name),
    );
    for (const service of consumers) {
      const nats = await connectAs(service);
      const body = { workspace: 'default', service, events: [{ position: 1, reason: 'A test' }] };
      await nats
        .request(COMMANDS.parkEvents.subject, JSON.stringify(body), { timeout: 10_000 })
        .finally(() => nats.close());
    }
    const { items } = JSON.parse(
      await compose.run('operator', 'admin', 'parked', 'retry', '--all', '--json'),
    );
    expect(items.map(({ result }) => result)).toEqual(Array(7).fill('handled'));
  });

  it('each service serves its metrics', async () => {
    for (const service of Object.keys(compose.logs).filter((name) => name !== 'nats')) {
      const port = compose.setting(service, 'HOLDPOINT_METRICS_PORT');
      expect(await (await fetch(`http://127.0.0.1:${port}/metrics`)).text()).toContain('# TYPE');
    }
  });

  it("the operator's commands run", async () => {
    await compose.run('operator', 'admin', 'migrate', '--check');
    const adminToken = (await compose.run('operator', 'admin', 'token')).trim();
    expect((await new Admin({ url: admin.url, adminToken }).getMe()).name).toBe('admin');
  });

  it('the jobs can run again, as they do at every start', async () => {
    await compose.run('migrate');
    await compose.run('roles');
    expect((await agent.openGate(request())).status).toBe('pending');
  });

  it('none of that was refused anything by the broker or the database', () => {
    expect(compose.logs.nats).toContain('Server is ready');
    const lines = Object.values<string>(compose.logs).flatMap((log) => log.split('\n'));
    expect(lines.filter((line) => /violation|permission denied/i.test(line))).toEqual([]);
  });
});

describe('the broker', () => {
  const STREAM = 'holdpoint-default';

  it.each([
    ['notifier-telegram', 'hear', COMMANDS.inspect.subject],
    ['notifier-telegram', 'hear', '_INBOX.gate-service.>'],
    ['notifier-telegram', 'hear', 'holdpoint.v1.>'],
    ['notifier-slack', 'hear', '_INBOX.>'],
    ['notifier-discord', 'hear', notifierCommands('telegram').callAsAccount.subject],
    ['notifier-webhook', 'hear', '>'],
    ['redaction-service', 'hear', 'holdpoint.events.>'],
    ['notifier-telegram', 'send', COMMANDS.recordReview.subject],
    ['notifier-telegram', 'send', '_INBOX.gate-service.reply'],
    ['notifier-telegram', 'send', `$JS.API.CONSUMER.MSG.NEXT.${STREAM}.timeout-service`],
    ['notifier-slack', 'send', `$JS.API.STREAM.DELETE.${STREAM}`],
    ['notifier-webhook', 'send', notifierCommands('telegram').callAsAccount.subject],
    ['timeout-service', 'send', 'holdpoint.events.default._.gate.decided.v1'],
    ['audit-service', 'send', `$JS.API.CONSUMER.CREATE.${STREAM}.another`],
    ['review-service', 'send', notifierCommands('telegram').callAsAccount.subject],
    ['redaction-service', 'send', COMMANDS.readGate.subject],
    ['notifier-webhook', 'send', `$JS.API.STREAM.PURGE.${STREAM}`],
    ['gate-service', 'send', `$JS.API.STREAM.SNAPSHOT.${STREAM}`],
  ])('does not let %s %s %s', async (service, verb, subject) => {
    const nats = await connectAs(service);
    try {
      if (verb === 'hear') nats.subscribe(subject, { callback: () => undefined });
      else nats.publish(subject);
      const isRefusal = (line: string) =>
        line.includes('Violation') && line.includes(service) && line.includes(`"${subject}"`);
      await eventually(() => expect(compose.logs.nats.split('\n').filter(isRefusal)).toHaveLength(1));
    } finally {
      await nats.close();
    }
  });

  it('lets nobody in without a password', async () => {
    const { host } = new URL(compose.setting('gate-service', 'NATS_URL'));
    await expect(connect({ servers: host })).rejects.toThrow(/authorization/i);
  });
});

describe('the database', () => {
  it.each([
    ['gate-service', 'ALTER TABLE gate.events DISABLE TRIGGER append_only'],
    ['gate-service', "UPDATE gate.events SET body = '' WHERE false"],
    ['gate-service', 'SELECT FROM audit.trees'],
    ['audit-service', 'INSERT INTO gate.events SELECT * FROM gate.events WHERE false'],
    ['audit-service', 'SELECT id_salt FROM gate.workspaces'],
    ['audit-service', "SELECT gate.erase('default', 'none')"],
    ['timeout-service', 'DELETE FROM timeout.migrations WHERE false'],
    ['notifier-telegram', 'SELECT FROM gate.events'],
    ['notifier-slack', 'SELECT FROM notifier_discord.posts'],
  ])('refuses %s: %s', async (service, statement) => {
    await expect(query(service, statement)).rejects.toMatchObject({ code: '42501' });
  });
});
