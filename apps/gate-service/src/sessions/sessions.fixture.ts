import { ROUTES } from '@holdpoint/contracts';
import { eventually } from '@holdpoint/testing';
import { APPROVE, request } from '@holdpoint/testing/api';
import { SignInMethods } from '../callers';
import { startGateService } from '../gate-service.fixture';

let stack, admin;

const send = (method, path, headers, body?) =>
  fetch(stack.url + path, { method, headers, body: body && JSON.stringify(body) });

const OUR_PAGE = { 'holdpoint-surface': 'web', 'sec-fetch-site': 'same-origin' };

async function signIn(body) {
  const response = await send('POST', '/v1/session', OUR_PAGE, body);
  const setCookie = response.headers.get('set-cookie');
  return { status: response.status, setCookie, headers: { ...OUR_PAGE, cookie: setCookie?.split(';')[0] } };
}

const statusOf = async (...args: Parameters<typeof send>) => (await send(...args)).status;

/** A way to sign in that knows nothing of tokens or sessions. */
const badges = new Map();
const BADGES = {
  provide: 'badges',
  inject: [SignInMethods],
  useFactory: (methods) =>
    methods.add({
      name: 'badge',
      secretIn: ({ request }) => request?.headers['x-badge'],
      find: async (id) => ({ workspace: 'default', method: 'badge', id }),
      holderOf: async ({ id }) => badges.get(id),
      refusal: () => 'The badge is not valid.',
    }),
};

describe('the sessions module', () => {
  beforeAll(async () => {
    stack = await startGateService([BADGES]);
    admin = stack.admin;
  });
  afterAll(() => stack?.stop());

  describe('a session', () => {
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

  test('a sign-in method that is one provider gets a session, which ends with its proof', async () => {
    const { name } = await admin.newPerson();
    await admin.revokeToken((await admin.listTokens({ limit: 1 })).items[0].id);
    badges.set('7', { type: 'person', name });
    const { code } = await (
      await send('POST', ROUTES.makeSignInLink.at.split(' ')[1], { 'x-badge': '7' })
    ).json();
    const { headers } = await signIn({ code });
    const agent = await admin.newAgent();
    const [first, second] = [await agent.openGate(request()), await agent.openGate(request())];
    const decide = ({ id }) => send('POST', `/v1/gates/${id}/decision`, headers, APPROVE);
    expect((await (await decide(first)).json()).decision).toMatchObject({ by: { name }, via: 'web' });

    badges.delete('7');

    expect((await decide(second)).status).toBe(401);
    await eventually(async () => expect(await statusOf('GET', '/v1/me', headers)).toBe(401));
  });
});
