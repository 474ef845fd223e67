import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request as httpsRequest } from 'node:https';
import { json } from 'node:stream/consumers';
import { credentialsIn, eventually, tempFolder, testBroker, testDatabase } from '@holdpoint/testing';
import { Admin, APPROVE, bash, request } from '../api.fixture';
import { allowed, denied, Session, succeeded } from '../claude-code/session.fixture';
import { CliProcess } from '../cli.fixture';
import { runnerSeen } from '../servers.fixture';
import { authority, issue } from './certificates.fixture';
import { service } from './cluster.fixture';
import { nginx } from './nginx.fixture';

const WEB = { 'holdpoint-surface': 'web' };
let broker, database, services, proxy, ca, admin, agent;

beforeAll(async () => {
  [broker, database, ca] = [await testBroker(), await testDatabase(), authority('Test authority')];
  const folder = tempFolder();
  const serve = (name) => service(name, folder, { DATABASE_URL: database.url, NATS_URL: broker.url });
  services = [await serve('gate-service'), await serve('gate-service'), await serve('redaction-service')];
  await Promise.all(services.map((each) => each.start()));
  proxy = await nginx(services.slice(0, 2), issue(ca, 'proxy', 'IP:127.0.0.1'));
  admin = new Admin({ ...credentialsIn(folder), url: services[0].url });
  agent = await admin.newAgent();
});
afterAll(async () => {
  proxy?.stop();
  await Promise.all(services?.map((each) => each.stop()) ?? []);
  await Promise.all([broker?.dispose(), database?.drop()]);
});

/** Resolves when the head of the answer has come through the proxy. */
async function send(at, headers, body?) {
  const [method, path] = at.split(' ');
  const sent = httpsRequest(proxy.url + path, { method, headers, ca: readFileSync(ca.cert), agent: false });
  return (await once(sent.end(body && JSON.stringify(body)), 'response'))[0];
}

const bearer = ({ token }) => ({ authorization: `Bearer ${token}` });
const statusOf = async (at, headers) => (await send(at, headers)).resume().statusCode;

async function signIn(headers = {}) {
  const answer = await send('POST /v1/session', { ...WEB, ...headers }, { token: admin.token });
  return answer.resume().headers['set-cookie'][0];
}

describe('behind nginx, which ends TLS', () => {
  it("a session's cookie is Secure, and counts at every replica", async () => {
    const cookie = await signIn();
    expect(cookie).toMatch(/; HttpOnly; Secure; SameSite=Strict/);
    const headers = { ...WEB, origin: proxy.url, cookie: cookie.split(';')[0] };
    for (let turn = 0; turn < 4; turn++) expect(await statusOf('GET /v1/me', headers)).toBe(200);
  });

  it('another origin cannot use the session, whatever it says was forwarded', async () => {
    const cookie = (await signIn({ origin: proxy.url })).split(';')[0];
    const foreign = { ...WEB, cookie, origin: 'https://other.example' };
    expect(await statusOf('GET /v1/me', foreign)).toBe(403);
    expect(await statusOf('GET /v1/me', { ...foreign, 'x-forwarded-host': 'other.example' })).toBe(403);
    expect(await statusOf('GET /v1/me', { ...WEB, cookie, 'sec-fetch-site': 'same-site' })).toBe(403);
  });

  it("a coding agent's hook gets its approval, and denies if it does not trust the certificate", async () => {
    const env = { HOME: tempFolder(), HOLDPOINT_URL: proxy.url, HOLDPOINT_TOKEN: agent.token };
    const hook = async (input, trust: object = { NODE_EXTRA_CA_CERTS: ca.cert }) => {
      const { child, done } = new CliProcess(['hook', 'claude-code'], { env: { ...env, ...trust } });
      child.stdin.end(JSON.stringify(input));
      return JSON.parse((await done).stdout);
    };
    const session = new Session(admin);
    const call = session.bash('make docs');
    expect(await hook(call, {})).toEqual(denied(/certificate/));

    const answer = hook(call);
    await session.decide(call, APPROVE);
    expect(await answer).toMatchObject(allowed());
    expect(await hook(succeeded(call))).toEqual({});
    expect((await session.gateOf(call)).claim.outcome.result).toBe('succeeded');
  });

  it('a long poll is answered by the verdict, and the feed shows it while still open', async () => {
    const feed = await send('GET /v1/events', bearer(admin));
    let heard = '';
    feed.on('data', (text) => (heard += text));
    const { id } = await json(await send('POST /v1/gates', bearer(agent), request()));
    const waiting = send(`GET /v1/gates/${id}?wait=60`, bearer(agent));
    await runnerSeen(admin, id);

    await admin.decideGate(id, APPROVE);

    expect(await json(await waiting)).toMatchObject({ status: 'approved' });
    await eventually(() => expect(heard).toContain('holdpoint.gate.decided.v1'));
    expect(feed.complete).toBe(false);
    feed.destroy();
  });

  it("a body over the limit gets Holdpoint's own answer", async () => {
    const answer = await send('POST /v1/gates', bearer(agent), request({ ask: bash('x'.repeat(2 ** 20)) }));
    expect(await json(answer)).toMatchObject({ status: 413, code: 'too_large' });
  });
});
