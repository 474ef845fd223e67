import { existsSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, tempFolder } from '@holdpoint/testing';
import { Client } from 'pg';
import * as binaries from './binaries/binary';
import {
  folderEngine,
  launchServers,
  lockDataFolder,
  NoDatabase,
  reachDatabase,
  savedServers,
  startPglite,
} from './index';

jest.mock('./binaries/binary', () => ({
  ...jest.requireActual('./binaries/binary'),
  obtainBinary: jest.fn(),
}));
jest.setTimeout(120_000);

// No socket path would fit in it.
const folder = join(tempFolder(), `it's "my" $data`, 'x'.repeat(150));
const cleanUps = [];
const said = [];

function machineHas(...programs) {
  const { obtainBinary } = jest.requireActual('./binaries/binary');
  jest.mocked(binaries.obtainBinary).mockImplementation(async (wanted) => {
    if (programs.includes(wanted.program)) return obtainBinary(wanted);
    throw new binaries.NoBinary(`No ${wanted.program}.`);
  });
}

async function started(start, options = {}) {
  const servers = await start({ folder, env: {}, progress: (line) => said.push(line), ...options });
  cleanUps.push(servers.stop);
  return servers;
}

async function connect(url) {
  const client = new Client(url).on('error', () => undefined);
  await client.connect();
  cleanUps.push(() => client.end());
  return client;
}
const notesAt = async (url) => (await (await connect(url)).query('TABLE notes')).rows.map(({ text }) => text);

beforeAll(async () => {
  machineHas();
  const { databaseUrl } = await started(launchServers);
  await (await connect(databaseUrl)).query(`CREATE TABLE notes AS SELECT 'kept' AS text`);
  await cleanUp();
});
async function cleanUp() {
  for (const each of cleanUps.splice(0).reverse()) await each();
}
beforeEach(() => machineHas('postgres', 'nats-server'));
afterEach(cleanUp);

describe('choosing', () => {
  test('a machine with no server gets the embedded ones, is told why, and keeps them', async () => {
    expect(said[0]).toBe('No postgres.\nUsing the embedded database instead.');
    const servers = await started(launchServers);
    expect(servers).toMatchObject({ natsUrl: undefined, postgres: { isEmbedded: true } });
    expect(await notesAt(servers.databaseUrl)).toEqual(['kept']);
  });

  test('a machine with Postgres alone gets the embedded bus, and its folder refuses --embedded', async () => {
    machineHas('postgres');
    const own = tempFolder();
    const servers = await started(launchServers, { folder: own });
    expect(servers).toMatchObject({ natsUrl: undefined, postgres: { isEmbedded: false } });
    await servers.stop();
    await expect(started(launchServers, { folder: own, embedded: true })).rejects.toThrow('keeps its engine');
    machineHas();
    await expect(started(launchServers, { folder: own })).rejects.toThrow('No postgres.');
    expect(folderEngine(own)).toBe('postgres');
  });

  test('a folder that has had a broker does not go on without one', async () => {
    const options = { folder: tempFolder(), env: { DATABASE_URL: 'postgres://unused' } };
    await (await started(launchServers, options)).stop();
    machineHas();
    await expect(started(launchServers, options)).rejects.toThrow('No nats-server.');
  });

  test.each([
    [{ env: { HOLDPOINT_EMBEDDED_FALLBACK: 'false' } }, 'No postgres.'],
    [{ env: { HOLDPOINT_EMBEDDED_FALLBACK: 'false', DATABASE_URL: 'postgres://unused' } }, 'No nats-server.'],
    [{ env: { HOLDPOINT_EMBEDDED_FALLBACK: 'never' } }, 'must be true or false'],
    [{ embedded: true, env: { DATABASE_URL: 'postgres://unused' } }, 'but DATABASE_URL is set'],
    [{ embedded: true, env: { NATS_URL_FILE: 'unused' } }, 'but NATS_URL_FILE is set'],
  ])('%j makes no database', async (options, message) => {
    machineHas();
    const own = tempFolder();
    await expect(started(launchServers, { folder: own, ...options })).rejects.toThrow(message);
    expect(folderEngine(own)).toBeUndefined();
  });
});

