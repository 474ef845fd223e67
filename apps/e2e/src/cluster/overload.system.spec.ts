import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import {
  credentialsIn,
  eventually,
  tcpProxy,
  tempFolder,
  testBroker,
  testDatabase,
} from '@holdpoint/testing';
import { Admin, APPROVE, claimOf, request } from '../api.fixture';
import { logOf } from '../servers.fixture';
import { service } from './cluster.fixture';
import { Flood, settled, tally } from './flood.fixture';

const MIB = 2 ** 20;
const MEMORY_LIMIT_MIB = 768;
const PATIENTLY = { timeoutMs: 90_000 };
const OPEN = 'POST /v1/gates';

let broker, database, network, gate, redaction, flood, admin, agent, other;
const peaks = [];

/** The most that gate-service has held so far, by the kernel's own count. */
function peakMib() {
  const [, kib] = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${gate.pid}/status`, 'utf8'));
  return Math.round(kib / 1024);
}

beforeAll(async () => {
  [broker, database] = await Promise.all([testBroker(), testDatabase()]);
  const url = new URL(database.url);
  network = await tcpProxy(Number(url.port));
  url.port = network.port;
  const [folder, env] = [tempFolder(), { DATABASE_URL: url.href, NATS_URL: broker.url }];
  [gate, redaction] = [
    await service('gate-service', folder, env),
    await service('redaction-service', folder, env),
  ];
  await Promise.all([gate.start(), redaction.start()]);
  flood = new Flood(Number(new URL(gate.url).port));
  admin = new Admin({ ...credentialsIn(folder), url: gate.url });
  [agent, other] = [await admin.newAgent(), await admin.newAgent()];
  peaks.push(`${peakMib()} MiB at the start`);
});

afterEach(async () => {
  network.heal();
  flood.hangUp();
  await eventually(completesAnApproval, PATIENTLY);
  peaks.push(`${peakMib()} MiB after: ${expect.getState().currentTestName}`);
  expect(peakMib()).toBeLessThan(MEMORY_LIMIT_MIB);
});

afterAll(async () => {
  process.stdout.write(`Peak memory of gate-service so far\n  ${peaks.join('\n  ')}\n`);
  await Promise.all([gate?.stop('SIGKILL'), redaction?.stop('SIGKILL')]);
  await Promise.all([network?.close(), broker?.dispose(), database?.drop()]);
});

async function completesAnApproval(as = agent) {
  const { id } = await as.openGate(request());
  await admin.decideGate(id, APPROVE);
  expect(await as.claimGate(id, claimOf())).toMatchObject({ status: 'claimed' });
}

const open = ({ token }, fields = {}) => flood.send({ at: OPEN, token }, JSON.stringify(request(fields)));
const stranger = () => `hp_${randomBytes(22).toString('hex').slice(1)}`;
const writing = (bytes) =>
  request({ ask: { kind: 'tool', name: 'Write', args: { content: ' '.repeat(bytes) } } });
const LARGE = Buffer.from(JSON.stringify(writing(1_000_000)));

function expectOnly(all, ...statuses) {
  expect(statuses.map(String)).toEqual(expect.arrayContaining(Object.keys(tally(all))));
  expect(all.filter(({ status, retryAfter }) => [429, 503].includes(status) && !retryAfter)).toEqual([]);
}

describe('a body that can never be taken', () => {
  it('of 100 MB is refused before any of it is sent', async () => {
    expect(await flood.send({ at: OPEN, token: agent.token, length: 100e6 }).answered).toBe(413);
  });

  it('of unknown length is refused at the limit, before it ends', async () => {
    const chunk = `${(MIB + 1).toString(16)}\r\n${'x'.repeat(MIB + 1)}\r\n`;
    expect(await flood.send({ at: OPEN, token: agent.token, length: 'chunked' }, chunk).answered).toBe(413);
  });

  it.each([100e6, 'chunked'])('is thrown away, and its sender still hears why (%s)', async (length) => {
    const sent = flood.send(
      { at: OPEN, token: agent.token, length },
      length === 'chunked' ? '5f5e100\r\n' : '',
    );
    const error = await new Promise((resolve) => sent.socket.write(Buffer.alloc(100e6), resolve));
    expect([error ?? 'sent', await sent.answered]).toEqual(['sent', 413]);
  });

  it.each(['[', '{"a":'])('is refused for nesting %s 100,000 deep', async (opening) => {
    expect(await agent.http('POST', '/v1/gates', opening.repeat(100_000))).toMatchObject({
      status: 413,
      json: { detail: expect.stringContaining('deeper than 64') },
    });
  });
});

it('10,000 runners may wait at once, and leave room for the verdict that wakes them', async () => {
  const { id } = await agent.openGate(request());
  const wait = () => flood.send({ at: `GET /v1/gates/${id}?wait=60`, token: agent.token });
  const all = await flood.many(10_000, wait, { together: false });
  expect(tally(all)).toEqual({ open: 10_000 });

  await admin.decideGate(id, APPROVE);

  expect(await settled(all)).toEqual({ 200: 10_000 });
});

describe('overload', () => {
  it('of 4,000 requests at once stores exactly those that it acknowledged', async () => {
    const count = async () =>
      (await logOf({ databaseUrl: database.url })).filter((text) => text.includes('burst'));
    const all = await flood.many(4000, () => open(agent, { intent: 'burst' }));
    const counts = await settled(all);
    expectOnly(all, 201, 429, 503);
    const stored = (await count()).filter((text) => text.includes('gate.requested')).length;
    expect(counts[429]).toBeGreaterThan(0);
    expect(stored).toBe(counts[201]);
  });

  it('of 500 bodies of a megabyte refuses most, and serves others meanwhile', async () => {
    const all = await flood.many(500, () => flood.send({ at: OPEN, token: agent.token }, LARGE));
    expect(await admin.getMe()).toMatchObject({ name: 'admin' });
    expect((await settled(all))[429]).toBeGreaterThan(0);
    expectOnly(all, 200, 201, 429, 503);
  });

  it('of bodies that grow most when parsed is refused sooner', async () => {
    const args = { list: Array(300_000).fill({}) };
    const dense = Buffer.from(JSON.stringify(request({ ask: { kind: 'tool', name: 'Fill', args } })));
    const all = await flood.many(24, () => flood.send({ at: OPEN, token: agent.token }, dense));
    expect((await settled(all))[429]).toBeGreaterThan(0);
    expectOnly(all, 200, 201, 429, 503);
  });

  it("of slow bodies takes only their sender's share, and a stranger's take none", async () => {
    const slowly = (token, at = OPEN, length = MIB) => flood.send({ at, token, length }, '{');
    const strangers = await flood.many(300, () => slowly(stranger()));
    await flood.many(2500, () => slowly(undefined, 'POST /v1/session', 1000));
    const own = await flood.many(300, () => slowly(agent.token));

    await eventually(() => expect(tally(own)).toEqual({ open: 24, 429: 276 }));
    expect(await settled(strangers)).toEqual({ 401: 300 });
    await completesAnApproval(agent);
    expect(await other.openGate(writing(50_000))).toMatchObject({
      status: 'pending',
    });

    flood.hangUp();
    await eventually(() => agent.openGate(writing(50_000)));
  });

  it('of unknown tokens is refused with 429, and keeps no known caller out', async () => {
    const all = await flood.many(2000, () => flood.send({ at: 'GET /v1/me', token: stranger() }));
    await completesAnApproval();
    await settled(all);
    expectOnly(all, 401, 429);

    network.stall();
    const queued = await flood.many(1000, () => flood.send({ at: 'GET /v1/me', token: stranger() }));
    await eventually(() => expect(tally(queued)[429]).toBeGreaterThan(0));
    network.heal();
    await settled(queued);
    expectOnly(queued, 401, 429, 503);
  });

  it('while Postgres is stalled is refused without waiting for it, even when senders hang up', async () => {
    network.stall();
    for (let round = 0; round < 3; round++) {
      await flood.many(200, () => flood.send({ at: OPEN, token: agent.token }, LARGE));
      flood.hangUp();
    }
    const all = await flood.many(4000, (index) => open(index % 2 ? agent : other));

    await eventually(() => expect(tally(all).open ?? 0).toBeLessThanOrEqual(2000), { timeoutMs: 4000 });
    expectOnly(all, 'open', 429, 503);
    network.heal();
    await settled(all);
    expectOnly(all, 201, 429, 503);
  });
});
