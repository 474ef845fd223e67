import { eventually, startStack } from '@holdpoint/testing';
import { Admin, APPROVE, request } from './api.fixture';
import { holdpoint, sql } from './servers.fixture';

let stack, admin;
beforeAll(async () => {
  stack = await startStack();
  admin = new Admin(stack);
});
afterAll(() => stack?.stop());

const OUR_PAGE = { 'holdpoint-surface': 'web', 'sec-fetch-site': 'same-origin' };
const send = (method, path, headers, body?) =>
  fetch(stack.url + path, { method, headers, body: body && JSON.stringify(body) });
const statusOf = async (...args: Parameters<typeof send>) => (await send(...args)).status;

async function signIn(body) {
  const response = await send('POST', '/v1/session', OUR_PAGE, body);
  const setCookie = response.headers.get('set-cookie');
  return { status: response.status, setCookie, headers: { ...OUR_PAGE, cookie: setCookie?.split(';')[0] } };
}

describe('a session', () => {
  test('begins with the link that `up` prints, which works once', async () => {
    const code = await eventually(() => /\/sign-in#(\w+)/.exec(stack.server.output)[1]);
    const tries = await Promise.all(Array.from({ length: 5 }, () => signIn({ code })));
    expect(tries.map(({ status }) => status).sort()).toEqual([201, 401, 401, 401, 401]);
    const { setCookie, headers } = tries.find(({ status }) => status === 201);
    expect(setCookie).toMatch(/HttpOnly; SameSite=Strict/);
    expect(await (await send('GET', '/v1/me', headers)).json()).toMatchObject({ name: 'admin' });
  });

  test('does not begin with an old link, a chat code or an agent token', async () => {
    const { url } = JSON.parse((await holdpoint(['open', '--json', '--data', stack.folder])).stdout);
    await sql(stack, `UPDATE gate.passes SET expires_at = now() WHERE kind = 'sign-in'`);
    expect((await signIn({ code: new URL(url).hash.slice(1) })).status).toBe(401);
    expect((await signIn({ code: (await admin.startChatLink()).code })).status).toBe(401);
    expect((await signIn({ token: stack.agentToken })).status).toBe(403);
  });

  test('ends at sign-out, and with its token', async () => {
    const person = await admin.newPerson();
    const [first, second] = [await signIn({ token: person.token }), await signIn({ token: person.token })];
    expect(await statusOf('GET', '/v1/me', first.headers)).toBe(200);
    expect(await statusOf('DELETE', '/v1/session', first.headers)).toBe(204);
    expect(await statusOf('GET', '/v1/me', first.headers)).toBe(401);
    expect(await statusOf('GET', '/v1/me', second.headers)).toBe(200);
    await admin.removePerson(person.name);
    expect(await statusOf('GET', '/v1/me', second.headers)).toBe(401);
  });

  test('decides only from our own pages', async () => {
    const { cookie } = (await signIn({ token: stack.adminToken })).headers;
    const gate = await (await admin.newAgent()).openGate(request());
    const decide = (headers) =>
      send('POST', `/v1/gates/${gate.id}/decision`, { cookie, ...headers }, APPROVE);
    for (const headers of [
      {},
      { 'sec-fetch-site': 'same-origin' },
      { ...OUR_PAGE, 'sec-fetch-site': 'same-site' },
      { 'holdpoint-surface': 'web', origin: 'http://127.0.0.1:1' },
      { 'holdpoint-surface': 'web', origin: 'null' },
    ]) {
      expect((await decide(headers)).status).toBe(403);
    }
    const decided = await (await decide({ 'holdpoint-surface': 'web', origin: stack.url })).json();
    expect(decided.decision).toMatchObject({ by: { name: 'admin' }, via: 'web' });
  });
});

describe('a screenshot', () => {
  const PNG = Buffer.from(
    'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==',
    'base64',
  );
  const upload = (agent, bytes, type = 'image/png') => agent.uploadImage(new Blob([bytes], { type }));
  const showing = (agent, after) =>
    agent.openGate(request({ ask: { kind: 'visual', captures: [{ label: 'Login', after }] } }));

  test('is known by its content, and may be larger than a JSON body but not past its own limit', async () => {
    const agent = await admin.newAgent();
    const padded = (size) => Buffer.concat([PNG], size);
    expect(await upload(agent, padded(8 * 2 ** 20), 'image/jpeg')).toMatchObject({ type: 'image/png' });
    for (const bytes of [Buffer.from('<svg onload="x()"/>'), PNG.subarray(0, 40), Buffer.alloc(0)]) {
      await expect(upload(agent, bytes)).rejects.toMatchObject({ code: 'invalid_request' });
    }
    await expect(upload(agent, padded(8 * 2 ** 20 + 1))).rejects.toMatchObject({ code: 'too_large' });
  });

  test('is served by its signed link, and by no altered one', async () => {
    const agent = await admin.newAgent();
    const [image, other] = [await upload(agent, PNG), await upload(agent, PNG)];
    const [{ path }] = (await admin.listGateImages((await showing(agent, image.id)).id)).items;
    const response = await send('GET', path, {});
    expect(response.headers.get('content-type')).toBe('image/png');
    expect(Buffer.from(await response.arrayBuffer()).equals(PNG)).toBe(true);
    for (const altered of [path.replace(image.id, other.id), path.replace('expires=', 'expires=9')]) {
      expect(await statusOf('GET', altered, {})).toBe(403);
    }
  });

  test("is not revealed by another agent's gate, and is kept only while a gate names it", async () => {
    const [agent, stranger] = [await admin.newAgent(), await admin.newAgent()];
    const [named, unnamed] = [await upload(agent, PNG), await upload(agent, PNG)];
    expect((await stranger.listGateImages((await showing(stranger, unnamed.id)).id)).items).toEqual([]);
    await showing(agent, named.id);
    await sql(stack, `UPDATE gate.images SET keep_until = keep_until - interval '2 days'`);
    await upload(stranger, PNG);
    expect(await sql(stack, 'SELECT id FROM gate.images WHERE agent = $1', [agent.name])).toEqual([
      { id: named.id },
    ]);
  });
});
