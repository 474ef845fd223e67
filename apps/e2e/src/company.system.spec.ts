// Company sign-in on each layout, by the real clock, as far as the command line and chat.
import { execFile } from 'node:child_process';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  cleanEnvironment,
  eventually,
  HOLDPOINT_BIN,
  startSplitStack,
  startStack,
  tempFolder,
} from '@holdpoint/testing';
import { signInAs, startProvider } from '@holdpoint/testing/oidc';
import { fakeTelegram } from '@holdpoint/testing/telegram';
import { Admin, APPROVE, codeOf, request, User } from './api.fixture';
import { Account } from './chat/chat.fixture';
import { holdpoint, sql } from './servers.fixture';

jest.setTimeout(280_000);

const TRUST_SECONDS = 24;
const IN_TIME = { timeoutMs: 60_000 };
const settingsOf = (provider) => ({ ...provider.env, HOLDPOINT_OIDC_TRUST_SECONDS: String(TRUST_SECONDS) });

/** Runs `holdpoint login` in a folder of its own, and pastes the browser's code. */
async function loginFrom(browser) {
  const [folder, { code }] = [join(tempFolder(), 'new'), await browser.makeSignInLink()];
  const said = await new Promise((resolve) => {
    const args = [HOLDPOINT_BIN, 'login', `${browser.url}/tasks`, '--data', folder];
    const child = execFile(process.execPath, args, { env: cleanEnvironment() }, (_, out, aside) =>
      resolve(out + aside),
    );
    child.stdin.end(` ${code}\r\n`);
  });
  expect(said).toContain(`Signed in to ${browser.url} as`);
  return { file: join(folder, 'login.json'), run: (...args) => holdpoint(args, { HOLDPOINT_DATA: folder }) };
}

async function withProvider(start, work) {
  const provider = await startProvider();
  let stack;
  try {
    stack = await start(settingsOf(provider));
    await provider.account('ana');
    await work(provider, stack, new Admin(stack), await signInAs(stack.url, 'ana'));
  } finally {
    await stack?.stop();
    provider.stop();
  }
}

const anaIn = async (admin) =>
  (await admin.listPeople()).items.find(({ email }) => email === 'ana@example.com');
const goodUntil = async (stack) => +(await sql(stack, 'SELECT good_until FROM gate.vouches'))[0].good_until;

test.concurrent('embedded: a disabled account loses the web, the command line and chat', async () => {
  const telegram = await fakeTelegram();
  const start = (env) => startStack({ embedded: true, env: { ...env, ...telegram.env } });
  await withProvider(start, async (provider, stack, admin, ana) => {
    const cli = await loginFrom(ana);
    expect(statSync(cli.file).mode & 0o777).toBe(0o600);
    const chat = await Account.linkedTo(telegram, Object.assign(ana, { name: 'ana@example.com' }));
    const agent = await admin.newAgent();
    const open = (key) => agent.openGate(request({ task: { key, owner: 'ana@example.com' } }));
    const [first, second, third] = [await open('1'), await open('2'), await open('3')];

    expect(await cli.run('approve', first.id)).toMatchObject({ exitCode: 0 });
    await chat.press(second, 'Approve');
    const decisionOf = async ({ id }) => (await agent.getGate(id, { waitSeconds: 30 })).decision;
    expect(await decisionOf(first)).toMatchObject({ via: 'cli', signedIn: { method: 'oidc', id: 'ana' } });
    expect(await decisionOf(second)).toMatchObject({
      signedIn: { method: 'chat', id: `telegram:${chat.user.id}` },
    });
    const card = await chat.card(third, 'Approve');

    await provider.disable('ana');
    await eventually(async () => expect(await codeOf(ana.getMe())).toBe('unauthenticated'), IN_TIME);

    expect(await cli.run('approve', third.id)).toMatchObject({
      exitCode: 77,
      stderr: expect.stringContaining('holdpoint login'),
    });
    await chat.tap(card, 'Approve');
    await chat.told('nothing changed');
    expect((await agent.getGate(third.id)).status).toBe('pending');
    const audit = (...args) => holdpoint(['audit', ...args], { HOLDPOINT_DATA: stack.folder });
    const [log, key] = [join(tempFolder(), 'log.ndjson'), join(tempFolder(), 'key')];
    writeFileSync(key, (await audit('key')).stdout);
    await audit('export', log);
    expect(await audit('verify', log, '--key', key)).toMatchObject({ exitCode: 0 });
  }).finally(() => telegram.stop());
});

test.concurrent(
  'split: replicas never spend a refresh token twice, and end rights on time with the provider away',
  () =>
    withProvider(
      (env) => startSplitStack({ env }),
      async (provider, stack, admin, ana) => {
        const cli = await loginFrom(ana);
        const { token } = JSON.parse(readFileSync(cli.file, 'utf8'));
        const replicas = stack.gates.map(({ url }) => new User(url, token, 'ana'));
        const codes = () => Promise.all(replicas.map((each) => codeOf(each.getMe())));
        for (let renewals = 0; renewals < 2; renewals++) {
          const last = await goodUntil(stack);
          await eventually(async () => expect(await goodUntil(stack)).toBeGreaterThan(last), IN_TIME);
        }
        expect(await codes()).toEqual(['ok', 'ok']);

        expect(await provider.set({ isDown: true })).toEqual({ reuses: 0 });
        const downAt = Date.now();
        await eventually(
          async () => expect(await codes()).toEqual(['unauthenticated', 'unauthenticated']),
          IN_TIME,
        );
        expect(await goodUntil(stack)).toBeLessThanOrEqual(downAt + TRUST_SECONDS * 1000);
        await eventually(async () => expect(await anaIn(admin)).toHaveProperty('suspended'));

        await provider.set({ isDown: false });
        await eventually(async () => expect(await codes()).toEqual(['ok', 'ok']), IN_TIME);
        expect(await cli.run('logout')).toMatchObject({ exitCode: 0 });
        await eventually(async () => expect(await codes()).toEqual(['unauthenticated', 'unauthenticated']));
      },
    ),
);

test.concurrent(
  "a restore does not bring back a disabled person's old token, and turning sign-in off ends the others' rights",
  () =>
    withProvider(
      (env) => startStack({ env }),
      async (provider, stack, admin) => {
        const operate = async (...args) => {
          const result = await holdpoint(['admin', ...args, '--data', stack.folder], {
            DATABASE_URL: stack.databaseUrl,
          });
          expect(result).toMatchObject({ exitCode: 0 });
        };
        const ben = await admin.newPerson({ email: 'ben@example.com' });
        const file = join(tempFolder(), 'backup');
        await operate('backup', file);
        await provider.account('ben');
        await signInAs(stack.url, 'ben');
        await provider.disable('ben');
        await eventually(async () => expect(await codeOf(ben.getMe())).toBe('unauthenticated'), IN_TIME);

        await stack.server.stop();
        await operate('restore', file, '--overwrite');
        await operate('rebuild');
        await stack.server.start({ env: { HOLDPOINT_OIDC_ISSUER: '', HOLDPOINT_OIDC_CLIENT_ID: '' } });

        const { id } = await (await admin.newAgent()).openGate(request());
        expect(await codeOf(ben.decideGate(id, APPROVE))).toBe('unauthenticated');
        await eventually(async () => expect(await anaIn(admin)).toHaveProperty('suspended'), IN_TIME);
      },
    ),
);
