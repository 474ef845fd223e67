import { NatsBus } from '@holdpoint/bus';
import { COMMANDS, eventSubject, ProblemError } from '@holdpoint/contracts';
import { Database } from '@holdpoint/database';
import { Logger, startService } from '@holdpoint/service';
import { eventually, tcpProxy, testBroker, testDatabase } from '@holdpoint/testing';
import { timeoutService } from './index';
import { timeoutSchema } from './schema';

let broker, database, sql, bus, services, answerers, prompts, listed, settle, workspace;
let workspaces = 0;

const inMs = (ms) => new Date(Date.now() + ms).toISOString();
const HOUR_MS = 3_600_000;
const settled = () => ({ version: 100, dueAt: null });
const promptedGates = () => prompts.map(({ gateId }) => gateId);

async function start(url = database.url) {
  const env = { NATS_URL: broker.url, DATABASE_URL: url, HOLDPOINT_LOG_LEVEL: 'silent' };
  const service = await startService(timeoutService, { env });
  services.push(service);
  return service;
}

/** Stands in for gate-service. */
async function answerCommands() {
  answerers.push(
    await bus.answer(COMMANDS.settleDue, async ({ workspace, gateIds }) => {
      const answers = await Promise.all(gateIds.map((gateId) => settle(gateId, workspace)));
      prompts.push(...gateIds.map((gateId) => ({ workspace, gateId, at: Date.now() })));
      return { timers: gateIds.map((gateId, index) => ({ workspace, gateId, ...answers[index] })) };
    }),
    await bus.answer(COMMANDS.listTimers, async ({ cursor }) => {
      const from = Number(cursor);
      return {
        timers: listed.slice(from, from + 2),
        nextCursor: from + 2 < listed.length ? `${from + 2}` : null,
      };
    }),
  );
}

async function publish(timers, into = workspace) {
  const stream = bus.eventStream(into);
  const last = await stream.lastPosition();
  const events = timers.map(({ gateId, version = 1, dueAt, type = 'holdpoint.gate.requested.v1' }, index) => {
    const position = last + index + 1;
    const envelope = {
      specversion: '1.0',
      id: `${position}`,
      source: '/',
      datacontenttype: 'application/json',
    };
    const place = { workspace: into, position: `${position}`, streamversion: version, traceparent: '' };
    const body = JSON.stringify({
      ...envelope,
      ...place,
      type,
      subject: gateId,
      time: inMs(0),
      data: { dueAt },
    });
    return { position, subject: eventSubject(into, 'ci', type), body };
  });
  expect(await stream.publish(events)).toBe(true);
}

async function stored() {
  const rows = await sql.query('SELECT * FROM timeout.timers WHERE workspace = $1', [workspace]);
  return Object.fromEntries(
    rows.map((row) => [row.gate_id, [row.version, row.due_at?.toISOString() ?? null]]),
  );
}

beforeAll(async () => {
  [broker, database] = await Promise.all([testBroker(), testDatabase()]);
  sql = await Database.open({
    url: database.url,
    schema: 'timeout',
    migrations: timeoutSchema.migrations,
  });
  bus = await NatsBus.connect({ url: broker.url, name: 'test', logger: Logger.create('test', 'silent') });
});

beforeEach(() => {
  [services, answerers, prompts, listed, settle] = [[], [], [], [], settled];
  workspace = `team-${++workspaces}`;
});

afterEach(async () => {
  await Promise.all(services.map((service) => service.stop()));
  answerers.forEach((answerer) => answerer.unsubscribe());
  await sql.query('TRUNCATE timeout.timers');
});

afterAll(async () => {
  await Promise.all([bus.close(), sql.close()]);
  await Promise.all([broker.dispose(), database.drop()]);
});

test('a timer fires when it is due and not before, and again when the answer says so', async () => {
  await answerCommands();
  await start();
  const [first, second] = [inMs(300), inMs(600)];
  settle = () => (prompts.length === 0 ? { version: 1, dueAt: second } : settled());
  await publish([
    { gateId: 'soon', dueAt: first },
    { gateId: 'later', dueAt: inMs(HOUR_MS) },
    { gateId: 'never', dueAt: null },
  ]);
  await eventually(async () => expect((await stored()).soon).toEqual([100, null]));
  expect(promptedGates()).toEqual(['soon', 'soon']);
  expect(prompts[0].at).toBeGreaterThanOrEqual(Date.parse(first));
  expect(prompts[1].at).toBeGreaterThanOrEqual(Date.parse(second));
});

