import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { eventually, tempFolder } from '@holdpoint/testing';
import { connect } from 'nats';
import { Client } from 'pg';
import { freePort, launchServers, savedServers, startNats, startPostgres } from './index';

const BUILT = join(__dirname, '../../../dist/libs/launcher/src');
// Long, private and awkward: no socket path would fit in it, and Postgres's own user cannot walk to it.
const folder = join(tempFolder(), `it's "my" $data`, 'x'.repeat(150));
const env = { HOLDPOINT_EMBEDDED_FALLBACK: 'false' };
const cleanUps = [];
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});

async function launch(options = {}) {
  const servers = await launchServers({ folder, env, ...options });
  cleanUps.push(servers.stop);
  return servers;
}

async function launchInAnotherProcess() {
  const script = `process.on('SIGINT', () => console.log('draining'));
    process.stdin.resume().on('end', process.exit);
    require(process.argv[1]).launchServers({ folder: process.argv[2], env: {} }).then(() => console.log('up'))`;
  const launcher = spawn(process.execPath, ['-e', script, BUILT, folder], {
    detached: true,
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  cleanUps.push(() => launcher.kill('SIGKILL'));
  await once(launcher.stdout, 'data');
  return launcher;
}

async function query(url, text, values = []) {
  const client = new Client(url);
  await client.connect();
  return (await client.query(text, values).finally(() => client.end())).rows;
}

async function withJetStream(url, use) {
  const { host, username, password } = new URL(url);
  const connection = await connect({ servers: host, user: username, pass: password });
  return use(connection.jetstream(), connection).finally(() => connection.close());
}

let notes = 0;
async function writeNote({ databaseUrl, natsUrl }) {
  await query(databaseUrl, 'INSERT INTO notes DEFAULT VALUES');
  await withJetStream(natsUrl, (jetStream) => jetStream.publish('notes'));
  notes++;
}

async function expectNothingLost({ databaseUrl, natsUrl }) {
  expect(await query(databaseUrl, 'TABLE notes')).toHaveLength(notes);
  const { state } = await withJetStream(natsUrl, async (jetStream) =>
    (await jetStream.streams.get('notes')).info(),
  );
  expect(state.messages).toBe(notes);
}

const pidFiles = ['postgres/data/postmaster.pid', 'nats/nats.pid'].map((file) => join(folder, file));
const pids = () => pidFiles.map((file) => Number.parseInt(readFileSync(file, 'utf8')));
const portsOf = ({ databaseUrl, natsUrl }) => [databaseUrl, natsUrl].map((url) => Number(new URL(url).port));
const expectStopped = () => Promise.all(portsOf(savedServers(folder)).map((port) => freePort(port)));

beforeAll(async () => {
  // What an interrupted first start leaves behind.
  mkdirSync(join(folder, 'postgres/initdb-killed/data'), { recursive: true, mode: 0o700 });
  const servers = await launchServers({ folder, env });
  await query(servers.databaseUrl, 'CREATE TABLE notes ()');
  await withJetStream(servers.natsUrl, async (_, connection) =>
    (await connection.jetstreamManager()).streams.add({ name: 'notes' }),
  );
  await writeNote(servers);
  await servers.stop();
});

test('a restart keeps the addresses and the data, and a stop is not reported as a failure', async () => {
  const saved = savedServers(folder);
  const onTrouble = jest.fn();
  const servers = await launch({ onTrouble });
  expect(servers).toMatchObject(saved);
  await expectNothingLost(servers);
  await servers.stop();
  await expectStopped();
  expect(onTrouble).not.toHaveBeenCalled();
});

test('the servers listen on loopback, commit durably and let nobody in without the password', async () => {
  const { databaseUrl, natsUrl, postgres, nats } = await launch();
  const settings = ['listen_addresses', 'unix_socket_directories', 'fsync', 'synchronous_commit'];
  const values = await query(databaseUrl, 'SELECT current_setting(unnest($1::text[])) AS value', [settings]);
  expect(values.map(({ value }) => value)).toEqual(['127.0.0.1', '', 'on', 'on']);
  expect(await query(databaseUrl, 'SELECT DISTINCT auth_method FROM pg_hba_file_rules')).toEqual([
    { auth_method: 'scram-sha-256' },
  ]);
  await expect(query(databaseUrl.replace(/:\w+@/, ':wrong@'), 'SELECT 1')).rejects.toThrow(/authentication/);
  await expect(connect({ servers: new URL(natsUrl).host })).rejects.toThrow(/Authorization/);
  expect(await withJetStream(natsUrl, async (_, { info }) => info)).toMatchObject({
    host: '127.0.0.1',
    max_payload: 4 * 1024 * 1024,
  });
  expect(postgres.description).toMatch(/^Postgres [\d.]+, private, on 127\.0\.0\.1:\d+$/);
  expect(nats.description).toMatch(/^NATS [\d.]+ with JetStream, private, on 127\.0\.0\.1:\d+$/);
});

test('nothing in the folder is open to other users, and nothing is left of an interrupted initdb', () => {
  const files = ['.', 'postgres', 'postgres/access.json', 'nats', 'nats/access.json', 'nats/nats.conf'];
  expect(files.filter((file) => statSync(join(folder, file)).mode & 0o077)).toEqual([]);
  expect(readdirSync(join(folder, 'postgres'))).toEqual(['access.json', 'data', 'postgres.log']);
});

test('the logs hold no parameter and no payload', async () => {
  const servers = await launch();
  await expect(query(servers.databaseUrl, 'SELECT $1::int', ['planted'])).rejects.toThrow('planted');
  await withJetStream(servers.natsUrl, (_, connection) =>
    connection.request('nobody', 'planted').catch(String),
  );
  await servers.stop();
  const logs = ['postgres/postgres.log', 'nats/nats.log'].map((file) =>
    readFileSync(join(folder, file), 'utf8'),
  );
  expect(logs).toEqual([expect.stringContaining('is shut down'), expect.stringContaining('Exiting')]);
  expect(logs.join()).not.toContain('planted');
});

test('a port that was taken meanwhile is given up for a free one', async () => {
  for (const port of portsOf(savedServers(folder))) {
    const squatter = createServer().listen(port, '127.0.0.1');
    cleanUps.push(() => squatter.close());
    await once(squatter, 'listening');
  }
  const servers = await launch();
  await expectNothingLost(servers);
  expect(servers).toMatchObject(savedServers(folder));
});

test("Ctrl-C leaves the servers running, and they follow their launcher's death", async () => {
  const launcher = await launchInAnotherProcess();
  process.kill(-launcher.pid, 'SIGINT');
  await once(launcher.stdout, 'data');
  await writeNote(savedServers(folder));
  launcher.kill('SIGKILL');
  await eventually(expectStopped);
  await expectNothingLost(await launch());
});

test.each([
  ['killed with it', 'SIGKILL'],
  ['left behind, frozen', 'SIGSTOP'],
])('nothing is lost when the launcher is killed and its servers are %s', async (_, signal) => {
  const launcher = await launchInAnotherProcess();
  const saved = savedServers(folder);
  await writeNote(saved);
  for (const pid of pids()) process.kill(-pid, signal);
  launcher.kill('SIGKILL');
  const servers = await launch();
  expect(servers).toMatchObject(saved);
  await expectNothingLost(servers);
});

test('a stale pid file that names some other process does not get it ended', async () => {
  const bystander = spawn('sleep', ['60']);
  for (const file of pidFiles) writeFileSync(file, `${bystander.pid}\n`);
  await expectNothingLost(await launch());
  bystander.kill('SIGTERM');
  expect(await once(bystander, 'exit')).toEqual([null, 'SIGTERM']);
});

test('a copy of a running folder starts beside the original', async () => {
  const original = await launch();
  const copy = tempFolder();
  execFileSync('cp', ['-R', `${folder}/.`, copy]);
  await expectNothingLost(await launch({ folder: copy }));
  await expectNothingLost(original);
});

test('a server that dies is reported, and comes back on its address with its data and its users', async () => {
  const [onTrouble, onMended] = [jest.fn(), jest.fn()];
  const servers = await launch({ onTrouble, onMended });
  const runner = { workspace: 'default', agent: 'ci' };
  const { url } = await servers.nats.setRunnerUser({ ...runner, password: 'secret' });
  for (const pid of pids()) process.kill(pid, 'SIGKILL');
  await eventually(() => expect(onMended).toHaveBeenCalledTimes(2));
  expect(onTrouble.mock.calls.map(([text]) => text.split('.')[0])).toEqual(
    expect.arrayContaining([
      'NATS stopped unexpectedly (signal SIGKILL)',
      'Postgres stopped unexpectedly (signal SIGKILL)',
    ]),
  );
  await expectNothingLost(servers);
  await withJetStream(url, async () => undefined);
  await servers.nats.setRunnerUser({ ...runner, password: null });
  await expect(withJetStream(url, async () => undefined)).rejects.toThrow(/Authorization/);
});

test('a server whose port was taken while it was down waits for that port, and can be stopped meanwhile', async () => {
  const [onTrouble, onMended] = [jest.fn(), jest.fn()];
  const servers = await launch({ onTrouble, onMended });
  const squat = async () => {
    onTrouble.mockClear();
    const squatter = createServer((socket) => socket.destroy());
    cleanUps.push(() => squatter.close());
    onTrouble.mockImplementationOnce(() => squatter.listen(portsOf(servers)[1], '127.0.0.1'));
    process.kill(pids()[1], 'SIGKILL');
    await eventually(() => expect(onTrouble).toHaveBeenCalledWith(expect.stringContaining('already in use')));
    return squatter;
  };
  (await squat()).close();
  await eventually(() => expect(onMended).toHaveBeenCalledWith('NATS is running again.'));
  await expectNothingLost(servers);
  const squatter = await squat();
  await servers.stop();
  squatter.close();
  await expectStopped();
});

test('a database of another major version is refused by name', async () => {
  const old = tempFolder();
  mkdirSync(join(old, 'postgres/data'), { recursive: true });
  writeFileSync(join(old, 'postgres/data/PG_VERSION'), '7\n');
  cpSync(join(folder, 'postgres/access.json'), join(old, 'postgres/access.json'));
  // With no package manager on the PATH there is nothing to download with.
  jest.replaceProperty(process, 'env', { ...process.env, PATH: '' });
  cleanUps.push(jest.restoreAllMocks);
  await expect(startPostgres({ folder: old })).rejects.toThrow(
    /needs Postgres 7 .* No other version can open/,
  );
});

test('when one server cannot start, the other is stopped again', async () => {
  const broken = tempFolder();
  await (await startNats({ folder: broken })).stop();
  mkdirSync(join(broken, 'postgres/data'), { recursive: true });
  await expect(launch({ folder: broken })).rejects.toThrow('has no PG_VERSION');
  await freePort(Number(new URL(savedServers(broken).natsUrl).port));
});

describe('servers named in the environment', () => {
  const unused = join(tempFolder(), 'unused');
  const NATS_URL = 'nats://user:pass/word@127.0.0.1:4222';
  const fileWith = (text) => {
    const path = join(tempFolder(), 'url');
    writeFileSync(path, text);
    return path;
  };

  test('are used as they are, and described without their passwords', async () => {
    const databaseUrl = 'postgres://user:secret@127.0.0.1:5432/db?password=secret';
    expect(
      await launch({ folder: unused, env: { NATS_URL, DATABASE_URL_FILE: fileWith(`${databaseUrl}\n`) } }),
    ).toEqual({
      databaseUrl,
      natsUrl: NATS_URL,
      postgres: { description: 'Postgres from DATABASE_URL, on 127.0.0.1:5432', isEmbedded: false },
      nats: { description: 'NATS from NATS_URL' },
      stop: expect.any(Function),
    });
    expect(existsSync(unused)).toBe(false);
  });

  test.each([
    [{ NATS_URL_FILE: fileWith('\n') }, 'is empty'],
    [{ NATS_URL_FILE: join(unused, 'missing') }, 'Cannot read'],
    [{ NATS_URL, NATS_URL_FILE: fileWith(NATS_URL) }, 'both set'],
  ])('are never replaced by a private one when the setting is faulty (%#)', async (env, message) => {
    await expect(launch({ folder: unused, env })).rejects.toThrow(message);
    expect(existsSync(unused)).toBe(false);
  });
});
