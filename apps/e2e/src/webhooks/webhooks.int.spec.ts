import { savedServers } from '@holdpoint/launcher';
import { eventually, freePort, ServerProgram, startStack } from '@holdpoint/testing';
import { Webhook } from 'standardwebhooks';
import { Admin, APPROVE, codeOf, REJECT, request, shortType } from '../api.fixture';
import { holdpoint, logOf, sql, tablesOf } from '../servers.fixture';
import { ALLOW_LOOPBACK, Receiver } from './receiver.fixture';
import { replayStream } from './replay.fixture';

jest.setTimeout(120_000);

const ENV = {
  ...ALLOW_LOOPBACK,
  HOLDPOINT_WEBHOOK_RETRY_SECONDS: '1',
  HOLDPOINT_WEBHOOK_TIMEOUT_SECONDS: '100',
  HOLDPOINT_LOG_LEVEL: 'debug',
};
const REQUESTED = ['holdpoint.gate.requested.v1'];
const never = () => new Promise(() => undefined);

let stack, admin, agent, natsUrl, replica, metricsPort;

async function subscribe(respond?, fields = {}) {
  const receiver = await Receiver.start(respond);
  const added = await admin.addWebhook({
    url: receiver.url,
    agents: [agent.name],
    types: REQUESTED,
    ...fields,
  });
  return Object.assign(receiver, { id: added.id, secret: added.secret });
}

const deliveriesOf = async ({ id }) => (await admin.listWebhookDeliveries(id, { limit: 500 })).items;
const becomes = (webhook, ...expected) =>
  eventually(async () => {
    const deliveries = await deliveriesOf(webhook);
    expect(deliveries).toMatchObject(expected);
    return deliveries;
  });

async function backlog() {
  const text = await (await fetch(`http://127.0.0.1:${metricsPort}/metrics`)).text();
  const gauge = (name) =>
    Number(new RegExp(`^holdpoint_${name}{workspace="default"} (.+)`, 'm').exec(text)?.[1]);
  return {
    pending: gauge('webhook_deliveries_pending'),
    minutes: Math.floor(gauge('oldest_pending_webhook_delivery_age_seconds') / 60),
    stopped: gauge('webhooks_stopped'),
  };
}

beforeAll(async () => {
  metricsPort = await freePort();
  stack = await startStack({ env: { ...ENV, HOLDPOINT_METRICS_PORT: `${metricsPort}` } });
  admin = new Admin(stack);
  ({ natsUrl } = savedServers(stack.folder));
  const port = await freePort();
  replica = new ServerProgram(
    ['serve', 'notifier-webhook', '--data', stack.folder, '--port', `${port}`],
    { ...ENV, DATABASE_URL: stack.databaseUrl, NATS_URL: natsUrl },
    `http://127.0.0.1:${port}`,
  );
});
beforeEach(async () => (agent = await admin.newAgent()));
afterEach(async () => {
  Receiver.stopAll();
  for await (const { id } of admin.listWebhooks()) await admin.removeWebhook(id);
});
afterAll(async () => {
  await replica?.stop();
  await stack?.stop();
});

it("sends each later event as the log's own bytes, signed, under the event's id", async () => {
  await agent.openGate(request());
  const all = await subscribe(undefined, { agents: null, types: null });
  const before = (await logOf(stack)).length;
  const args = '{"n":9007199254740993,"2":"\\u0000\\ud800 é😀","__proto__":1}';
  await agent.http(
    'POST',
    '/v1/gates',
    `{"task":{"key":"k"},"callId":"c","ask":{"kind":"tool","name":"t","args":${args}}}`,
  );

  const logged = (await logOf(stack)).slice(before);
  await becomes(all, ...logged.map(() => ({ status: 'delivered', attempts: 1 })));

  expect(logged.join()).toContain('9007199254740993');
  expect(all.requests.map(({ body }) => body).sort()).toEqual(logged.sort());
  for (const { body, headers } of all.requests) {
    expect(new Webhook(all.secret).verify(body, headers).id).toBe(headers['webhook-id']);
    expect(() => new Webhook(all.secret).verify(`${body} `, headers)).toThrow('signature');
  }
});

it('filters by agent and by type', async () => {
  const ofAgent = await subscribe(undefined, { types: null });
  const ofType = await subscribe(undefined, {
    agents: null,
    types: ['holdpoint.turn.*', 'holdpoint.policy.saved.v1'],
  });
  await (await admin.newAgent()).openGate(request());
  await admin.savePolicy(agent.name, { interactive: { default: 'manual', rules: [] } });
  await admin.decideGate((await agent.openGate(request())).id, APPROVE);

  const sent = (...types) => types.reverse().map((type) => ({ event: { type: `holdpoint.${type}.v1` } }));
  await becomes(ofAgent, ...sent('task.started', 'gate.requested', 'gate.decided', 'turn.ready'));
  await becomes(ofType, ...sent('policy.saved', 'policy.saved', 'turn.ready'));
});

