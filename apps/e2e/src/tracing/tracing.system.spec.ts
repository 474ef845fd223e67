// Every service in a process of its own, exporting to one collector. The story is played first, and then all are
// stopped, so that a span which is absent is not merely late.
import { randomBytes } from 'node:crypto';
import { Holdpoint } from '@holdpoint/client';
import { notifierCommands } from '@holdpoint/contracts';
import {
  credentialsIn,
  eventually,
  freePort,
  ServerProgram,
  tempFolder,
  testBroker,
  testDatabase,
} from '@holdpoint/testing';
import { fakeTelegram } from '@holdpoint/testing/telegram';
import { headers as natsHeaders } from 'nats';
import { Client } from 'pg';
import { Admin, APPROVE, bash, claimOf, codeOf, expiresIn, request } from '../api.fixture';
import { scene } from '../chat/chat.fixture';
import { connectAsService } from '../servers.fixture';
import { ALLOW_LOOPBACK, Receiver } from '../webhooks/receiver.fixture';
import { Collector } from './collector.fixture';

const SERVICES = [
  'redaction-service',
  'gate-service',
  'timeout-service',
  'notifier-telegram',
  'notifier-webhook',
];
const OPEN = 'POST /v1/gates';
const DECIDE = 'POST /v1/gates/:id/decision';
const CLAIM = 'POST /v1/gates/:id/claim';
const REQUESTED = 'holdpoint.gate.requested.v1';
const ERROR = 2;

const hex = (bytes) => randomBytes(bytes).toString('hex');
const secrets = new Map();
const plant = (where, secret = `planted${hex(8)}`) => (secrets.set(where, secret), secret);

const services = {};
let collector, database, broker, fake, admin, agent, me, open;
let overNats, approved, expired, crowd, unsampled, dropped, runner, waiter, careless;
const traces = {};

/** The agent, inside a trace of its own. */
function tracedRunner(flags = '01') {
  const [traceId, spanId] = [hex(16), hex(8)];
  const headers = { traceparent: `00-${traceId}-${spanId}-${flags}` };
  return Object.assign(new Holdpoint({ url: admin.url, token: agent.token, headers }), { traceId, spanId });
}

async function start() {
  [collector, fake] = [await Collector.start(), await fakeTelegram()];
  const env = {
    ...collector.env,
    ...ALLOW_LOOPBACK,
    HOLDPOINT_TRACE_URL: 'http://localhost/trace/{traceId}',
  };
  [database, broker] = [await testDatabase(), await testBroker()];
  const folder = tempFolder();
  for (const name of SERVICES) {
    const port = await freePort();
    services[name] = new ServerProgram(
      ['serve', name, '--data', folder, '--port', String(port)],
      { ...env, ...fake.env, DATABASE_URL: database.url, NATS_URL: broker.url },
      `http://127.0.0.1:${port}`,
    );
    await services[name].start();
  }
  admin = new Admin(credentialsIn(folder));
  plant("the admin's token", admin.token);
  plant("the bot's token", fake.env.HOLDPOINT_TELEGRAM_TOKEN.split(':')[1]);
  plant("the broker's password", new URL(broker.url).password);
}

/** A new link makes the notifier look for waiting gates, and a card that it finds that way is in no trace. */
async function quietScene() {
  const connection = await connectAsService(broker.url);
  const looks = connection.subscribe(notifierCommands('telegram').listPending.subject);
  await connection.flush();
  const story = await scene(admin, fake);
  await eventually(() => expect(looks.getReceived()).toBeGreaterThan(0)).finally(() => connection.close());
  return story;
}

async function approveInChat() {
  const story = await quietScene();
  ({ agent, me, open } = story);
  plant("the agent's token", agent.token);
  const receiver = await Receiver.start();
  const url = `${receiver.url}/${plant("a webhook's path")}?key=${plant("a webhook's query")}`;
  plant("a webhook's secret", (await admin.addWebhook({ url, types: [REQUESTED] })).secret);

  const ask = bash(`deploy ${plant('an argument')} --password ${plant('a masked argument')}`);
  [runner, waiter] = [tracedRunner(), tracedRunner()];
  const feed = new AbortController();
  const headers = {
    authorization: `Bearer ${agent.token}`,
    traceparent: `00-${waiter.traceId}-${hex(8)}-01`,
  };
  expect((await fetch(`${admin.url}/v1/events`, { headers, signal: feed.signal })).status).toBe(200);
  fake.faults.next({ kind: 'send', chat: me.chat }, { type: 'server_error' });
  approved = await runner.openGate(request({ ask, task: story.newTask(), intent: plant('an intent') }));
  const verdict = waiter.getGate(approved.id, { waitSeconds: 60 });
  await me.card(approved);
  for (const name of [OPEN, 'send card', 'send webhook'])
    await collector.ended(name, { gateId: approved.id });
  await me.press(approved, 'Approve');
  expect((await verdict).status).toBe('approved');
  await me.settled(approved, /approved/i);
  feed.abort();
  const claim = claimOf(ask);
  plant('a claim key', claim.claimKey);
  await agent.claimGate(approved.id, claim, { waitSeconds: 60 });
}

