// Company sign-in, against the real oidc-provider.
import { eventually, freePort } from '@holdpoint/testing';
import { startProvider } from '@holdpoint/testing/oidc';
import { button, pathOf, shell, shows, sharedApp } from './app.fixture';

let provider;
const app = sharedApp(async () => {
  const port = String(await freePort());
  provider = await startProvider(`http://127.0.0.1:${port}`);
  return { ...provider.env, HOLDPOINT_PORT: port, HOLDPOINT_OIDC_TRUST_SECONDS: '21' };
});
afterEach(() => provider.set({ lie: null }));
afterAll(() => provider?.stop());

const SIGN_IN = 'Sign in with your company account';
const CALLBACK = '**/v1/company-sign-in/callback';

const isIn = (page) => page.locator('.connection.live').waitFor();
const me = (page) =>
  page.evaluate(async () => (await fetch('/v1/me', { headers: { 'holdpoint-surface': 'web' } })).json());
const people = async () => (await app.admin.listPeople()).items;
// The provider's word on someone from an earlier test may arrive at any time.
const roster = async () => (await people()).map((person) => ({ ...person, suspended: undefined }));

async function signIn(account, { page, path = '/' } = {}) {
  page ??= await app.stranger();
  await page.goto(path);
  await button(page, SIGN_IN).click();
  await page.getByLabel('Account').fill(account);
  await button(page, 'Continue').click();
  return page;
}

async function isRefused(page, why) {
  await shows(page.getByRole('alert'), why);
  expect(await me(page)).toMatchObject({ code: 'unauthenticated' });
}

/** A browser in which the provider's answer is changed on its way to Holdpoint. */
async function meddling(change) {
  const page = await app.stranger();
  await page.route(CALLBACK, (route) => {
    const query = new URLSearchParams(route.request().postDataJSON().query);
    change(query);
    return route.continue({ postData: JSON.stringify({ query: `?${query}` }) });
  });
  return page;
}

test("a first sign-in makes the person, lands on the card's gate, and is named in the decision", async () => {
  await provider.account('ana', { groups: ['engineering', 'sre', 'chess'] });
  const gate = await app.open(shell('make deploy'));

  const page = await signIn('ana', { path: pathOf(gate) });
  await page.locator('.choices .approve').click();

  expect(page.url()).toBe(app.url + pathOf(gate));
  expect(await me(page)).toMatchObject({
    email: 'ana@example.com',
    roles: ['approver'],
    groups: ['on-call'],
  });
  expect((await app.settled(gate)).decision).toMatchObject({
    by: { name: 'ana@example.com' },
    signedIn: { method: 'oidc', issuer: provider.issuer, id: 'ana' },
  });
  expect((await app.admin.listTokens()).items.map(({ holder }) => holder.name)).not.toContain(
    'ana@example.com',
  );
});

test('someone with no mapped group gets nothing, and is told why', async () => {
  await provider.account('guest', { groups: ['chess', 'sre'] });
  const before = await roster();
  await isRefused(await signIn('guest'), 'None of your groups gives a role');
  expect(await roster()).toEqual(before);
});

test('open pages follow a change of group and a disabled account, with no reload', async () => {
  await provider.account('ben', { groups: ['engineering', 'sre'] });
  await provider.account('cleo');
  const gate = await app.open(shell('make deploy'));
  const [ben, cleo] = [
    await signIn('ben', { path: pathOf(gate) }),
    await signIn('cleo', { path: pathOf(gate) }),
  ];
  for (const page of [ben, cleo]) await page.locator('.choices .approve').waitFor();

  await provider.account('ben', { groups: ['compliance'] });
  await provider.disable('cleo');

  await eventually(async () => expect(await me(ben)).toMatchObject({ roles: ['auditor'], groups: [] }));
  await ben.locator('.choices .approve:enabled').waitFor({ state: 'detached' });
  await button(cleo, SIGN_IN).waitFor();
  expect(await me(cleo)).toMatchObject({ code: 'unauthenticated' });
  await isRefused(await signIn('cleo'), 'The provider refused the sign-in');
  await shows((await app.visit('/settings/people')).getByRole('row', { name: /cleo/ }), 'suspended');
});

