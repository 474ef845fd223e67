// The real service on a real broker, with gate-service's two commands answered here.
import { NatsBus } from '@holdpoint/bus';
import { COMMANDS, eventSubject, ProblemError } from '@holdpoint/contracts';
import { Logger, startService } from '@holdpoint/service';
import { eventually, modelServer, testBroker } from '@holdpoint/testing';
import { gateAsking } from './gate.fixture';
import { reviewService } from './index';

const TYPE = 'holdpoint.gate.requested.v1';
let broker, bus, server, service, recorded, failuresLeft;
let position = 0;

const start = async (env) =>
  void (service = await startService(reviewService, {
    env: { NATS_URL: broker.url, HOLDPOINT_LOG_LEVEL: 'silent', ...env },
  }));

async function request(gateId, { withinMs = 30_000, awaiting = 'model' } = {}) {
  const body = JSON.stringify({
    specversion: '1.0',
    id: `e${++position}`,
    source: 'test',
    datacontenttype: 'application/json',
    workspace: 'default',
    position: String(position),
    streamversion: 1,
    traceparent: `00-${'1'.repeat(32)}-${'2'.repeat(16)}-00`,
    type: TYPE,
    subject: gateId,
    time: new Date().toISOString(),
    data: { awaiting, reviewBy: new Date(Date.now() + withinMs).toISOString() },
  });
  await bus
    .eventStream('default')
    .publish([{ position, subject: eventSubject('default', 'default', TYPE), body }]);
}

const reviewOf = (gateId) =>
  eventually(() => {
    expect(recorded).toHaveProperty(gateId);
    return recorded[gateId];
  });
const asked = (times) => eventually(() => expect(server.requests).toHaveLength(times));

beforeAll(async () => {
  broker = await testBroker();
  bus = await NatsBus.connect({ url: broker.url, name: 'test', logger: Logger.create('test', 'silent') });
  await bus.eventStream('default').lastPosition();
  await bus.answer(COMMANDS.readGate, async ({ gateId }) => {
    if (gateId === 'gone') throw new ProblemError('not_found', 'No such gate.');
    return { ...gateAsking({ gateId }), awaiting: recorded[gateId] ? null : 'model' };
  });
  await bus.answer(COMMANDS.recordReview, async ({ gateId, review }) => {
    if (failuresLeft-- > 0) throw new ProblemError('unavailable', 'The database is down.');
    recorded[gateId] = review;
    return {};
  });
});
beforeEach(async () => {
  [server, recorded, failuresLeft] = [await modelServer(), {}, 0];
  await start(server.env());
});
afterEach(async () => {
  await service.stop();
  await server.close();
});
afterAll(async () => {
  await bus.close();
  await broker.dispose();
});

it('says which model it has, if any', async () => {
  expect(await bus.request(COMMANDS.describeReviewer, {})).toEqual({
    model: 'fake-model',
    deadlineSeconds: 30,
  });
  await service.stop();
  await start({ HOLDPOINT_REVIEW_DEADLINE_SECONDS: '5' });
  expect(await bus.request(COMMANDS.describeReviewer, {})).toEqual({ model: null, deadlineSeconds: 5 });
});

it('asks once for each gate, and not for one that is settled, gone, overdue or for a person', async () => {
  server.reply({ verdict: 'approve' }, { verdict: 'deny' });
  await request('a');
  await request('a');
  expect(await reviewOf('a')).toMatchObject({ verdict: 'approve', model: 'fake-model', usage: server.usage });
  await request('a');
  await request('gone');
  await request('late', { withinMs: -1 });
  await request('manual', { awaiting: 'person' });
  await request('b');
  await reviewOf('b');
  expect(server.requests.map(({ user }) => JSON.parse(user).call.args.gateId)).toEqual(['a', 'b']);
});

it('records again after a failure, without asking the model again', async () => {
  failuresLeft = 2;
  server.reply({ verdict: 'deny' });
  await request('a');
  expect((await reviewOf('a')).verdict).toBe('deny');
  expect(server.requests).toHaveLength(1);
});

it('says that the model was late', async () => {
  server.reply('hang');
  await request('a', { withinMs: 2000 });
  expect(await reviewOf('a')).toMatchObject({ verdict: 'none', reason: 'The model did not answer in time.' });
});

it('goes on past a slow review, and hands it to a person on stopping', async () => {
  server.reply('hang', { verdict: 'approve' });
  await request('slow');
  await asked(1);
  await request('quick');
  await reviewOf('quick');
  expect(recorded.slow).toBeUndefined();
  await service.stop();
  expect(recorded.slow).toMatchObject({ verdict: 'none', reason: expect.stringContaining('stopped') });
});

it('asks about 16 at once, and lets the others wait as long as they have', async () => {
  let release;
  const held = new Promise((resolve) => (release = resolve));
  server.reply(...Array(17).fill(held));
  for (let n = 0; n < 17; n++) await request(`g${n}`);
  await asked(16);
  await request('hurried', { withinMs: 2000 });
  expect((await reviewOf('hurried')).reason).toMatch(/busy/);
  expect(server.requests).toHaveLength(16);
  release({ verdict: 'approve' });
  expect((await reviewOf('g16')).verdict).toBe('approve');
});