it('refuses a filter that can match nothing, and a URL that it cannot use, and logs neither', async () => {
  const { url } = await Receiver.start();
  const before = await logOf(stack);

  await expect(admin.addWebhook({ url, agents: ['nobody'] })).rejects.toThrow('agents[0] names no agent');
  await expect(admin.addWebhook({ url, types: ['TurnReady'] })).rejects.toThrow('types[0] matches no event');
  await expect(admin.addWebhook({ url: 'nowhere' })).rejects.toThrow('url must start with https://');
  expect(await logOf(stack)).toEqual(before);
});

it('retries, gives up, and redelivers from the command line, always as the same message', async () => {
  const cli = (...args) => holdpoint(['webhooks', ...args, '--data', stack.folder]);
  const receiver = await Receiver.start(() => 500);
  const url = `${receiver.url}/hunter2?key=hunter3`;
  const { stdout } = await cli('add', url, '--agent', agent.name, '--type', 'gate.requested');
  const [, prefix, secret] = /webhook (\w+)\n.*\n(whsec_\S+)\n/.exec(stdout);
  const [webhook] = (await admin.listWebhooks()).items;
  await agent.openGate(request());

  await becomes(webhook, { status: 'failed', attempts: 2, lastAttempt: { responseStatus: 500 } });
  const [list, deliveries, ping] = await Promise.all([
    cli('list'),
    cli('deliveries', prefix),
    cli('ping', prefix),
  ]);
  expect(list.stdout).toContain(url);
  expect(deliveries.stdout).toMatch(/failed +2 +The endpoint answered 500/);
  expect(ping).toMatchObject({ exitCode: 69, stderr: expect.stringContaining('answered 500') });

  receiver.respond = () => 200;
  expect((await cli('redeliver', prefix, '--failed')).stdout).toContain('1 event');
  const [{ id }] = await becomes(webhook, { status: 'delivered', attempts: 3 });
  await cli('redeliver', prefix, id.slice(0, 6));
  await becomes(webhook, { status: 'delivered', attempts: 4 });
  const events = receiver.requests.map(({ body, headers }) => new Webhook(secret).verify(body, headers));
  const [first, , pinged] = events;
  expect(events).toEqual([first, first, pinged, first, first]);
  expect(shortType(pinged)).toBe('webhook.ping');

  expect((await cli('remove', prefix)).exitCode).toBe(0);
  expect(await codeOf(admin.listWebhookDeliveries(webhook.id))).toBe('not_found');
  const log = await logOf(stack);
  const change = { origin: receiver.url, by: { name: 'admin' }, via: 'cli' };
  expect(log.map((body) => JSON.parse(body)).filter(({ subject }) => subject === webhook.id)).toMatchObject([
    { type: 'holdpoint.webhook.added.v1', data: { ...change, agents: [agent.name], types: REQUESTED } },
    { type: 'holdpoint.webhook.removed.v1', data: change },
  ]);
  expect(stack.server.output).toContain('Gave up on a delivery');
  for (const hidden of ['hunter2', 'hunter3', secret.slice(6)])
    expect(log.join() + stack.server.output).not.toContain(hidden);
});

it('stores neither the path nor the secret of a webhook', async () => {
  const { url } = await Receiver.start();
  const added = await admin.addWebhook({ url: `${url}/hunter2?key=hunter3`, types: REQUESTED });
  await agent.openGate(request());
  await becomes(added, { status: 'delivered' });

  const stored = JSON.stringify(await tablesOf(stack));
  expect(['hunter2', 'hunter3', added.secret.slice(6)].filter((each) => stored.includes(each))).toEqual([]);
});

it('disables an endpoint that answers 410, keeps its events, and sends them once it takes a ping', async () => {
  const cli = async (...args) => (await holdpoint(['webhooks', ...args, '--data', stack.folder])).stdout;
  const [gone, healthy] = [await subscribe(() => 410), await subscribe()];
  await agent.openGate(request());
  const [refused] = await becomes(gone, { status: 'failed', attempts: 1 });
  await agent.openGate(request());
  await becomes(healthy, { status: 'delivered' }, { status: 'delivered' });

  expect(await admin.pingWebhook(gone.id)).toMatchObject({ responseStatus: 410 });
  expect(await cli('list')).toMatch(/ active [^]* disabled [^]*answered 410/);
  expect(await deliveriesOf(gone)).toMatchObject([{ status: 'pending', attempts: 0 }, { attempts: 1 }]);
  expect(await backlog()).toEqual({ pending: 0, minutes: 0, stopped: 1 });

  gone.respond = () => 200;
  expect(await cli('ping', gone.id)).toContain('enabled again');
  await becomes(gone, { status: 'delivered' }, { status: 'failed' });

  for (const [answer, status, attempts] of [
    [410, 'failed', 2],
    [200, 'delivered', 3],
  ]) {
    gone.respond = () => answer;
    await admin.redeliverWebhook(gone.id, refused.id);
    await becomes(gone, { attempts: 1 }, { status, attempts });
  }
  expect(await backlog()).toMatchObject({ stopped: 0 });
});

