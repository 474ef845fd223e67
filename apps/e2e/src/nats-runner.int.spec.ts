import { COMMANDS } from '@holdpoint/contracts';
import { savedServers } from '@holdpoint/launcher';
import { eventually, startStack } from '@holdpoint/testing';
import { connect, headers } from 'nats';
import { Admin, APPROVE, claimOf, request, rules } from './api.fixture';
import { connectAsService, holdpoint, logOf, runnerSeen, streamOf } from './servers.fixture';

jest.setTimeout(120_000);

let stack, admin, natsUrl, agent, user, other, otherUser, runner;
const connections = [];

async function connectAs({ url, user, password, inboxPrefix }) {
  const connection = await connect({
    servers: new URL(url).host,
    user,
    pass: password,
    inboxPrefix,
    reconnect: false,
  });
  connections.push(connection);
  return connection;
}

function signedBy({ token }) {
  const signed = headers();
  signed.set('Authorization', `Bearer ${token}`);
  return signed;
}

async function send(operation, body, signer = agent) {
  const options = { headers: signedBy(signer), timeout: 30_000 };
  return (await runner.request(`${user.requestPrefix}.${operation}`, JSON.stringify(body), options)).json();
}

const publish = (connection, body, reply) =>
  connection.publish(`${user.requestPrefix}.open`, JSON.stringify(body), { headers: signedBy(agent), reply });

/** Reads and acknowledges the runner's events up to the one that is wanted. */
async function receive(type, callId) {
  const consumer = await runner.jetstream().consumers.get(user.events.stream, user.events.consumer);
  for (;;) {
    const message = await consumer.next({ expires: 30_000 });
    await message.ackAck();
    const event = message.json();
    expect(event.data.agent).toBe(agent.name);
    if (event.type === type && event.data.callId === callId) return event;
  }
}

beforeAll(async () => {
  stack = await startStack();
  ({ natsUrl } = savedServers(stack.folder));
  admin = new Admin(stack);
  [agent, other] = [await admin.newAgent(), await admin.newAgent()];
  otherUser = await admin.issueNatsUser(other.name);
  user = JSON.parse(
    (await holdpoint(['agents', 'nats-user', agent.name, '--json', '--data', stack.folder])).stdout,
  );
  runner = await connectAs(user);
});
afterAll(async () => {
  await Promise.all(connections.map((connection) => connection.close()));
  await stack?.stop();
});

describe('a runner that speaks only NATS', () => {
  const wrapped = (data) => ({
    specversion: '1.0',
    type: 'holdpoint.gate.requested.v1',
    id: '1',
    source: 'runner',
    data,
  });

  it('hears of an offer, and takes it', async () => {
    const [body, suggest] = [request(), { command: 'make' }];
    const { id: gateId } = await send('open', body);
    await admin.decideGate(gateId, { verdict: 'reject', suggest });
    expect((await receive('holdpoint.gate.decided.v1', body.callId)).data.decision.suggest).toEqual(suggest);

    const next = {
      ...body,
      callId: 'next',
      ask: { ...body.ask, args: suggest },
      revises: { gateId, ask: body.ask },
    };
    expect(await send('open', next)).toMatchObject({ status: 'approved', decision: { offer: gateId } });
  });

  it.each([
    ['a bare request', (body) => body],
    ['a CloudEvent', wrapped],
  ])('publishes %s, hears GateDecided, claims and reports', async (_, wrap) => {
    await other.openGate(request());
    const body = request();
    publish(runner, wrap(body));
    publish(runner, wrap(body));
    const { subject: gateId } = await receive('holdpoint.gate.requested.v1', body.callId);
    const waiting = send('wait', { gateId });
    await runnerSeen(admin, gateId);

    await admin.decideGate(gateId, { ...APPROVE, note: 'Go on' });

    expect(await receive('holdpoint.gate.decided.v1', body.callId)).toMatchObject({
      subject: gateId,
      data: { status: 'approved', decision: { verdict: 'approve', note: 'Go on' } },
    });
    expect(await waiting).toMatchObject({ status: 'approved' });
    expect(await send('claim', { gateId, ...claimOf() })).toMatchObject({ status: 'claimed' });
    expect(await send('claim', { gateId, ...claimOf() })).toMatchObject({ code: 'already_claimed' });
    expect((await send('outcome', { gateId, result: 'succeeded' })).claim.outcome.result).toBe('succeeded');
    expect((await admin.listGates({ callId: body.callId })).items).toHaveLength(1);
  });

  it('claims in its wait, and gets a message with the outcome that it reports by call id', async () => {
    const body = request();
    const { id: gateId, task } = await send('open', { ...body, ...claimOf() });
    expect(await send('claim', { gateId, wait: 0.01, ...claimOf() })).toMatchObject({
      code: 'not_approved',
      gate: { status: 'pending' },
    });
    const waiting = send('claim', { gateId, wait: 20, ...claimOf() });
    await admin.sendMessage(task.id, { text: 'Carefully' });
    await admin.decideGate(gateId, APPROVE);
    expect(await waiting).toMatchObject({ status: 'claimed' });

    const outcome = { taskKey: body.task.key, callId: body.callId, result: 'succeeded', messagesAfter: '' };
    expect(await send('outcome', { ...outcome, gateId })).toMatchObject({ code: 'invalid_request' });
    expect(await send('outcome', outcome)).toMatchObject({ id: gateId, messages: [{ text: 'Carefully' }] });
  });

  it('claims an allowed call as it opens, unless it has left no way to answer', async () => {
    await admin.savePolicy(agent.name, rules({ tool: 'Read', ruling: 'allow' }));
    const allowed = () => ({ ...request(), ...claimOf({ kind: 'tool', name: 'Read', args: {} }) });
    expect(await send('open', allowed())).toMatchObject({ status: 'claimed' });
    const body = allowed();
    publish(runner, body);
    expect((await receive('holdpoint.gate.decided.v1', body.callId)).data.status).toBe('approved');
  });

  it('is answered like HTTP when it asks for a reply', async () => {
    const { id: gateId } = await send('open', request());
    const foreign = await other.openGate(request());

    expect((await send('withdrawal', { gateId })).withdrawal).toMatchObject({
      reason: 'agent_ended',
      via: 'nats',
    });
    expect(await send('open', { ...request(), colour: 'red' })).toMatchObject({ code: 'invalid_request' });
    expect(await send('wait', { gateId: foreign.id })).toMatchObject({ code: 'not_found' });
    expect(await send('open', request(), { token: 'wrong' })).toMatchObject({ code: 'unauthenticated' });
    expect(await send('open', request(), other)).toMatchObject({ code: 'forbidden' });
    expect(await send('open', request(), admin)).toMatchObject({ code: 'forbidden' });
  });
});

