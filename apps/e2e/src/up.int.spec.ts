import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { savedServers } from '@holdpoint/launcher';
import { freePort, ServerProgram, tempFolder, testDatabase } from '@holdpoint/testing';
import { Admin, APPROVE, claimOf, codeOf, request, User } from './api.fixture';
import { holdpoint, logOf, runnerSeen } from './servers.fixture';

jest.setTimeout(120_000);

const PASSWORD = 'pw-that-must-not-show';
let folder, port, server, credentialsFile, credentials, admin, agent;

beforeAll(async () => {
  [folder, port] = [tempFolder(), await freePort()];
  server = new ServerProgram(['up', '--data', folder, '--port', `${port}`], {}, `http://127.0.0.1:${port}`);
  await server.start();
  credentialsFile = join(folder, 'credentials.json');
  credentials = JSON.parse(readFileSync(credentialsFile, 'utf8'));
  admin = new Admin(credentials);
  agent = new User(credentials.url, credentials.agentToken, 'default');
});
afterAll(() => server.stop());

function expectRefusal({ exitCode, stdout, stderr }, cause) {
  expect(stderr).toMatch(cause);
  expect(exitCode).toBe(78);
  expect(stdout + stderr).not.toContain(PASSWORD);
  expect(stderr).not.toMatch(/^\s+at /m);
}

describe('holdpoint up', () => {
  it('writes credentials that only its user can read, and prints no token', async () => {
    expect(statSync(credentialsFile).mode & 0o777).toBe(0o600);
    expect(credentials.url).toBe(server.url);
    expect(await admin.getMe()).toMatchObject({ workspace: 'default', name: 'admin', roles: ['admin'] });
    expect(await agent.getMe()).toMatchObject({ workspace: 'default', name: 'default', roles: ['agent'] });
    expect(server.output).not.toContain('hp_');
  });

  it('refuses a second run on its folder, and names the first', async () => {
    expectRefusal(await holdpoint(['up', '--data', folder, '--port', '0']), /Another Holdpoint \(pid \d+\)/);
    expect(await codeOf(agent.openGate(request()))).toBe('ok');
  });

  it('names a port that is taken', async () => {
    const result = await holdpoint(['up', '--data', tempFolder(), '--port', `${port}`]);
    expectRefusal(result, new RegExp(`port ${port} .*already in use`));
  });

  it.each([
    ['an unreachable DATABASE_URL', (dead) => ({ DATABASE_URL: `postgres://${dead}/db` }), /DATABASE_URL/],
    ['an unreachable NATS_URL', (dead) => ({ NATS_URL: `nats://${dead}` }), /NATS_URL/],
    ['a DATABASE_URL of another kind', (dead) => ({ DATABASE_URL: `mysql://${dead}` }), /DATABASE_URL must/],
    ['a bad setting', () => ({ HOLDPOINT_LOG_LEVEL: PASSWORD }), /HOLDPOINT_LOG_LEVEL must be one of/],
  ])('names %s, without its value', async (_, settingsOf, cause) => {
    const { databaseUrl, natsUrl } = savedServers(folder);
    const settings = settingsOf(`user:${PASSWORD}@127.0.0.1:${await freePort()}`);
    const env = { DATABASE_URL: databaseUrl, NATS_URL: natsUrl, ...settings };
    expectRefusal(await holdpoint(['up', '--data', tempFolder(), '--port', '0'], env), cause);
  });

  it('starts again after a SIGKILL with nothing lost', async () => {
    const [pending, approved, claimed] = await Promise.all([1, 2, 3].map(() => agent.openGate(request())));
    await admin.decideGate(approved.id, APPROVE);
    await admin.decideGate(claimed.id, APPROVE);
    await agent.claimGate(claimed.id, claimOf());
    const log = await logOf(savedServers(folder));

    await server.stop('SIGKILL');
    await server.start();

    expect(JSON.parse(readFileSync(credentialsFile, 'utf8'))).toEqual(credentials);
    expect(await logOf(savedServers(folder))).toEqual(log);
    expect(await admin.getGate(pending.id)).toMatchObject(pending);
    expect(await codeOf(agent.claimGate(approved.id, claimOf()))).toBe('ok');
    expect(await codeOf(agent.claimGate(claimed.id, claimOf()))).toBe('already_claimed');
  });

  it('on SIGTERM answers its waits, ends its feeds, stops its servers and exits 0', async () => {
    const { id } = await agent.openGate(request());
    const waiting = agent.getGate(id, { waitSeconds: 60 });
    const feed = await fetch(`${server.url}/v1/events`, {
      headers: { authorization: `Bearer ${admin.token}` },
    });
    await runnerSeen(admin, id);
    const ports = Object.values(savedServers(folder)).map((url) => Number(new URL(url).port));
    for (const taken of ports) await expect(freePort(taken)).rejects.toThrow();

    expect(await server.stop()).toBe(0);

    // Had either outlasted the grace period, its connection would have been cut and these would reject.
    expect(await waiting).toMatchObject({ status: 'pending' });
    expect(await feed.text()).toContain('event: position');
    for (const freed of ports) expect(await freePort(freed)).toBe(freed);
  });

  it("keeps the folder's tokens when a stray DATABASE_URL names another database", async () => {
    await server.stop();
    const stray = await testDatabase();

    const result = await holdpoint(['up', '--data', folder, '--port', `${port}`], {
      DATABASE_URL: stray.url,
    });

    await stray.drop();
    expectRefusal(result, /DATABASE_URL/);
    expect(JSON.parse(readFileSync(credentialsFile, 'utf8'))).toEqual(credentials);
  });
});
