import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  eventSubject,
  RUNNER_OPERATIONS,
  runnerNames,
  streamName,
  workspaceEvents,
} from '@holdpoint/contracts';
import { eventually, tempFolder } from '@holdpoint/testing';
import { AckPolicy, connect } from 'nats';
import { runnerUserConfig, startNats } from '../index';

const workspace = 'acme';
const stream = streamName(workspace);
const folder = tempFolder();
const connections = [];
let broker, service, manager;
let agents = 0;

async function connectTo(url, options = {}) {
  const { host, username, password } = new URL(url);
  const credentials = { user: username, pass: decodeURIComponent(password) };
  const connection = await connect({ servers: host, ...credentials, reconnect: false, ...options });
  connections.push(connection);
  return connection;
}

async function start() {
  broker = await startNats({ folder });
  service = await connectTo(broker.url);
  manager = await service.jetstreamManager();
  service.subscribe('holdpoint.v1.*.*.*', {
    callback: (_, message) => message.string() === 'hold' || message.respond(message.subject),
  });
  await service.flush();
}

/** A new agent with a connected runner, and the consumer that gate-service would make for it. */
async function newRunner(admit = broker.setRunnerUser) {
  const agent = `agent-${++agents}`;
  const names = runnerNames(workspace, agent);
  await manager.consumers.add(stream, {
    durable_name: names.events.consumer,
    filter_subject: names.events.subject,
    ack_policy: AckPolicy.Explicit,
  });
  const { url } = await admit({ workspace, agent, password: `secret+/${agent}` });
  return { ...names, agent, url, connection: await connectTo(url, { inboxPrefix: names.inboxPrefix }) };
}

const publishEvent = ({ agent }, text) =>
  service.jetstream().publish(eventSubject(workspace, agent, 'gate.decided.v1'), text);

async function expectToWork(runner) {
  const { connection, events, requestPrefix } = runner;
  for (const subject of RUNNER_OPERATIONS.map((operation) => `${requestPrefix}.${operation}`)) {
    expect((await connection.request(subject, '', { timeout: 10_000 })).string()).toBe(subject);
  }
  const live = connection.subscribe(events.subject, { max: 2 });
  await connection.flush();
  await publishEvent(runner, 'one');
  await publishEvent(runner, 'two');
  const seen = [];
  for await (const message of live) seen.push(message.string());

  const consumer = await connection.jetstream().consumers.get(events.stream, events.consumer);
  for await (const message of await consumer.fetch({ max_messages: 2, expires: 10_000 })) {
    seen.push(message.string());
    await message.ackAck();
  }
  expect(seen).toEqual(['one', 'two', 'one', 'two']);
  await eventually(async () =>
    expect(await consumer.info()).toMatchObject({ num_ack_pending: 0, num_pending: 0 }),
  );
}

beforeAll(async () => {
  await start();
  await manager.streams.add({ name: stream, subjects: [workspaceEvents(workspace)] });
});

afterAll(async () => {
  await Promise.all(connections.map((connection) => connection.close()));
  await broker.stop();
});

test('a runner sends its requests, and reads its events live and from its consumer', async () => {
  await expectToWork(await newRunner());
});

test('a request needs no reply subject', async () => {
  const { connection, requestPrefix } = await newRunner();
  const received = service.subscribe(`${requestPrefix}.open`, { max: 1 });
  await service.flush();
  connection.publish(`${requestPrefix}.open`, 'plain');
  const { value } = await received[Symbol.asyncIterator]().next();
  expect([value.string(), value.reply]).toEqual(['plain', '']);
});

test('a runner may publish and subscribe to nothing else', async () => {
  const [{ connection, agent, events }, other] = [await newRunner(), await newRunner()];
  const theirs = `${stream}.${other.events.consumer}`;
  for (const subject of [
    eventSubject(workspace, agent, 'gate.decided.v1'),
    'holdpoint.service.gate.expire',
    `${other.requestPrefix}.open`,
    `$JS.API.CONSUMER.MSG.NEXT.${theirs}`,
    `$JS.API.CONSUMER.INFO.${theirs}`,
    `$JS.ACK.${theirs}.1.1.1.1.0`,
    `$JS.API.CONSUMER.CREATE.${stream}`,
    `$JS.API.CONSUMER.DURABLE.CREATE.${stream}.${events.consumer}`,
    `$JS.API.STREAM.MSG.GET.${stream}`,
    `$JS.API.DIRECT.GET.${stream}`,
    '$JS.API.INFO',
  ]) {
    await expect(connection.request(subject, '{}', { timeout: 10_000 })).rejects.toThrow(
      /Permissions Violation/,
    );
  }
  for (const subject of ['>', '_INBOX.>', '_R_.>', other.events.subject, `${other.inboxPrefix}.>`]) {
    await expect(connection.subscribe(subject)[Symbol.asyncIterator]().next()).rejects.toThrow(
      /Permissions Violation/,
    );
  }
});

