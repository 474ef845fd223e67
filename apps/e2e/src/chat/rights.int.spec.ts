// What each notifier's NATS user can do, on a real broker with the accounts that are deployed.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventSubject, runnerNames, streamName } from '@holdpoint/contracts';
import { natsBinary, runnerUserConfig } from '@holdpoint/launcher';
import {
  credentialsIn,
  eventually,
  freePort,
  ROOT,
  ServerProgram,
  tempFolder,
  testDatabase,
} from '@holdpoint/testing';
import { connect } from 'nats';
import { Admin, APPROVE, codeOf, request, unique } from '../api.fixture';
import { logOf } from '../servers.fixture';
import { PLATFORMS } from './chat.fixture';

const PASSWORD = 'for-this-test';
const STREAM = streamName('default');
const RUNNER = runnerNames('default', 'ci');
const NAMES = ['read-card-facts', 'read-audience', 'list-pending', 'report-delivery', 'read-image'].concat([
  'link-account',
  'unlink-account',
  'call-as-account',
  'report-refusal',
]);
const [connections, programs] = [new Map(), []];
let broker, port, database, admin, agent;

async function startBroker(folder) {
  const accounts = readFileSync(join(ROOT, 'deploy/nats/accounts.conf'), 'utf8');
  const { path, env, version } = await natsBinary();
  const hasSecondForm = version.localeCompare('2.14', 'en', { numeric: true }) >= 0;
  const files = {
    'nats-passwords.conf': accounts.match(/\w+_PASSWORD/g).map((name) => `${name}: "${PASSWORD}"`),
    'nats-runners.conf': [runnerUserConfig({ workspace: 'default', agent: 'ci', password: PASSWORD })],
    'nats.conf': [
      `listen: "127.0.0.1:${port}"`,
      `jetstream: { store_dir: "${folder}" }`,
      hasSecondForm ? 'feature_flags: { js_ack_fc_v2: true }' : '',
      accounts,
    ],
  };
  for (const [name, lines] of Object.entries(files))
    writeFileSync(join(folder, name), `${lines.join('\n')}\n`);
  let output = '';
  broker = spawn(path, ['--config', join(folder, 'nats.conf')], { env });
  broker.stderr.on('data', (text) => (output += text));
  await eventually(() => expect(output).toContain('Server is ready'));
}

async function as(user) {
  const inboxPrefix = user === RUNNER.user ? RUNNER.inboxPrefix : `_INBOX.${user}`;
  if (!connections.has(user))
    connections.set(user, await connect({ servers: `127.0.0.1:${port}`, user, pass: PASSWORD, inboxPrefix }));
  return connections.get(user);
}

const send = async (user, subject, body = {}) =>
  (await as(user)).request(subject, JSON.stringify(body), { timeout: 20_000 });
const isRefused = (user, subject) =>
  send(user, subject).then(
    () => false,
    ({ message }) => message.includes('Permissions Violation'),
  );
const ask = async (platform, name, body) =>
  (await send(`notifier-${platform}`, `holdpoint.service.gate-service.${platform}.${name}`, body)).json();

beforeAll(async () => {
  const folder = tempFolder();
  [port, database] = [await freePort(), await testDatabase()];
  await startBroker(tempFolder());
  for (const name of ['gate-service', 'redaction-service']) {
    const own = await freePort();
    const env = { DATABASE_URL: database.url, NATS_URL: `nats://${name}:${PASSWORD}@127.0.0.1:${port}` };
    programs.push(
      new ServerProgram(
        ['serve', name, '--data', folder, '--port', String(own)],
        env,
        `http://127.0.0.1:${own}`,
      ),
    );
  }
  await Promise.all(programs.map((program) => program.start()));
  admin = new Admin(credentialsIn(folder));
  agent = await admin.newAgent();
}, 150_000);

afterAll(async () => {
  await Promise.all([...connections.values()].map((connection) => connection.close()));
  await Promise.all(programs.map((program) => program.stop()));
  if (broker?.kill()) await once(broker, 'exit');
  await database.drop();
});

