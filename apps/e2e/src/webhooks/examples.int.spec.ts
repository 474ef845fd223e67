import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cleanEnvironment, eventually, ROOT, startStack, tempFolder } from '@holdpoint/testing';
import { Admin, APPROVE, REJECT } from '../api.fixture';
import { runnerSeen } from '../servers.fixture';
import { ALLOW_LOOPBACK, Receiver } from './receiver.fixture';

jest.setTimeout(120_000);

let stack, admin, agent, folder;
const children = [];

function run(example, args = [], env = {}) {
  const child = spawn(process.execPath, [join('examples', example), ...args], {
    cwd: ROOT,
    env: {
      ...cleanEnvironment(),
      HOLDPOINT_URL: stack.url,
      HOLDPOINT_TOKEN: agent.token,
      JOBS_FOLDER: folder,
      ...env,
    },
  });
  children.push(child);
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  return {
    exitCode: once(child, 'close').then(([code]) => code),
    prints: (pattern) =>
      eventually(() => {
        expect(output).toMatch(pattern);
        return pattern.exec(output)[1];
      }),
  };
}

/** Passes a request on, and gives the answer. */
async function relay(to, { method, path, headers, body }) {
  const { host, connection, 'content-length': length, ...kept } = headers;
  const response = await fetch(to + path, { method, headers: kept, body });
  return [response.status, await response.text()];
}

beforeAll(async () => {
  stack = await startStack({ env: { ...ALLOW_LOOPBACK, HOLDPOINT_WEBHOOK_TIMEOUT_SECONDS: '100' } });
  admin = new Admin(stack);
});
beforeEach(async () => ([agent, folder] = [await admin.newAgent(), tempFolder()]));
afterEach(() => {
  Receiver.stopAll();
  for (const child of children.splice(0)) child.kill();
});
afterAll(() => stack?.stop());

describe('the serverless example', () => {
  let front, webhook, platform, platformUrl;
  const log = () => join(folder, 'refunds.log');
  const refunds = () => (existsSync(log()) ? readFileSync(log(), 'utf8') : '');
  const delivered = () =>
    eventually(async () =>
      expect((await admin.listWebhookDeliveries(webhook.id)).items).toMatchObject([{ status: 'delivered' }]),
    );

  async function park() {
    const start = run('serverless/start.mjs', ['41']);
    expect(await start.exitCode).toBe(0);
    return start.prints(/Parked.* approve (\w+)/);
  }

  beforeEach(async () => {
    front = await Receiver.start((request) => relay(platformUrl, request));
    webhook = await admin.addWebhook({
      url: front.url,
      agents: [agent.name],
      types: ['holdpoint.turn.ready.v1'],
    });
    platform = run('serverless/platform.mjs', [], { PORT: '0', WEBHOOK_SECRET: webhook.secret });
    platformUrl = await platform.prints(/Listening on (\S+)\n/);
  });

  it('parks, exits, is woken in a new process and finishes once, however often the webhook comes', async () => {
    front.respond = async (request) => (await Promise.all([1, 2].map(() => relay(platformUrl, request))))[0];
    const gateId = await park();
    expect(refunds()).toBe('');

    await admin.decideGate(gateId, APPROVE);
    await delivered();

    await platform.prints(/Woken in process \d+\. Refunded order 41/);
    await platform.prints(/already used/);
    const [request] = front.requests;
    expect(await relay(platformUrl, request)).toEqual([204, '']);
    expect(await relay(platformUrl, { ...request, body: `${request.body} ` })).toEqual([401, '']);
    expect(refunds()).toBe('41\n');
    expect((await admin.getGate(gateId)).claim.outcome.result).toBe('succeeded');
  });

  it('finishes once when the webhook comes before it has finished parking', async () => {
    const slow = await Receiver.start(async (request) => {
      const answer = await relay(stack.url, request);
      await admin.decideGate(JSON.parse(answer[1]).id, APPROVE);
      await delivered();
      return answer;
    });

    expect(await run('serverless/start.mjs', ['42'], { HOLDPOINT_URL: slow.url }).exitCode).toBe(0);
    expect(refunds()).toBe('42\n');
  });

  it('is woken by a rejection too, and does nothing', async () => {
    await admin.decideGate(await park(), { ...REJECT, note: 'It arrived' });

    await delivered();
    await platform.prints(/rejected by admin.*It arrived/);
    expect(refunds()).toBe('');
  });

  it('does not park what policy allows', async () => {
    await admin.savePolicy(agent.name, { interactive: { default: 'allow', rules: [] } });

    await run('serverless/start.mjs', ['43']).prints(/Refunded order 43/);
  });
});

describe('the NATS example', () => {
  let userFile;
  beforeEach(async () => {
    userFile = join(folder, 'nats-user.json');
    writeFileSync(userFile, JSON.stringify(await admin.issueNatsUser(agent.name)));
  });

  it('waits, claims and reports, and its events can be read afterwards', async () => {
    const runner = run('nats/runner.mjs', [userFile]);
    const gateId = await runner.prints(/approve (\w+)\n/);
    await runnerSeen(admin, gateId);

    await admin.decideGate(gateId, APPROVE);

    expect(await runner.exitCode).toBe(0);
    await runner.prints(/Refunded order 7/);
    await run('nats/events.mjs', [userFile]).prints(/gate\.requested[^]*gate\.decided[^]*gate\.completed/);
  });

  it('does not act on a rejection', async () => {
    const runner = run('nats/runner.mjs', [userFile]);

    await admin.decideGate(await runner.prints(/approve (\w+)\n/), { ...REJECT, note: 'No' });

    expect(await runner.exitCode).toBe(77);
    await runner.prints(/\nNot run: rejected\. No\n$/);
  });
});