describe("a runner's NATS user", () => {
  async function refusalOf(act) {
    const connection = await connectAs(user);
    const statuses = connection.status();
    act(connection);
    for await (const { permissionContext } of statuses) if (permissionContext) return permissionContext;
  }

  it.each([
    ["another agent's events", () => otherUser.events.subject],
    ['all events', () => 'holdpoint.events.>'],
    ["another agent's replies", () => `${otherUser.inboxPrefix}.>`],
    ['raw requests on their way to be masked', () => COMMANDS.inspect.subject],
  ])('cannot subscribe to %s', async (_, subjectOf) => {
    const subject = subjectOf();
    const refusal = await refusalOf((connection) => connection.subscribe(subject, { callback() {} }));
    expect(refusal).toMatchObject({ operation: 'subscription', subject });
  });

  it.each([
    ['an event', () => `holdpoint.events.default.${agent.name}.gate.decided.v1`],
    ["a service's command", () => COMMANDS.recordReview.subject],
    ["another agent's request", () => `${otherUser.requestPrefix}.open`],
    [
      "a pull from another agent's consumer",
      () => `$JS.API.CONSUMER.MSG.NEXT.${user.events.stream}.${otherUser.events.consumer}`,
    ],
    ['a new consumer', () => `$JS.API.CONSUMER.CREATE.${user.events.stream}`],
    ['a read of the stream', () => `$JS.API.STREAM.MSG.GET.${user.events.stream}`],
  ])('cannot publish %s', async (_, subjectOf) => {
    const subject = subjectOf();
    const refusal = await refusalOf((connection) => connection.publish(subject, '{}'));
    expect(refusal).toMatchObject({ operation: 'publish', subject });
  });

  it('cannot have an answer written among the events by way of its reply subject', async () => {
    const service = await connectAsService(natsUrl);
    connections.push(service);
    const ours = `holdpoint.events.default.${agent.name}.gate.decided.v1`;
    const [fromRunner, fromOurAccount] = [request(), request()];

    publish(runner, fromRunner, ours);
    // As on a broker whose operator put runners in the services' own account.
    publish(service, fromOurAccount, ours);

    await eventually(() => expect(stack.server.output).toContain('reply subject is not an inbox'));
    await send('open', fromRunner);
    await send('open', request());
    expect((await admin.listGates({ callId: fromOurAccount.callId })).items).toEqual([]);
    await eventually(async () => expect(await streamOf(natsUrl)).toEqual(await logOf(stack)));
  });

  it('comes with an address that holds no password, which nats.js could take for the port', () => {
    expect(user.url.replace(user.password, 'PASSWORD')).toMatch(/^nats:\/\/127\.0\.0\.1:\d+$/);
  });

  it('stops working once it is revoked', async () => {
    const connection = await connectAs(otherUser);

    await admin.revokeNatsUser(other.name);

    await connection.closed();
    await expect(connectAs(otherUser)).rejects.toThrow(/authorization/i);
  });
});