/** While the workspace's lock is held, commands queue, and so must share a commit. */
async function openTogether() {
  const holder = new Client(database.url);
  await holder.connect();
  await holder.query('BEGIN; SELECT FROM gate.workspaces FOR NO KEY UPDATE');
  const runners = [tracedRunner(), tracedRunner(), tracedRunner(), tracedRunner()];
  const opening = Promise.all(runners.map((each) => each.openGate(request())));
  await eventually(() => {
    for (const each of runners)
      expect(collector.inTrace(each).map(({ service, name }) => `${service} ${name}`)).toContainEqual(
        expect.stringMatching(/^gate-service .*redaction/),
      );
  }).finally(() => holder.end());
  crowd = await opening;
}

async function openOverNats() {
  const connection = await connectAsService(broker.url);
  const [traceId, headers] = [hex(16), natsHeaders()];
  headers.set('Authorization', `Bearer ${agent.token}`);
  headers.set('traceparent', `00-${traceId}-${hex(8)}-01`);
  const send = async (operation, body) => {
    const subject = `holdpoint.v1.default.${agent.name}.${operation}`;
    return (await connection.request(subject, JSON.stringify(body), { headers, timeout: 30_000 })).json();
  };
  try {
    const gateId = (await send('open', request())).id;
    expect(await send('wait', { gateId, wait: 0.1 })).toMatchObject({ status: 'pending' });
    await send('withdrawal', { gateId });
    overNats = { traceId, gateId };
  } finally {
    await connection.close();
  }
}

async function makeMistakes() {
  careless = tracedRunner();
  expect(await codeOf(careless.decideGate(plant('a path'), APPROVE))).toBe('forbidden');
  expect(await codeOf(careless.openGate({ [plant('an error message')]: 1 }))).toBe('invalid_request');
  await careless.listGates({ taskKey: plant('a query, and so a parameter of SQL') });
}

beforeAll(async () => {
  await start();
  await approveInChat();
  expired = await open(expiresIn(1));
  await collector.ended('gate due', { gateId: expired.id });
  await openTogether();
  await openOverNats();
  await makeMistakes();
  unsampled = await tracedRunner('00').openGate(request());
  for (const { id } of [approved, unsampled]) traces[id] = await admin.getGateTrace(id);
  await services['gate-service'].stop();
  await services['gate-service'].start({ env: { OTEL_TRACES_SAMPLER: 'always_off' } });
  dropped = await open();
  // Events are taken in order, so the earlier ones have been too.
  await me.card(dropped);
  await stopServices();
});

const stopServices = () => Promise.all(Object.values(services).map((service) => service.stop()));
afterAll(async () => {
  await stopServices();
  await Promise.all([fake?.stop(), broker?.dispose(), database?.drop()]);
  Receiver.stopAll();
});

const pathTo = (name, fields) => collector.pathTo(collector.find(name, fields));
const linksOf = ({ links }) => links.map(({ traceId, spanId }) => ({ traceId, spanId }));
const requestOf = ({ id }) => {
  const { traceId, spanId } = collector.find(OPEN, { gateId: id });
  return { traceId, spanId };
};

test("one trace, the runner's, follows a request through HTTP, redaction, Postgres, JetStream and the card's send", () => {
  const { traceId, spanId } = runner;
  const http = `gate-service: ${OPEN}`;
  const inspect = 'holdpoint.service.redaction-service.inspect';
  const under = (name, service) => pathTo(name, { traceId, service, gateId: approved.id }).slice(0, -1);

  expect(collector.find(OPEN, { traceId }).parentSpanId).toBe(spanId);
  expect(under(inspect, 'redaction-service')).toEqual([http, `gate-service: ${inspect}`]);
  expect(under('INSERT gate.events', 'gate-service')).toEqual([http]);
  expect(under(`publish ${REQUESTED}`, 'gate-service')).toEqual([http]);
  expect(under(`process ${REQUESTED}`, 'timeout-service')).toEqual([http]);
  expect(under('send webhook', 'notifier-webhook')).toEqual([http]);
  expect(under('send card', 'notifier-telegram')).toEqual([
    http,
    `notifier-telegram: process ${REQUESTED}`,
    'notifier-telegram: deliver card',
  ]);
});