test('a replayed code lets nobody in: alone, in a sign-in of their own, or with the stolen cookie', async () => {
  await provider.account('dara');
  const page = await app.stranger();
  let last;
  await page.route(CALLBACK, async (route) => {
    last = { ...route.request().postDataJSON(), cookies: await page.context().cookies(app.url) };
    await route.continue();
  });
  await isIn(await signIn('dara', { page }));

  const alone = await app.stranger();
  await alone.goto(`/sign-in/callback${last.query}`);
  await isRefused(alone, 'was not begun in this browser');
  expect(alone.url()).toBe(`${app.url}/`);

  await provider.account('mallory');
  const code = new URLSearchParams(last.query).get('code');
  const own = await meddling((query) => query.set('code', code));
  await isRefused(await signIn('mallory', { page: own }), 'invalid_grant');

  const thief = await app.stranger();
  await thief.context().addCookies(last.cookies.filter(({ name }) => name.startsWith('holdpoint-attempt')));
  await thief.goto(`/sign-in/callback${last.query}`);
  await isRefused(thief, 'invalid_grant');
});

test.each([
  ['a wrong state', (query) => query.set('state', 'other'), 'was not begun in this browser'],
  ['no state', (query) => query.delete('state'), 'was not begun in this browser'],
  ['a wrong issuer', (query) => query.set('iss', 'https://other.example.com'), 'its answer was not valid'],
])('an answer with %s lets nobody in', async (_, change, why) => {
  await provider.account('eve');
  await isRefused(await signIn('eve', { page: await meddling(change) }), why);
  expect(JSON.stringify(await people())).not.toContain('eve@');
});

test('a well-signed ID token that names another issuer lets nobody in, and the next try works', async () => {
  await provider.account('finn');
  await provider.set({ lie: { iss: 'https://other.example.com' } });
  const page = await signIn('finn');
  await isRefused(page, 'its answer was not valid');

  await provider.set({ lie: null });
  await button(page, SIGN_IN).click();
  await isIn(page);
});

test("an unverified email does not become the person who has it, and the address's real holder does", async () => {
  await app.admin.createPerson('Gus', { roles: ['admin'], email: 'gus@example.com' });
  await provider.account('impostor', { email: 'gus@example.com', email_verified: false });
  const before = await roster();

  await isRefused(await signIn('impostor'), 'has not verified that gus@example.com is yours');
  expect(await roster()).toEqual(before);

  await provider.account('gus');
  const page = await signIn('gus');
  await isIn(page);
  expect(await me(page)).toMatchObject({ name: 'Gus' });
});

test("the command line's page gives a code that becomes a login", async () => {
  await provider.account('hana');
  const page = await signIn('hana', { path: '/login' });
  await button(page, 'Get a code').click();
  const code = await page.locator('.copyable code').nth(1).innerText();
  const login = await fetch(`${app.url}/v1/logins`, { method: 'POST', body: JSON.stringify({ code }) });
  expect(await app.as((await login.json()).token).getMe()).toMatchObject({ name: 'hana@example.com' });
});

test('an invitation is shown as a QR code, is not spent by being opened, and works once', async () => {
  const page = await app.visit('/settings/people');
  await button(page, 'Add person').click();
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel(/^Name/).fill('Ines');
  await dialog.getByLabel(/^An invitation/).check();
  await button(dialog, 'Add person').click();
  await dialog.getByRole('img', { name: 'A QR code' }).waitFor();
  const url = await dialog.locator('.copyable code').innerText();

  const [preview, phone] = [await app.stranger(), await app.stranger()];
  await preview.goto(url);
  await button(preview, 'Accept and sign in').waitFor();
  await phone.goto(url);
  await button(phone, 'Accept and sign in').click();
  await isIn(phone);
  expect(await me(phone)).toMatchObject({ name: 'Ines' });

  await button(preview, 'Accept and sign in').click();
  await isRefused(preview, 'has been used');
});
