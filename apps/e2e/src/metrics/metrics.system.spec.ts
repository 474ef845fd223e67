// One `holdpoint up` and a second gate-service, with a proxy in front of Postgres.
import {
  eventually,
  freePort,
  ServerProgram,
  startStack,
  tcpProxy,
  testBroker,
  testDatabase,
} from '@holdpoint/testing';
import { fakeTelegram } from '@holdpoint/testing/telegram';
import { Admin, APPROVE, bash, claimOf, expiresIn, REJECT, request, User } from '../api.fixture';
import { Account } from '../chat/chat.fixture';
import { connectAsService, sql } from '../servers.fixture';
import { ALLOW_LOOPBACK } from '../webhooks/receiver.fixture';
import { appendMalformedEvent } from './malformed.fixture';
import { DASHBOARD_QUERIES, promtool, read, RULES, Scrape } from './prometheus.fixture';

let stack, replica, database, proxy, broker, telegram, ports, admin, agent;
const scrape = () => Scrape.of(...ports);
const until = (check) => eventually(async () => check(await scrape()), { timeoutMs: 60_000 });
const untilCaughtUp = () =>
  until((seen) => {
    expect(seen.sum('holdpoint_relay_lag_events')).toBe(0);
    expect(seen.values('holdpoint_consumer_lag_events')).toEqual([0, 0, 0]);
    expect(seen.sum('holdpoint_checkpoint_lag_events')).toBe(0);
    return seen;
  });
const gateCounts = ({ series }) =>
  series.filter(({ name }) => /^holdpoint_(gate_|gates_|approvals_)/.test(name));

beforeAll(async () => {
  [database, broker, telegram] = await Promise.all([testDatabase(), testBroker(), fakeTelegram()]);
  const url = new URL(database.url);
  proxy = await tcpProxy(Number(url.port || 5432));
  url.port = String(proxy.port);
  ports = [await freePort(), await freePort()];
  const servers = { DATABASE_URL: url.href, NATS_URL: broker.url };
  stack = await startStack({
    env: { ...servers, ...telegram.env, ...ALLOW_LOOPBACK, HOLDPOINT_METRICS_PORT: `${ports[0]}` },
  });
  const port = await freePort();
  replica = new ServerProgram(
    ['serve', 'gate-service', '--data', stack.folder, '--port', `${port}`],
    { ...servers, HOLDPOINT_METRICS_PORT: `${ports[1]}`, HOLDPOINT_DATABASE_DISK_GB: '1' },
    `http://127.0.0.1:${port}`,
  );
  await replica.start();
  admin = new Admin(stack);
  agent = new User(stack.url, stack.agentToken, 'default');
  await untilCaughtUp();
});
afterAll(async () => {
  proxy?.heal();
  await Promise.all([replica?.stop(), stack?.stop()]);
  await Promise.all([proxy?.close(), broker?.dispose(), telegram?.stop(), database?.drop()]);
});

test('each gate is counted once, whichever replica takes it and however often it is sent', async () => {
  const open = (fields?) => agent.openGate(request(fields));
  const repeated = request();
  const claimed = await agent.openGate(repeated);
  await agent.at(replica).openGate(repeated);
  await admin.at(replica).decideGate(claimed.id, APPROVE);
  const claim = claimOf();
  await agent.claimGate(claimed.id, claim);
  await agent.at(replica).claimGate(claimed.id, claim);

  const unclaimed = await open();
  await admin.decideGate(unclaimed.id, APPROVE);
  await agent.withdrawGate(unclaimed.id);
  await admin.decideGate((await open({ ask: { kind: 'plan', text: 'Tidy up.' } })).id, REJECT);
  await agent.at(replica).withdrawGate((await open()).id);
  await open(expiresIn(1));

  await until((seen) => {
    const settled = (kind, ending) => seen.sum('holdpoint_gates_settled_total', { kind, ending });
    expect(seen.sum('holdpoint_gates_opened_total', { kind: 'tool' })).toBe(4);
    expect(['approved', 'rejected', 'expired', 'withdrawn'].map((end) => settled('tool', end))).toEqual([
      2, 0, 1, 1,
    ]);
    expect(settled('plan', 'rejected')).toBe(1);
    for (const ending of ['claimed', 'withdrawn'])
      expect(seen.sum('holdpoint_approvals_ended_total', { ending })).toBe(1);
    expect(seen.sum('holdpoint_gate_decision_seconds_count', { decider: 'person' })).toBe(3);
    expect(seen.sum('holdpoint_gate_decision_seconds_sum')).toBeGreaterThan(0);
    expect(seen.sum('holdpoint_timer_lateness_seconds_count')).toBeGreaterThan(0);
    const opens = (status) => seen.sum('holdpoint_http_requests_total', { route: '/v1/gates', status });
    expect([opens('201'), opens('200')]).toEqual([5, 1]);
  });
});