describe('a notifier', () => {
  it.each(PLATFORMS)("of %s may ask on its own platform's subjects, and on no others", async (platform) => {
    for (const name of NAMES) {
      for (const part of ['', ...PLATFORMS.map((each) => `${each}.`)]) {
        const subject = `holdpoint.service.gate-service.${part}${name}`;
        expect([subject, await isRefused(`notifier-${platform}`, subject)]).toEqual([
          subject,
          part !== `${platform}.`,
        ]);
      }
    }
  });

  it('cannot act, read, report or link for another platform by naming it', async () => {
    const person = await admin.newPerson();
    const account = { platform: 'slack', id: 'U1', name: 'ada' };
    const linking = async () => ({ code: (await person.startChatLink()).code, account, chat: 'D1' });
    await ask('slack', 'link-account', await linking());
    const gate = await agent.openGate(request({ task: { key: unique('task'), owner: person.name } }));
    const about = { workspace: 'default', gateId: gate.id, taskId: gate.task.id, platform: 'slack' };
    const call = {
      account,
      method: 'POST',
      path: `/v1/gates/${gate.id}/decision`,
      body: JSON.stringify(APPROVE),
    };
    const delivery = { platform: 'slack', chat: 'D1', to: 'ada', status: 'delivered', detail: null };
    const before = await logOf({ databaseUrl: database.url });

    for (const [name, body] of [
      ['call-as-account', call],
      ['read-card-facts', about],
      ['read-audience', about],
      ['report-delivery', { ...about, delivery }],
      ['report-refusal', { ...about, account }],
      ['link-account', await linking()],
      ['unlink-account', { account }],
    ])
      expect([name, (await ask('telegram', name, body)).problem?.code]).toEqual([name, 'invalid_request']);
    expect(await logOf({ databaseUrl: database.url })).toEqual(before);

    await ask('slack', 'report-delivery', { ...about, delivery });
    const { reply } = await ask('telegram', 'read-card-facts', { ...about, platform: undefined });
    expect(reply).toMatchObject({ links: [], gate: { deliveries: [] } });
    expect((await ask('slack', 'call-as-account', call)).reply.status).toBe(200);
  });

  it('is not told a link code, with which it could link its own account to that person', async () => {
    const [nats, heard] = [await as('notifier-discord'), []];
    const callback = (_, message) => {
      const { code } = message.json();
      heard.push(code);
      message.respond(JSON.stringify({ reply: { name: 'bot', say: `/link ${code}`, url: null } }));
    };
    nats.subscribe('holdpoint.service.notifier-discord.describe-bot', { max: 1, callback });
    await nats.flush();
    const { code, bots } = await admin.startChatLink();
    expect(bots).toMatchObject([{ platform: 'discord', say: `/link ${code}` }]);
    expect(heard).toEqual([expect.not.stringContaining(code)]);
  });
});

describe('refused attempts', () => {
  const refusalsOf = async ({ id }) =>
    (await logOf({ databaseUrl: database.url }))
      .filter((line) => line.includes('decision.refused') && line.includes(id))
      .map((line) => JSON.parse(line).data.by.id);
  const tap = (id, gate, name = 'stranger') => {
    const account = { id, name };
    const path = `/v1/gates/${gate.id}/decision`;
    return Promise.all([
      ask('telegram', 'call-as-account', { account, method: 'POST', path, body: JSON.stringify(APPROVE) }),
      ask('telegram', 'report-refusal', { account, gateId: gate.id }),
    ]);
  };

  it('are logged once for an account, and for twenty strangers on one gate, whatever restarts', async () => {
    const [gate, other] = [await agent.openGate(request()), await agent.openGate(request())];
    await Promise.all(['a', 'b', 'c'].map((name) => tap('1', gate, name)));
    await programs[0].stop();
    await programs[0].start();
    await tap('1', gate);
    expect(await refusalsOf(gate)).toEqual(['telegram:1']);

    const answers = await Promise.all(Array.from({ length: 30 }, (_, id) => tap(String(id), gate)));
    expect(answers.map(([{ reply }]) => reply.status)).toEqual(Array(30).fill(401));
    expect(await refusalsOf(gate)).toHaveLength(20);
    await tap('1', other);
    expect(await refusalsOf(other)).toHaveLength(1);

    // Strangers cannot crowd out one of the workspace's own.
    const auditor = await admin.newPerson({ roles: ['auditor'] });
    for (let tries = 0; tries < 3; tries++)
      expect(await codeOf(auditor.decideGate(gate.id, APPROVE))).toBe('forbidden');
    expect(await refusalsOf(gate)).toHaveLength(21);
  }, 150_000);

  it('of a linked person who may not decide are not logged again', async () => {
    const [gate, auditor] = [await agent.openGate(request()), await admin.newPerson({ roles: ['auditor'] })];
    const { code } = await auditor.startChatLink();
    await ask('telegram', 'link-account', { code, account: { id: '77', name: 'ada' }, chat: '77' });
    await tap('77', gate);
    const first = await refusalsOf(gate);
    await Promise.all([tap('77', gate), tap('77', gate)]);
    expect([first.length > 0, await refusalsOf(gate)]).toEqual([true, first]);
  });
});

describe('acknowledgements', () => {
  const forms = (consumer) => [
    `$JS.ACK.${STREAM}.${consumer}.1.1.1.1.0`,
    `$JS.ACK._.hash.${STREAM}.${consumer}.1.1.1.1.0`,
  ];
  const services = [
    'timeout-service',
    'review-service',
    'notifier-webhook',
    ...PLATFORMS.map((name) => `notifier-${name}`),
  ];

  it.each([...services.map((name) => [name, name]), [RUNNER.user, RUNNER.events.consumer]])(
    "may take either form for %s, and never name another's consumer",
    async (user, own) => {
      for (const subject of forms(own))
        expect([subject, await isRefused(user, subject)]).toEqual([subject, false]);
      for (const subject of [
        ...forms('other'),
        `$JS.ACK.${STREAM}.other.${STREAM}.${own}.1.1.0`,
        `$JS.ACK.${STREAM}.${own}.${STREAM}.other.1.1.1.1.0`,
      ])
        expect([subject, await isRefused(user, subject)]).toEqual([subject, true]);
    },
  );

  it('of a runner reach its consumer, in the newest form that the broker has', async () => {
    const ci = await admin.newAgent(undefined, { name: 'ci' });
    await admin.issueNatsUser('ci');
    await ci.openGate(request());
    const consumer = await (await as(RUNNER.user)).jetstream().consumers.get(STREAM, RUNNER.events.consumer);
    const message = await consumer.next({ expires: 20_000 });
    expect(message.subject).toContain(eventSubject('default', 'ci', ''));
    await message.ackAck();
    expect(await consumer.info()).toMatchObject({ num_ack_pending: 0 });
  });
});