test('the newest version wins, in any order and however often it comes, also of an unknown type', async () => {
  await start();
  const [old, newest] = [inMs(HOUR_MS), inMs(2 * HOUR_MS)];
  const stale = [
    { gateId: 'moved', version: 1, dueAt: old },
    { gateId: 'decided', version: 1, dueAt: old },
  ];
  await publish([
    { gateId: 'moved', version: 3, dueAt: newest, type: 'holdpoint.gate.postponed.v7' },
    stale[0],
    { gateId: 'decided', version: 2, dueAt: null },
  ]);
  await eventually(async () => expect(await stored()).toHaveProperty('decided'));
  await publish([...stale, { gateId: 'last', dueAt: old }]);
  await eventually(async () =>
    expect(await stored()).toEqual({ moved: [3, newest], decided: [2, null], last: [1, old] }),
  );
});

test('a gate that is opened and ends within a batch gets no row', async () => {
  const dueAt = inMs(HOUR_MS);
  await publish([
    { gateId: 'claimed', version: 2, dueAt: null },
    { gateId: 'claimed', dueAt },
    { gateId: 'approved', dueAt: null },
    { gateId: 'approved', version: 2, dueAt },
  ]);
  await start();
  await eventually(async () => expect(await stored()).toEqual({ approved: [2, dueAt] }));
});

test('an event with a malformed time or id holds up no other', async () => {
  await publish([
    { gateId: 'time', dueAt: 'tomorrow' },
    { gateId: 'No id', dueAt: inMs(0) },
    { gateId: 'silent', dueAt: undefined },
    { gateId: 'good', version: 2, dueAt: null },
  ]);
  await start();
  await eventually(async () => expect(await stored()).toEqual({ good: [2, null] }));
});

test('an answer does not overwrite an event that overtook it', async () => {
  const dueAt = inMs(HOUR_MS);
  settle = async () => {
    await publish([{ gateId: 'raced', version: 3, dueAt }]);
    await eventually(async () => expect((await stored()).raced).toEqual([3, dueAt]));
    return { version: 2, dueAt: null };
  };
  await answerCommands();
  const service = await start();
  await publish([{ gateId: 'raced', dueAt: inMs(0) }]);
  await eventually(() => expect(prompts).toHaveLength(1));
  await service.stop();
  expect(await stored()).toEqual({ raced: [3, dueAt] });
});

test('the timer of a gate that no longer exists is cleared', async () => {
  settle = () => ({ version: 0, dueAt: null });
  await answerCommands();
  await start();
  await publish([{ gateId: 'gone', version: 4, dueAt: inMs(0) }]);
  await eventually(async () => expect(await stored()).toEqual({ gone: [0, null] }));
});

test('a timer outlives gate-service being down, a restart and a wiped broker', async () => {
  const service = await start();
  await publish([{ gateId: 'kept', dueAt: inMs(0) }]);
  await eventually(async () =>
    expect(await sql.query('SELECT 1 FROM timeout.timers WHERE fire_at > due_at')).toHaveLength(1),
  );
  await service.stop();
  await broker.wipe();
  await start();
  await eventually(() => bus.workspaces());
  await answerCommands();
  await eventually(() => expect(promptedGates()).toEqual(['kept']));
});

test('a timer that a replica had taken when it was cut off is fired by another', async () => {
  const url = new URL(database.url);
  const proxy = await tcpProxy(Number(url.port));
  url.port = `${proxy.port}`;
  settle = () => (proxy.cut(), settled());
  await answerCommands();
  const doomed = await start(url.href);
  await publish([{ gateId: 'taken', dueAt: inMs(0) }]);
  await eventually(() => expect(prompts).toHaveLength(1));
  await doomed.stop();
  await start();
  await eventually(async () => expect(await stored()).toEqual({ taken: [100, null] }));
  expect(promptedGates()).toEqual(['taken', 'taken']);
  await proxy.close();
});