test('a pending gate shows on every replica until it is decided', async () => {
  const gate = await agent.openGate(request());
  const waitedSeconds = (Date.now() - Date.parse(gate.requestedAt)) / 1000;
  const seen = await scrape();
  expect(seen.values('holdpoint_gates_pending')).toEqual([1, 1]);
  expect(Math.min(...seen.values('holdpoint_oldest_pending_gate_age_seconds'))).toBeGreaterThan(
    waitedSeconds,
  );
  await admin.decideGate(gate.id, REJECT);
  expect((await scrape()).values('holdpoint_oldest_pending_gate_age_seconds')).toEqual([0, 0]);
});

test('a replay of the stream changes no count of gates', async () => {
  const before = await untilCaughtUp();
  await broker.wipe();
  const consumed = (seen) => seen.sum('holdpoint_consumed_events_total', { consumer: 'timeout-service' });
  await until((seen) => expect(consumed(seen)).toBeGreaterThanOrEqual(2 * consumed(before)));
  expect(gateCounts(await untilCaughtUp())).toEqual(gateCounts(before));
});

test('a card is undelivered while its platform fails, and counted when it is given up on', async () => {
  const account = await Account.linkedTo(telegram, admin);
  const heal = telegram.faults.add(({ kind }) => (kind === 'send' ? { type: 'server_error' } : undefined));
  const gate = await agent.openGate(request());
  await until((seen) => {
    expect(seen.sum('holdpoint_cards_undelivered', { platform: 'telegram' })).toBe(1);
    expect(seen.sum('holdpoint_oldest_undelivered_card_age_seconds')).toBeGreaterThan(0);
  });
  heal();
  await account.card(gate);
  telegram.block(account.user);
  await agent.openGate(request());
  await until((seen) => {
    expect(seen.sum('holdpoint_cards_failed_total', { platform: 'telegram' })).toBe(1);
    expect(seen.sum('holdpoint_cards_undelivered')).toBe(0);
  });
});

test('a stream that takes nothing shows as relay lag, and then as a failing relay that is not ready', async () => {
  const nats = await connectAsService(broker.url);
  const { streams } = await nats.jetstreamManager();
  await streams.update('holdpoint-default', { max_msg_size: 10 });
  await admin.newAgent();
  await until((seen) => expect(seen.sum('holdpoint_relay_failing_seconds')).toBeGreaterThan(0));
  const readiness = async () => (await fetch(`${admin.url}/readyz`)).text();
  await eventually(async () => expect(await readiness()).toContain('Not ready: relay.'));
  const seen = await scrape();
  await streams.update('holdpoint-default', { max_msg_size: -1 }).finally(() => nats.close());
  expect(seen.sum('holdpoint_relay_lag_events')).toBeGreaterThan(0);
  expect(seen.sum('holdpoint_relay_lag_seconds')).toBeGreaterThan(0);
  await untilCaughtUp();
  await until((seen) => expect(seen.sum('holdpoint_relay_failing_seconds')).toBe(0));
  expect(await readiness()).toContain('"ready"');
});