describe('the embedded database', () => {
  const pid = () => Number.parseInt(readFileSync(join(folder, 'pglite/pglite.pid'), 'utf8'));

  test('listens in a private folder that goes with it, and logs no parameter', async () => {
    const { databaseUrl, stop } = await started(launchServers);
    const socketFolder = new URL(databaseUrl).searchParams.get('host');
    expect(statSync(socketFolder).mode & 0o777).toBe(0o700);
    await expect((await connect(databaseUrl)).query('SELECT $1::int', ['planted'])).rejects.toThrow(
      'planted',
    );
    await stop();
    expect(existsSync(socketFolder)).toBe(false);
    expect(savedServers(folder).databaseUrl).toBeUndefined();
    const log = readFileSync(join(folder, 'pglite/pglite.log'), 'utf8');
    expect(log).toContain('is shut down');
    expect(log).not.toContain('planted');
  });

  test('drops a client that is frozen in a transaction, and only that one', async () => {
    const { databaseUrl } = await started(launchServers);
    const frozen = await connect(databaseUrl);
    await frozen.query(`BEGIN; SET LOCAL idle_in_transaction_session_timeout = '1s'; DELETE FROM notes`);
    expect(await notesAt(databaseUrl)).toEqual(['kept']);
    await expect(frozen.query('COMMIT')).rejects.toThrow();
  });

  test('vacuums the tables that need it', async () => {
    const { databaseUrl, stop } = await started(launchServers);
    const client = await connect(databaseUrl);
    await client.query('CREATE TABLE churn AS SELECT generate_series(1, 5000)');
    await client.query('DELETE FROM churn');
    // Its upkeep runs every minute, and at a stop.
    await stop();
    const later = await connect((await started(launchServers)).databaseUrl);
    expect((await later.query(`SELECT pg_relation_size('churn') AS bytes`)).rows).toEqual([{ bytes: '0' }]);
  });

  test('comes back on the same socket when it is killed, or stopped by another', async () => {
    const onMended = jest.fn();
    const { databaseUrl } = await started(launchServers, { onMended });
    for (const signal of ['SIGKILL', 'SIGINT']) {
      onMended.mockClear();
      process.kill(pid(), signal);
      await eventually(() => expect(onMended).toHaveBeenCalled(), { timeoutMs: 60_000 });
      expect(await notesAt(databaseUrl)).toEqual(['kept']);
      expect(statSync(new URL(databaseUrl).searchParams.get('host')).mode & 0o777).toBe(0o700);
    }
  });

  test('is not taken for hung while it works on a long statement', async () => {
    const server = await started(startPglite);
    const client = await connect(server.url);
    void client.query('DO $$ BEGIN LOOP END LOOP; END $$').catch(() => undefined);
    const answers = [await server.isWorking(), await server.isWorking()];
    await server.child.kill();
    expect([...answers, await server.isWorking()]).toEqual([true, true, false]);
  });

  test('is never opened twice when it was left behind frozen', async () => {
    const onExit = jest.fn();
    (await started(startPglite)).child.onUnaskedExit(onExit);
    process.kill(-pid(), 'SIGSTOP');
    const second = await started(launchServers);
    await eventually(() =>
      expect(onExit.mock.calls[0][0].message).toContain('database stopped unexpectedly'),
    );
    expect(await notesAt(second.databaseUrl)).toEqual(['kept']);
  });

  test('is not made anew over a damaged one', async () => {
    const own = tempFolder();
    mkdirSync(join(own, 'pglite/data'), { recursive: true });
    await expect(started(launchServers, { folder: own })).rejects.toThrow('is damaged');
  });
});

describe("an operator's command", () => {
  test('uses the running server, and leaves it running', async () => {
    cleanUps.push((await lockDataFolder(folder)).release);
    const { databaseUrl } = await started(launchServers);
    const reached = await started(reachDatabase);
    expect(reached).toMatchObject({ url: databaseUrl, engine: 'pglite', isServing: true });
    await reached.stop();
    expect(await notesAt(databaseUrl)).toEqual(['kept']);
    const env = { DATABASE_URL: 'postgres://unused' };
    expect(await started(reachDatabase, { env })).toMatchObject({ engine: 'external', isServing: true });
  });

  test('starts a stopped database under the lock, and a second command waits its turn', async () => {
    const first = await started(reachDatabase);
    const waiting = started(reachDatabase);
    await expect(lockDataFolder(folder)).rejects.toThrow(`Another Holdpoint (pid ${process.pid})`);
    await first.stop();
    const second = await waiting;
    expect([first.isServing, second.isServing]).toEqual([false, false]);
    expect(await notesAt(second.url)).toEqual(['kept']);
  });

  test('makes a database only when it is told to', async () => {
    const own = join(tempFolder(), 'new');
    await expect(started(reachDatabase, { folder: own })).rejects.toThrow(NoDatabase);
    expect(existsSync(own)).toBe(false);
    expect(await started(reachDatabase, { folder: own, create: true })).toMatchObject({ engine: 'postgres' });
  });
});
