// What befalls a laptop: a full disk, and servers that are killed or hang. `holdpoint up` is never started again.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { savedServers } from '@holdpoint/launcher';
import {
  credentialsIn,
  eventually,
  freePort,
  ServerProgram,
  smallDisk,
  tempFolder,
} from '@holdpoint/testing';
import { Admin, APPROVE, bash, claimOf, codeOf, expiresIn, request, User } from './api.fixture';
import { historyOf, logOf, streamOf } from './servers.fixture';

const WITHIN_A_MINUTE = { timeoutMs: 60_000 };
const POSTGRES = { name: 'Postgres', pidFile: 'postgres/data/postmaster.pid' };
const NATS = { name: 'NATS', pidFile: 'nats/nats.pid' };
const PGLITE = { name: 'The embedded database', pidFile: 'pglite/pglite.pid' };

describe.each([
  { engine: 'private servers', flags: [], servers: [POSTGRES, NATS] },
  { engine: 'embedded', flags: ['--embedded'], servers: [PGLITE] },
])('on $engine', ({ flags, servers }) => {
  let disk, folder, up, admin, agent, addresses, spent, saidBefore;

  beforeAll(async () => {
    disk = await smallDisk(tempFolder(), 256);
    folder = join(disk.path, 'data');
    const port = await freePort();
    up = new ServerProgram(
      ['up', ...flags, '--data', folder, '--port', `${port}`],
      {},
      `http://127.0.0.1:${port}`,
    );
    await up.start();
    const credentials = credentialsIn(folder);
    [admin, agent] = [new Admin(credentials), new User(up.url, credentials.agentToken, 'default')];
    addresses = savedServers(folder);
  });
  beforeEach(async () => {
    await disk.free();
    await up.start();
    spent = await agent.openGate(request());
    await admin.decideGate(spent.id, APPROVE);
    await agent.claimGate(spent.id, claimOf());
    saidBefore = up.output.length;
  });
  afterAll(async () => {
    await up?.stop();
    disk?.remove();
  });

  const said = () => up.output.slice(saidBefore);
  const pidIn = (pidFile) => Number.parseInt(readFileSync(join(folder, pidFile), 'utf8'));
  const readiness = async () => (await fetch(`${up.url}/readyz`)).text();
  // Plain HTTP, since the SDK would try again by itself.
  const open = (fields?) => agent.http('POST', '/v1/gates', request(fields));
  const openLarge = () => open({ ask: bash(`echo ${'many words '.repeat(10_000)}`) });

  async function expectMended(acknowledged = []) {
    const gate = await eventually(async () => {
      expect(await readiness()).toContain('"ready"');
      const { status, json } = await open(expiresIn(1));
      expect(status).toBe(201);
      return json;
    }, WITHIN_A_MINUTE);
    // Nobody reads it, so only the relay, the bus and a timer together can end it.
    await eventually(
      async () => expect(await historyOf(addresses, gate.id)).toContain('gate.expired'),
      WITHIN_A_MINUTE,
    );
    expect(savedServers(folder)).toEqual(addresses);
    expect(await codeOf(agent.claimGate(spent.id, claimOf()))).toBe('already_claimed');
    for (const id of acknowledged) expect((await agent.getGate(id)).status).toBe('pending');
    if (addresses.natsUrl)
      await eventually(async () => expect(await streamOf(addresses.natsUrl)).toEqual(await logOf(addresses)));
  }

  test.each(servers)('$name is started again after a SIGKILL', async ({ name, pidFile }) => {
    process.kill(pidIn(pidFile), 'SIGKILL');
    await eventually(() => expect(said()).toContain(`${name} is running again`), WITHIN_A_MINUTE);
    expect(said()).toContain(`${name} stopped unexpectedly (signal SIGKILL)`);
    expect(said()).not.toContain('The disk');
    await expectMended();
  });

  test.each(servers)('$name is replaced when it hangs', async ({ name, pidFile }) => {
    process.kill(pidIn(pidFile), 'SIGSTOP');
    await eventually(() => expect(said()).toContain(`${name} is running again`), WITHIN_A_MINUTE);
    expect(said()).toContain(`${name} has stopped answering`);
    await expectMended();
  });

  test('a full disk is named, loses nothing, and is mended once it has room', async () => {
    await disk.fill();
    const acknowledged = [];
    await eventually(async () => {
      const { status, json } = await openLarge();
      if (status === 201) acknowledged.push(json.id);
      expect(status).toBe(503);
    }, WITHIN_A_MINUTE);
    await eventually(() => expect(said()).toContain(`The disk that holds ${folder} is full`));
    expect(await readiness()).toMatch(/Not ready: .*disk/);
    await disk.free();
    await expectMended(acknowledged);
  });

  test('servers that die on a full disk come back once it has room', async () => {
    await disk.fill();
    for (const { pidFile } of servers) process.kill(pidIn(pidFile), 'SIGKILL');
    for (const { name } of servers)
      await eventually(() => expect(said()).toMatch(new RegExp(`${name} stopped unexp.*The disk`, 's')));
    await disk.free();
    await expectMended();
  });

  if (servers.includes(NATS)) {
    test('a broker that runs out of room by itself is mended', async () => {
      // The database reuses room that it has, so for a while only the broker is refused.
      await disk.fill(300_000);
      const log = () => said() + readFileSync(join(folder, 'nats/nats.log'), 'utf8');
      await eventually(async () => {
        await openLarge();
        expect(log()).toMatch(/Background work failed|NATS has stopped/);
      }, WITHIN_A_MINUTE);
      await disk.free();
      await expectMended();
    });

    test('a start on a nearly full disk sets no lasting limit', async () => {
      await up.stop();
      await disk.fill(2 * 2 ** 20);
      await up.start();
      await disk.free();
      for (let n = 0; n < 20; n++) expect((await openLarge()).status).toBe(201);
      await expectMended();
    });
  }
});