test('services that cannot write show as consumer lag, an overdue timer and an old checkpoint', async () => {
  const tables = ['timeout.timers', 'audit.trees'];
  const alter = (change) =>
    sql({ databaseUrl: database.url }, tables.map((name) => `ALTER TABLE ${name} ${change}`).join(';'));
  await agent.openGate(request(expiresIn(5)));
  await untilCaughtUp();
  await alter('ADD CONSTRAINT broken CHECK (false) NOT VALID');
  await agent.openGate(request());
  await until((seen) => {
    expect(seen.sum('holdpoint_consumer_lag_events', { consumer: 'timeout-service' })).toBeGreaterThan(0);
    expect(seen.sum('holdpoint_timer_overdue_seconds')).toBeGreaterThan(0);
    expect(seen.sum('holdpoint_checkpoint_lag_events')).toBeGreaterThan(0);
    expect(seen.sum('holdpoint_checkpoint_age_seconds')).toBeGreaterThan(1);
  }).finally(() => alter('DROP CONSTRAINT broken'));
  await untilCaughtUp();
  await until((seen) => expect(seen.sum('holdpoint_timer_overdue_seconds')).toBe(0));
});

test('all that the rules, the dashboard and the manual name is exported, in a form that promtool accepts', async () => {
  // A workspace has the gauges of webhooks once it has one.
  await admin.addWebhook({
    url: `http://127.0.0.1:${await freePort()}/`,
    types: ['holdpoint.gate.expired.v1'],
  });
  await appendMalformedEvent({ databaseUrl: database.url });
  await until((seen) => expect(seen.values('holdpoint_parked_events')).toEqual([1, 1]));
  const seen = await untilCaughtUp();
  const queries = [
    ...RULES.map(({ expr, annotations }) => ({ expr, text: annotations.summary })),
    ...DASHBOARD_QUERIES,
  ];
  expect(queries.flatMap((query) => seen.lacks(query))).toEqual([]);
  const mistaken = 'sum by (team) (rate(holdpoint_ready{component="x"}[5m])) / holdpoint_typo';
  expect(seen.lacks({ expr: mistaken, text: '' })).toEqual([
    'holdpoint_ready{team}',
    'holdpoint_ready{component=x}',
    'holdpoint_typo',
  ]);

  const exported = new Set(seen.text.match(/(?<=^# TYPE )\w+/gm));
  expect(new Set(read('docs/operate/metrics.md').match(/(?<=`)(holdpoint|process|nodejs)_\w+/g))).toEqual(
    exported,
  );
  for (const port of ports)
    expect(promtool(['check', 'metrics'], (await Scrape.of(port)).text)).toEqual({ status: 0, output: '' });
});

test("no label holds a user's text, and the API's port serves no metrics", async () => {
  const own = await admin.newAgent(undefined, { name: 'marker-agent' });
  const gate = await own.openGate(request({ ask: bash('echo marker'), labels: { marker: 'marker' } }));
  for (const path of [`/v1/gates/${gate.id}?marker=1`, '/v1/marker', '/marker'])
    await fetch(stack.url + path);
  await fetch(`${stack.url}/marker`, { method: 'DELETE' });
  expect((await scrape()).text).not.toMatch(new RegExp(`marker|${gate.id}`));
  expect(await (await fetch(`${stack.url}/metrics`)).text()).not.toContain('holdpoint_');
});

test.each([
  [
    'Postgres hangs',
    () => proxy.stall(),
    () => proxy.heal(),
    'gates',
    'holdpoint_timer_overdue_seconds',
    'holdpoint_consumer_lag_events',
  ],
  [
    'NATS is down',
    () => broker.stop(),
    () => broker.start(),
    'consumer',
    'holdpoint_relay_lag_events',
    'holdpoint_gates_pending',
  ],
])(
  'a scrape answers while %s, without the gauges that it cannot read',
  async (_, fail, mend, collector, lost, kept) => {
    await fail();
    await until((seen) => {
      expect(seen.sum('holdpoint_collector_success', { collector })).toBe(0);
      expect(seen.sum('holdpoint_ready', { component: 'gate-service' })).toBe(0);
      expect(seen.sum(lost)).toBeUndefined();
      expect(seen.sum(kept)).toBeDefined();
      expect(seen.sum('holdpoint_gates_opened_total')).toBeGreaterThan(0);
    }).finally(mend);
    await until((seen) => expect(seen.values('holdpoint_collector_success')).not.toContain(0));
  },
);
