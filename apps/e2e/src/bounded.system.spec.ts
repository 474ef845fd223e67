// Every service in a process of its own, with streams of twenty events.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { streamName } from '@holdpoint/contracts';
import { eventually, startSplitStack } from '@holdpoint/testing';
import { Admin, bash, expiresIn, REJECT, request } from './api.fixture';
import { connectAsService, historyOf, holdpoint, logOf, sql } from './servers.fixture';
import { ALLOW_LOOPBACK, Receiver } from './webhooks/receiver.fixture';

const BOUND = 20;
const STREAM = streamName('default');
const PATIENTLY = { timeoutMs: 90_000 };
const PROMPT = 'Mend the login page. '.repeat(50);
let stack, admin, agent, receiver, webhook;

async function onBroker(work) {
  const nats = await connectAsService(stack.broker.url);
  try {
    return await work(await nats.jetstreamManager(), nats);
  } finally {
    await nats.close();
  }
}
const streamInfo = () => onBroker(({ streams }) => streams.info(STREAM));

/** Resolves once the stream has dropped all that was logged before. */
async function overflow() {
  const { length } = await logOf(stack);
  const other = await admin.newAgent();
  for (let count = 0; count < BOUND; count++) await other.openGate(request());
  await eventually(
    async () => expect((await streamInfo()).state.first_seq).toBeGreaterThan(length),
    PATIENTLY,
  );
}

