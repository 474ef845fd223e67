import { streamName } from '@holdpoint/contracts';
import { credentialsIn, eventually, natsCluster, tempFolder, testDatabase } from '@holdpoint/testing';
import { Admin, APPROVE, expiresIn, MAKE, request } from '../api.fixture';
import { historyOf, logOf, runnerSeen } from '../servers.fixture';
import { balancer } from '../balancer';
import { askJetStream, placementOf, service, urlOf } from './cluster.fixture';

const STREAM = streamName('default');
const PATIENTLY = { timeoutMs: 90_000 };
const WHOLE_LIFE = ['gate.requested', 'gate.decided', 'gate.claimed', 'gate.completed'];

let nats, gates, services, front, database, stack, admin, agent, busyAgent, giveUp;

/** Everything runs, and three servers have the stream and its consumer. */
async function untilWhole() {
  await Promise.all(nats.map((server) => server.start()));
  await Promise.all(services.map((each) => each.start()));
  return eventually(async () => {
    const placement = await placementOf(nats, STREAM);
    expect(placement).toMatchObject({ stream: { copies: 3 }, 'timeout-service': { copies: 3 } });
    return placement;
  }, PATIENTLY);
}

beforeAll(async () => {
  [nats, database] = await Promise.all([natsCluster(), testDatabase()]);
  const folder = tempFolder();
  const serve = (name) => service(name, folder, { DATABASE_URL: database.url, NATS_URL: urlOf(nats) });
  gates = [await serve('gate-service'), await serve('gate-service')];
  services = [...gates, await serve('redaction-service'), await serve('timeout-service')];
  front = await balancer(gates);
  await untilWhole();
  stack = { databaseUrl: database.url };
  admin = new Admin({ ...credentialsIn(folder), url: front.url });
  agent = await admin.newAgent();
  busyAgent = await admin.newAgent({ interactive: { default: 'allow', rules: [] } });
});
beforeEach(() => (giveUp = new AbortController()));
afterEach(() => giveUp.abort());
afterAll(async () => {
  front?.close();
  await Promise.all(services?.map((each) => each.stop('SIGKILL')) ?? []);
  await Promise.all(nats?.map((server) => server.kill()) ?? []);
  await database?.drop();
});

/** A runner in the SDK's own loop. It alone retries. */
function run(as, fields = {}) {
  const runner = { id: undefined, actions: 0 };
  const body = request(fields);
  const options = { task: body.task, callId: body.callId, signal: giveUp.signal };
  runner.done = as.guard(MAKE, () => runner.actions++, {
    ...options,
    onPending: ({ id }) => (runner.id = id),
  });
  runner.done.catch(() => undefined);
  return runner;
}

async function waitingRunner() {
  const runner = run(agent);
  await eventually(() => expect(runner.id).toBeDefined(), PATIENTLY);
  await runnerSeen(admin, runner.id);
  return runner;
}

/** Gates that need nobody, one after another, so that the kill lands among requests and publishes. */
function traffic() {
  const runners = [];
  let isOn = true;
  const loop = async () => {
    while (isOn) await runners[runners.push(run(busyAgent)) - 1].done;
  };
  const loops = Promise.all([loop(), loop()]);
  loops.catch(() => undefined);
  return { runners, stop: () => ((isOn = false), loops) };
}

async function expiringGate(seconds) {
  const body = request(expiresIn(seconds));
  return eventually(() => agent.openGate(body), PATIENTLY);
}

async function survives(lose) {
  const waiting = await Promise.all([1, 2, 3, 4].map(waitingRunner));
  const busy = traffic();
  await eventually(() => expect(busy.runners.length).toBeGreaterThan(4));
  const dueLater = await expiringGate(2);

  await lose();

  waiting.push(await waitingRunner());
  const openedSince = await expiringGate(1);
  for (const { id } of waiting) await eventually(() => admin.decideGate(id, APPROVE));
  await Promise.all([...waiting.map(({ done }) => done), busy.stop()]);
  for (const { actions } of [...waiting, ...busy.runners]) expect(actions).toBe(1);
  for (const { id } of waiting) expect(await historyOf(stack, id)).toEqual(WHOLE_LIFE);
  // Nothing reads these gates, so only the relay, the consumer and the timer can end them.
  for (const { id } of [dueLater, openedSince])
    await eventually(async () => expect(await historyOf(stack, id)).toContain('gate.expired'), PATIENTLY);
  await eventually(streamEqualsLog, PATIENTLY);
}

async function streamEqualsLog() {
  const log = await logOf(stack);
  await askJetStream(nats, async ({ streams, consumers }) => {
    expect((await streams.info(STREAM)).state).toMatchObject({ messages: log.length, last_seq: log.length });
    const consumer = await consumers.info(STREAM, 'timeout-service');
    expect(consumer).toMatchObject({ num_pending: 0, num_ack_pending: 0 });
    const stored = await Promise.all(log.map((_, index) => streams.getMessage(STREAM, { seq: index + 1 })));
    expect(stored.map((message) => message.string())).toEqual(log);
  });
}

describe('three NATS servers and two replicas of gate-service', () => {
  const lost = new Set();
  const loseNats = async (server) => {
    lost.add(server);
    await survives(() => server.kill());
  };

  it("lose no gate and strand no runner when the stream's leader is killed", async () => {
    const { stream } = await untilWhole();
    await loseNats(nats.find(({ name }) => name === stream.leader));
  });

  it.each(['second', 'third'])('do the same when the %s NATS server is killed', async () => {
    const placement = await untilWhole();
    const spared = nats.filter((server) => !lost.has(server));
    await loseNats(spared.find(({ name }) => name === placement['timeout-service'].leader) ?? spared[0]);
  });

  it.each([0, 1])('do the same when replica %i is killed', async (index) => {
    await untilWhole();
    await survives(() => gates[index].stop('SIGKILL'));
  });

  it('never took an election for a damaged log', () => {
    for (const { output } of services) expect(output).not.toMatch(/has lost events|Parked|"level":"error"/);
  });
});