it('measures the deliveries that wait, and the age of the oldest', async () => {
  const silent = await subscribe(never);
  expect(await backlog()).toEqual({ pending: 0, minutes: 0, stopped: 0 });
  const gates = await Promise.all(Array.from({ length: 12 }, () => agent.openGate(request())));
  const [{ id }] = await becomes(silent, ...gates.map(() => ({ status: 'pending' })));
  await sql(stack, `UPDATE webhook.deliveries SET queued_at = now() - interval '1 hour' WHERE id = $1`, [id]);

  expect(await backlog()).toEqual({ pending: 12, minutes: 60, stopped: 0 });
});

it('does nothing for an admin whose demotion this replica has yet to hear of', async () => {
  const [webhook, former] = [await subscribe(), await admin.newPerson({ roles: ['admin'] })];
  await agent.openGate(request());
  const [{ id }] = await becomes(webhook, { status: 'delivered' });
  await former.listWebhooks();
  await sql(
    stack,
    `UPDATE gate.directory SET entry = replace(entry, '"admin"', '"auditor"') WHERE kind = 'person' AND name = $1`,
    [former.name],
  );

  const calls = [
    former.addWebhook({ url: webhook.url }),
    former.pingWebhook(webhook.id),
    former.redeliverWebhook(webhook.id, id),
    former.removeWebhook(webhook.id),
  ];
  expect(await Promise.all(calls.map(codeOf))).toEqual(Array(4).fill('forbidden'));
});

it('keeps no text of an event, and stops sending one that is erased', async () => {
  const [took, stalled] = [await subscribe(), await subscribe()];
  let refuse;
  stalled.respond = () => new Promise((resolve) => (refuse = () => resolve(500)));
  const gate = await agent.openGate(request({ intent: 'A private matter' }));
  await Promise.all([took.has(1), stalled.has(1)]);
  expect(took.requests[0].body).toContain('A private matter');

  await admin.decideGate(gate.id, REJECT);
  await admin.eraseGate(gate.id, { reason: 'Asked to' });
  await becomes(stalled, { status: 'erased' });
  refuse();

  await becomes(stalled, { status: 'erased', attempts: 1, nextAttemptAt: null });
  const [delivery] = await becomes(took, { status: 'delivered' });
  expect(await codeOf(admin.redeliverWebhook(took.id, delivery.id))).toBe('erased');
  expect(JSON.stringify(await tablesOf(stack))).not.toContain('A private matter');
});

it("shows nothing of a webhook under another one's id", async () => {
  const [one, other] = [await subscribe(), await subscribe(undefined, { types: ['holdpoint.turn.*'] })];
  await agent.openGate(request());
  const [{ id }] = await becomes(one, { status: 'delivered' });

  expect(await codeOf(admin.redeliverWebhook(other.id, id))).toBe('not_found');
  await sql(stack, `UPDATE webhook.endpoints SET workspace = 'another' WHERE id = $1`, [one.id]);
  const calls = [admin.pingWebhook(one.id), admin.redeliverWebhook(one.id, id), admin.removeWebhook(one.id)];
  expect(await Promise.all([...calls, deliveriesOf(one)].map(codeOf))).toEqual(Array(4).fill('not_found'));
  expect((await admin.listWebhooks()).items).toMatchObject([{ id: other.id }]);
});

it('sends each event once from two replicas, past a silent endpoint, a replay and forgotten deliveries', async () => {
  const [silent, healthy] = [await subscribe(never), await subscribe()];
  const old = await agent.openGate(request());
  await becomes(healthy, { status: 'delivered' });
  await sql(
    stack,
    `UPDATE webhook.deliveries SET queued_at = now() - interval '15 days' WHERE endpoint = $1`,
    [healthy.id],
  );
  await replica.start();
  await becomes(healthy);

  const gates = await Promise.all(Array.from({ length: 60 }, () => agent.openGate(request())));
  const allDelivered = gates.map(() => ({ status: 'delivered', attempts: 1 }));
  await becomes(healthy, ...allDelivered);
  await replayStream(natsUrl);

  expect(await deliveriesOf(healthy)).toMatchObject(allDelivered);
  expect(healthy.events.map(({ subject }) => subject).sort()).toEqual(
    [old, ...gates].map(({ id }) => id).sort(),
  );
  expect(silent.requests.length).toBeLessThanOrEqual(16);
  const paged = [];
  for await (const delivery of admin.listWebhookDeliveries(healthy.id, { limit: 7 })) paged.push(delivery);
  expect(paged).toEqual(await deliveriesOf(healthy));
});