test('a send that failed shows as that, beside the one that worked', () => {
  const sends = collector.inTrace(runner).filter(({ name }) => name === 'send card');
  expect(sends.map(({ status, attributes }) => [status.code === ERROR, attributes['error.type']])).toEqual([
    [true, 'outage'],
    [false, undefined],
  ]);
});

test("the decision is a trace of its own, from the tap to the card's edit, linked to the request's", () => {
  const decision = collector.find(DECIDE, { gateId: approved.id });
  const tap = collector.find('telegram tap', { traceId: decision.traceId });
  expect(tap.parentSpanId).toBeUndefined();
  expect(collector.pathTo(decision)[0]).toBe('notifier-telegram: telegram tap');
  expect(linksOf(decision)).toEqual([requestOf(approved)]);
  expect(pathTo('edit card', { traceId: tap.traceId })[0]).toBe('notifier-telegram: telegram tap');
});

test('so are a claim and an expiry', () => {
  for (const [name, gate] of [
    [CLAIM, approved],
    ['gate due', expired],
  ]) {
    const span = collector.find(name, { gateId: gate.id });
    expect(span.parentSpanId).toBeUndefined();
    expect(linksOf(span)).toEqual([requestOf(gate)]);
    expect(pathTo('INSERT gate.events', { parentSpanId: span.spanId })).toHaveLength(2);
  }
});

test('a long poll and the feed have no span', () => {
  expect(collector.inTrace(waiter)).toEqual([]);
});

test("over NATS too the runner's trace is continued, and a wait has no span", () => {
  const entries = collector.inTrace(overNats).filter(({ name }) => name.startsWith('runner '));
  expect(entries.map(({ name, gateId }) => [name, gateId])).toEqual([
    ['runner open', overNats.gateId],
    ['runner withdrawal', overNats.gateId],
  ]);
});

test('only a change starts a trace: no read, poll or health check does', () => {
  const roots = new Set(collector.spans.filter(({ parentSpanId }) => !parentSpanId).map(({ name }) => name));
  expect([...roots].filter((name) => !name.startsWith('POST /v1/')).sort()).toEqual([
    'gate due',
    'telegram tap',
  ]);
});

test("every span of a gate's traces has its id, unless it is about the task or precedes the id", () => {
  const { traceId } = collector.find(DECIDE, { gateId: approved.id });
  const spans = [...collector.inTrace(runner), ...collector.inTrace({ traceId })];
  const isAboutTask = (span) => /holdpoint\.(task|turn)\./.test(collector.pathTo(span).join());
  const without = spans.filter((span) => span.gateId !== approved.id && !isAboutTask(span));
  expect(spans.length).toBeGreaterThan(30);
  // The token's look-up.
  expect(
    without.map(({ name }) => name).filter((name) => !/^SELECT gate\.(token_hashes|directory)$/.test(name)),
  ).toEqual([]);
});

test("a log line about a gate has the gate's id", () => {
  const line = services['notifier-telegram'].output
    .split('\n')
    .find((each) => each.includes('not delivered yet'));
  expect(JSON.parse(line)).toMatchObject({ gateId: approved.id });
});

test('commands that share a transaction each show its statements', () => {
  const inserts = crowd.map((gate) =>
    collector.find('INSERT gate.events', { parentSpanId: requestOf(gate).spanId, gateId: gate.id }),
  );
  expect(inserts.filter(({ attributes }) => attributes['holdpoint.shared_by'] > 1).length).toBeGreaterThan(1);
});

test("what the runner or the sampler leaves out has no span in any service, and no link on its gate's page", () => {
  expect(collector.spans.filter(({ gateId }) => [unsampled.id, dropped.id].includes(gateId))).toEqual([]);
  const { traceId } = runner;
  expect(traces[approved.id]).toEqual({ traceId, sampled: true, url: `http://localhost/trace/${traceId}` });
  expect(traces[unsampled.id]).toMatchObject({ sampled: false, url: null });
});

test('no span holds a secret, a URL or the text of an error', () => {
  const refusals = collector.inTrace(careless).flatMap(({ attributes }) => attributes['error.type'] ?? []);
  expect(refusals).toEqual(['forbidden', 'invalid_request']);
  expect([...secrets].filter(([, secret]) => collector.text.includes(secret))).toEqual([]);
  expect(JSON.stringify(collector.spans)).not.toMatch(/https?:\/\/|"message"|exception/);
});