const isOnDisk = (text) =>
  readdirSync(stack.broker.storeFolder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .some((entry) => readFileSync(join(entry.parentPath, entry.name)).includes(text));

const large = () =>
  request({ task: { key: 'large' }, onBusy: 'join', ask: bash(`echo ${'word '.repeat(120_000)}`) });
const positionOf = async (gate) => Number(JSON.parse(await requestOf(gate)).position);

/** A gate that has ended, and whose text the stream has pushed out but the broker still has in a file. */
async function pushedOut(text, filler = request) {
  // So short a stream has files of 32 KB. This ends one, so the gate shares the next with the events that follow it.
  await (await admin.newAgent()).openGate(large());
  const owner = await admin.newAgent();
  const gate = await owner.openGate(request({ ask: bash(`echo ${text}`) }));
  await admin.decideGate(gate.id, REJECT);
  await owner.endTask(gate.task.id);
  const position = await positionOf(gate);
  const length = async () => (await sql(stack, 'SELECT FROM gate.events')).length;
  while ((await length()) < position + BOUND) await owner.openGate(filler());
  await eventually(async () => expect((await streamInfo()).state.first_seq).toBeGreaterThan(position));
  await eventually(() => expect(isOnDisk(text)).toBe(true));
  return gate;
}
const swept = () =>
  eventually(
    async () => expect(await sql(stack, 'SELECT FROM gate.sweeps WHERE owed > 0')).toEqual([]),
    PATIENTLY,
  );
async function leavesTheDisk(text) {
  await eventually(() => expect(isOnDisk(text)).toBe(false), PATIENTLY);
  await swept();
}

const requestOf = async (gate) => (await logOf(stack)).find((line) => JSON.parse(line).subject === gate.id);
const postsOf = (gate) =>
  receiver.requests.map(({ body }) => body).filter((body) => JSON.parse(body).subject === gate.id);
const deliveryOf = async (gate) =>
  (await admin.listWebhookDeliveries(webhook.id)).items.find(({ event }) => event.subject === gate.id);

beforeAll(async () => {
  stack = await startSplitStack({ env: { ...ALLOW_LOOPBACK, HOLDPOINT_STREAM_MAX_EVENTS: `${BOUND}` } });
  admin = new Admin(stack);
  [agent, receiver] = [await admin.newAgent(), await Receiver.start()];
  const types = ['holdpoint.gate.requested.v1'];
  webhook = await admin.addWebhook({ url: receiver.url, agents: [agent.name], types });
});
afterAll(async () => {
  Receiver.stopAll();
  await stack?.stop();
});

test('a stream that has no bound is given one', async () => {
  await onBroker(({ streams }) => streams.update(STREAM, { max_msgs: -1, max_age: 86_400e9 }));
  await overflow();
  const { config, state } = await streamInfo();
  expect(config).toMatchObject({ max_msgs: BOUND, max_age: 0 });
  expect(state.messages).toBe(BOUND);
});

test.each([
  ['for longer than the bound', () => undefined],
  ['while the broker lost its store', () => stack.broker.wipe()],
])('services that were away %s miss no webhook and no timer', async (_, meanwhile) => {
  const away = [stack.webhook, stack.timeout];
  await Promise.all(away.map((service) => service.stop()));
  const gates = [
    await agent.openGate(request({ ...expiresIn(3600), userRequest: PROMPT })),
    await agent.openGate(request(expiresIn(2))),
  ];
  await overflow();
  await meanwhile();
  const log = await logOf(stack);
  await eventually(async () => {
    expect((await streamInfo()).state).toMatchObject({ last_seq: log.length, messages: BOUND });
    const last = await onBroker(({ streams }) => streams.getMessage(STREAM, { seq: log.length }));
    expect(last.string()).toBe(log.at(-1));
  }, PATIENTLY);

  await Promise.all(away.map((service) => service.start()));
  for (const gate of gates)
    await eventually(async () => expect(postsOf(gate)).toEqual([await requestOf(gate)]), PATIENTLY);
  expect(JSON.parse(postsOf(gates[0])[0]).data.userRequest).toBe(PROMPT);
  await eventually(
    async () => expect(await historyOf(stack, gates[1].id)).toContain('gate.expired'),
    PATIENTLY,
  );
});

test('a service misses no event that a new replica of the stream may lack', async () => {
  await stack.webhook.stop();
  const gate = await agent.openGate(request());
  const position = await positionOf(gate);
  await eventually(() => onBroker(({ streams }) => streams.deleteMessage(STREAM, position)));
  await onBroker(({ streams }) => streams.update(STREAM, { description: `Copied at ${position}` }));
  await stack.webhook.start();
  await admin.decideGate(gate.id, REJECT);
  await eventually(async () => expect(postsOf(gate)).toEqual([await requestOf(gate)]), PATIENTLY);
});

test('a webhook gets a dropped event again to the byte, however large, until it is erased', async () => {
  const gate = await agent.openGate(request({ ask: bash(`echo ${'"é😀 '.repeat(100_000)}`) }));
  await eventually(async () => expect((await deliveryOf(gate)).status).toBe('delivered'), PATIENTLY);
  await overflow();
  const { id } = await deliveryOf(gate);
  await admin.redeliverWebhook(webhook.id, id);
  const sent = await requestOf(gate);
  await eventually(() => expect(postsOf(gate).map((body) => body === sent)).toEqual([true, true]), PATIENTLY);

  await admin.decideGate(gate.id, REJECT);
  await admin.eraseGate(gate.id, { reason: 'It held personal data' });
  await expect(admin.redeliverWebhook(webhook.id, id)).rejects.toMatchObject({ code: 'erased' });
  // The erasure does not stop the relay, though the stream lacks some of what it names.
  await overflow();
  await swept();
});

test("an erasure takes what the stream had pushed out off the broker's disk, though gate-service stops", async () => {
  const gate = await pushedOut('salary-of-jane');
  await admin.eraseGate(gate.id, { reason: 'It held personal data' });
  const { length } = await logOf(stack);
  await eventually(async () => expect((await streamInfo()).state.last_seq).toBe(length));
  await Promise.all(stack.gates.map((each) => each.stop('SIGKILL')));
  await Promise.all(stack.gates.map((each) => each.start()));
  await leavesTheDisk('salary-of-jane');
});

test("an erasure costs a long stream only about one of the broker's files", async () => {
  const gate = await pushedOut('address-of-jane', large);
  await admin.eraseGate(gate.id, { reason: 'It held personal data' });
  await leavesTheDisk('address-of-jane');
  expect((await streamInfo()).state.bytes).toBeGreaterThan(1e6);
});

test("a pruning takes what the stream had pushed out off the broker's disk", async () => {
  await pushedOut('diary-of-jane');
  const prune = ['admin', 'prune', '--before', new Date().toISOString(), '--data', stack.folder];
  await holdpoint(prune, { DATABASE_URL: stack.databaseUrl });
  await leavesTheDisk('diary-of-jane');
});

// Last, since a runner that is away holds up the overwriting of what is pruned.
test("a runner that comes back is told once what it missed, and finds that in its agent's feed", async () => {
  const runner = await admin.newAgent();
  const { events } = await admin.issueNatsUser(runner.name);
  const gate = await runner.openGate(request());
  await overflow();
  const notices = () => sql(stack, `SELECT FROM gate.events WHERE type LIKE '%events-missed%'`);
  expect(await notices()).toHaveLength(0);

  const notice = await onBroker(async (_, nats) => {
    const consumer = await nats.jetstream().consumers.get(events.stream, events.consumer);
    const message = await consumer.next({ expires: 60_000 });
    await message.ackAck();
    return message.json();
  });
  expect(notice).toMatchObject({
    type: 'holdpoint.nats-user.events-missed.v1',
    data: { agent: runner.name },
  });
  const missed = [];
  for await (const event of runner.events({ after: notice.data.after })) {
    if (Number(event.position) > Number(notice.data.until)) break;
    missed.push(event.subject);
  }
  expect(missed).toEqual([gate.task.id, gate.id]);
  expect(await notices()).toHaveLength(1);
});