test("a reply subject adds nothing to the stream, and reaches no service or other agent's runner", async () => {
  const [runner, other] = [await newRunner(), await newRunner()];
  const { connection, events, requestPrefix } = runner;
  const replies = [
    eventSubject(workspace, runner.agent, 'stray'),
    eventSubject(workspace, other.agent, 'stray'),
    'holdpoint.service.stray',
    `${other.requestPrefix}.stray`,
    `${other.inboxPrefix}.stray`,
  ];
  const strays = [];
  const record = { callback: (_, message) => strays.push(message.subject) };
  for (const reply of replies) service.subscribe(reply, record);
  other.connection.subscribe(other.events.subject, record);
  other.connection.subscribe(`${other.inboxPrefix}.>`, record);
  const request = service.subscribe(`${requestPrefix}.open`, { max: 1 });
  await Promise.all([service.flush(), other.connection.flush()]);
  // The runner listens on the first reply subject, so the answers do flow, but only within its own account.
  const { seq } = await publishEvent(runner, 'real');
  const own = connection.subscribe(replies[0], { max: 3 });

  for (const reply of replies) {
    connection.publish(`${requestPrefix}.open`, '', { reply });
    connection.publish(`$JS.API.CONSUMER.INFO.${stream}.${events.consumer}`, '', { reply });
    connection.publish(`$JS.API.CONSUMER.MSG.NEXT.${stream}.${events.consumer}`, '{"no_wait":true}', {
      reply,
    });
  }
  const answers = [];
  for await (const message of own) answers.push(message.string());
  await connection.request(`${requestPrefix}.wait`, '', { timeout: 10_000 });
  await connection.jetstream().consumers.get(stream, events.consumer);
  await Promise.all([service.flush(), other.connection.flush()]);

  expect(answers).toContain('real');
  expect((await request[Symbol.asyncIterator]().next()).value.reply).toMatch(/^_R_\./);
  expect(strays).toEqual([]);
  expect((await manager.streams.info(stream)).state.last_seq).toBe(seq);
});

test("a runner cannot acknowledge another agent's events through a reply subject", async () => {
  const [{ connection, requestPrefix }, other] = [await newRunner(), await newRunner()];
  const reply = `$JS.ACK.${stream}.${other.events.consumer}.1.1.1.1.0`;
  const statuses = connection.status()[Symbol.asyncIterator]();
  connection.publish(`${requestPrefix}.open`, '', { reply });
  expect((await statuses.next()).value).toMatchObject({ type: 'error', data: 'PERMISSIONS_VIOLATION' });
});

test('overlapping changes all take effect, and disturb neither the services nor other runners', async () => {
  const earlier = await newRunner();
  const later = await Promise.all([newRunner(), newRunner(), newRunner()]);
  for (const runner of [earlier, ...later]) await expectToWork(runner);
});

test('a request, a pull and a subscription that are under way outlast a change of users', async () => {
  const runner = await newRunner();
  const { connection, events, requestPrefix } = runner;
  const held = service.subscribe(`${requestPrefix}.wait`, { max: 1 });
  await service.flush();
  const live = connection.subscribe(events.subject, { max: 1 });
  const answer = connection.request(`${requestPrefix}.wait`, 'hold', { timeout: 10_000 });
  const { value: request } = await held[Symbol.asyncIterator]().next();
  const consumer = await connection.jetstream().consumers.get(stream, events.consumer);
  const pulled = consumer.next({ expires: 10_000 });
  await eventually(async () =>
    expect((await manager.consumers.info(stream, events.consumer)).num_waiting).toBe(1),
  );

  await newRunner();
  request.respond('late');
  await publishEvent(runner, 'after');

  expect((await live[Symbol.asyncIterator]().next()).value.string()).toBe('after');
  expect((await Promise.allSettled([answer, pulled])).map(({ value }) => value?.string())).toEqual([
    'late',
    'after',
  ]);
});

test.each([
  ['replaced', 'another'],
  ['removed', null],
])('a %s user is disconnected and cannot come back', async (_, password) => {
  const { connection, agent, url } = await newRunner();
  await broker.setRunnerUser({ workspace, agent, password });
  await expect(connectTo(url)).rejects.toThrow(/Authorization Violation/);
  await eventually(() => expect(connection.isClosed()).toBe(true));
});

test('a user that was removed can be given again', async () => {
  const runner = await newRunner();
  await broker.setRunnerUser({ workspace, agent: runner.agent, password: null });
  const { url } = await broker.setRunnerUser({ workspace, agent: runner.agent, password: 'again' });
  await expectToWork({ ...runner, connection: await connectTo(url, { inboxPrefix: runner.inboxPrefix }) });
});

test.each([{ agent: '*' }, { workspace: 'a.>' }, { password: '"}' }, { password: '' }])(
  'a user with %j is refused',
  async (fault) => {
    const user = { workspace, agent: 'ci', password: 'fine', ...fault };
    await expect(broker.setRunnerUser(user)).rejects.toThrow(/letters/);
    expect(() => runnerUserConfig(user)).toThrow(/letters/);
  },
);

test('users outlast a restart', async () => {
  const runner = await newRunner();
  await broker.stop();
  await start();
  await expectToWork({
    ...runner,
    connection: await connectTo(runner.url, { inboxPrefix: runner.inboxPrefix }),
  });
});

test("the text for an operator admits a runner when pasted into a server's configuration", async () => {
  const runner = await newRunner(async (user) => {
    const config = join(folder, 'nats/nats.conf');
    writeFileSync(
      config,
      readFileSync(config, 'utf8').replace('"accounts": {', (line) => `${line}\n${runnerUserConfig(user)}`),
    );
    const reloads = () => readFileSync(join(folder, 'nats/nats.log'), 'utf8').split('Reloaded server').length;
    for (const expected of [reloads() + 1, reloads() + 2]) {
      process.kill(Number(readFileSync(join(folder, 'nats/nats.pid'), 'utf8')), 'SIGHUP');
      await eventually(() => expect(reloads()).toBe(expected));
    }
    const url = Object.assign(new URL(broker.url), {
      username: runnerNames(workspace, user.agent).user,
      password: user.password,
    }).href;
    return { url };
  });
  await expectToWork(runner);
});
