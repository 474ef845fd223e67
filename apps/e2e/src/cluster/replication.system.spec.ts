import { eventSubject, streamName } from '@holdpoint/contracts';
import { connectNats } from '@holdpoint/service';
import { eventually, natsCluster, testBroker } from '@holdpoint/testing';
import { askJetStream, placementOf, stepDown, urlOf } from './cluster.fixture';

const PATIENTLY = { timeoutMs: 90_000 };
const logger = { debug: jest.fn(), info: jest.fn(), warn: jest.fn(), error: jest.fn() };
const opened = [];
let nats;

async function open(env = {}) {
  opened.push(await connectNats({ name: 'test', env: { NATS_URL: urlOf(nats), ...env }, logger }));
  return opened.at(-1);
}

/** A stream with one event, which a consumer has been given. */
async function streamWithConsumer(bus, workspace) {
  const stream = bus.eventStream(workspace);
  expect(await stream.lastPosition()).toBe(0);
  const subject = eventSubject(workspace, 'agent', 'holdpoint.gate.requested.v1');
  await eventually(async () => {
    await stream.publish([{ position: 1, subject, body: 'first' }]);
    expect(await stream.bodyAt(1)).toBe('first');
  });
  expect(await stream.consumer('reader').next(AbortSignal.timeout(30_000))).toMatchObject([
    { body: 'first' },
  ]);
  return stream;
}

const copiesOf = async (workspace) =>
  Object.values(await placementOf(nats, streamName(workspace))).map(({ copies }) => copies);

/** Asks for the last position as the relay does, which is when replicas are added. */
const reaches = (bus, workspace, copies) =>
  eventually(async () => {
    expect(await bus.eventStream(workspace).lastPosition()).toBe(1);
    expect(await copiesOf(workspace)).toEqual([copies, copies]);
  }, PATIENTLY);

/** Resolves to the stream's extent, which it has again once its three copies can outlive a crash. */
const copied = (stream, workspace) =>
  eventually(async () => {
    await stream.lastPosition();
    expect((await copiesOf(workspace))[0]).toBe(3);
    const extent = await stream.extent();
    expect(extent).toBeDefined();
    return extent;
  }, PATIENTLY);

const warnedOfShortfall = () =>
  expect(logger.warn).toHaveBeenCalledWith(expect.anything(), expect.stringContaining('too few replicas'));

beforeAll(async () => (nats = await natsCluster()));
beforeEach(() => jest.clearAllMocks());
afterEach(() => Promise.all(opened.splice(0).map((bus) => bus.close())));
afterAll(() => Promise.all(nats.map((server) => server.kill())));

it('a stream is made before a leader is elected and while a server is away, and gets its replicas later', async () => {
  await nats[0].start();
  const bus = await open();
  await Promise.all([streamWithConsumer(bus, 'early'), nats[1].start()]);
  expect(await copiesOf('early')).toEqual([1, 1]);
  warnedOfShortfall();

  await nats[2].start();

  await reaches(bus, 'early', 3);
});

it('a stream and its consumers are brought up to the setting, and never down', async () => {
  await Promise.all(nats.map((server) => server.start()));
  const [frugal, usual] = [await open({ HOLDPOINT_STREAM_REPLICAS: '1' }), await open()];
  await streamWithConsumer(frugal, 'grown');
  await reaches(frugal, 'grown', 1);

  await reaches(usual, 'grown', 3);
  await reaches(frugal, 'grown', 3);
  expect(await copied(usual.eventStream('grown'), 'grown')).toMatchObject({ first: 1, doubted: 1 });
});

it('a stream that starts in the middle of its log goes on at its positions, on whichever server leads', async () => {
  await Promise.all(nats.map((server) => server.start()));
  const stream = (await open()).eventStream('late');
  const subject = eventSubject('late', 'agent', 'holdpoint.gate.requested.v1');
  const takes = (position) =>
    eventually(async () => {
      if ((await stream.lastPosition()) < position)
        await stream.publish([{ position, subject, body: `event ${position}` }]);
      expect(await stream.bodyAt(position)).toBe(`event ${position}`);
    }, PATIENTLY);
  expect(await stream.lastPosition({ startAfter: async () => 999 })).toBe(999);
  await takes(1000);
  await copied(stream, 'late');

  for (const [index, server] of nats.entries()) {
    await server.kill();
    await takes(1001 + index);
    await server.start();
    await eventually(async () => expect(await copiesOf('late')).toEqual([3]), PATIENTLY);
  }

  const firsts = new Map();
  await eventually(async () => {
    const { cluster, state } = await askJetStream(nats, ({ streams }) => streams.info(streamName('late')));
    if (cluster.leader && state.last_seq === 1003) firsts.set(cluster.leader, state.first_seq);
    if (firsts.size < nats.length) await stepDown(nats, streamName('late'));
    expect(firsts.size).toBe(nats.length);
  }, PATIENTLY);
  expect([...firsts.values()]).toEqual([1000, 1000, 1000]);
});

it('a reader makes no stream', async () => {
  await Promise.all(nats.map((server) => server.start()));
  const bus = await open();
  expect(await bus.eventStream('absent').lastPosition({ readOnly: true })).toBe(0);
  expect(await bus.workspaces()).not.toContain('absent');
});

it('a lone server that is asked for three replicas keeps one, and says so', async () => {
  const broker = await testBroker();
  try {
    await streamWithConsumer(await open({ NATS_URL: broker.url, HOLDPOINT_STREAM_REPLICAS: '3' }), 'lone');
    warnedOfShortfall();
  } finally {
    await broker.dispose();
  }
});