test("it takes every page of gate-service's list once that is up, and forgets gates long settled", async () => {
  await sql.query(
    `INSERT INTO timeout.timers (workspace, gate_id, version, due_at, fire_at, changed_at)
     VALUES ($1, 'old', 2, null, null, now() - interval '2 hours'), ($1, 'recent', 2, null, null, now()),
            ($1, 'c', 1, $2, $2, now() - interval '2 hours')`,
    [workspace, inMs(HOUR_MS)],
  );
  listed = ['a', 'b', 'c', 'recent'].map((gateId) => ({ workspace, gateId, version: 1, dueAt: inMs(0) }));
  await start();
  await answerCommands();
  await eventually(async () =>
    expect(await stored()).toEqual({ a: [100, null], b: [100, null], c: [100, null], recent: [2, null] }),
  );
});

test('a workspace that hangs starves no other', async () => {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const asked = [];
  settle = async (_, of) => (asked.push(of), of === 'stuck' && (await released), settled());
  await answerCommands();
  await start();
  await publish([{ gateId: 'first', dueAt: inMs(-1000) }], 'stuck');
  await eventually(() => expect(asked).toEqual(['stuck']));
  await publish([{ gateId: 'second', dueAt: inMs(0) }]);
  await eventually(() => expect(promptedGates()).toEqual(['second']));
  expect(asked).toEqual(['stuck', workspace]);
  release();
});

test('when 32 workspaces have a backlog, a place that comes free goes to the one that has waited longest', async () => {
  const [asked, releases] = [[], []];
  const held = () => new Promise((resolve) => releases.push(resolve));
  settle = async (gateId) => (asked.push(gateId), await held(), settled());
  const dueInEach = (gateId) =>
    sql.query(
      `INSERT INTO timeout.timers (workspace, gate_id, version, due_at, fire_at)
       SELECT 'busy-' || n, $1, 1, now(), now() FROM generate_series(1, 32) n`,
      [gateId],
    );
  await answerCommands();
  await start();
  await publish([{ gateId: 'idle', version: 2, dueAt: null }]);
  await eventually(async () => expect(await stored()).toHaveProperty('idle'));
  await dueInEach('first');
  await eventually(() => expect(asked).toHaveLength(32));
  await dueInEach('second');
  await publish([{ gateId: 'oldest', dueAt: inMs(-HOUR_MS) }]);
  await eventually(async () => expect(await stored()).toHaveProperty('oldest'));

  releases[0]();
  await eventually(() => expect(asked[32]).toBeDefined());
  settle = settled;
  releases.forEach((release) => release());
  expect(asked[32]).toBe('oldest');
});

test("a workspace's next batch is sent while one is under way", async () => {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const asked = [];
  settle = async (gateId) => (asked.push(gateId), await released, settled());
  await answerCommands();
  await start();
  await publish([{ gateId: 'first', dueAt: inMs(-1000) }]);
  await eventually(() => expect(asked).toEqual(['first']));
  const before = await sql.query('SELECT fire_at FROM timeout.timers');
  await publish([{ gateId: 'second', dueAt: inMs(0) }]);
  await eventually(() => expect(asked).toEqual(['first', 'second']));
  // A prompt that had timed out would have put its timer back.
  expect(await sql.query(`SELECT fire_at FROM timeout.timers WHERE gate_id = 'first'`)).toEqual(before);
  release();
});

test('a gate that cannot be settled does not keep the rest of its batch waiting', async () => {
  settle = (gateId) => {
    if (gateId === 'bad') throw new ProblemError('unavailable', 'It has an unknown event.');
    return settled();
  };
  const dueAt = inMs(0);
  await publish(['bad', 'a', 'b', 'c'].map((gateId) => ({ gateId, dueAt })));
  await answerCommands();
  await start();
  await eventually(() => expect(promptedGates().sort()).toEqual(['a', 'b', 'c']));
  expect((await stored()).bad).toEqual([1, dueAt]);
});

test('two replicas share thousands of timers and fire each once', async () => {
  await answerCommands();
  await Promise.all([start(), start()]);
  const gateIds = Array.from({ length: 3000 }, (_, index) => `g${index}`);
  await publish(gateIds.map((gateId, index) => ({ gateId, dueAt: inMs(index / 10) })));
  await eventually(() => expect(new Set(promptedGates()).size).toBe(3000));
  expect(prompts).toHaveLength(3000);
});
