import { chownSync, copyFileSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startPostgres } from '@holdpoint/launcher';
import { connectNats, Logger } from '@holdpoint/service';
import { credentialsIn, eventually, freePort, NatsServer, tempFolder, testBroker } from '@holdpoint/testing';
import { Admin, APPROVE, claimOf, request } from '../api.fixture';
import { holdpoint, sql } from '../servers.fixture';
import { authority, issue } from './certificates.fixture';
import { service } from './cluster.fixture';

const BAD_CONFIGURATION = 78;
const toStop = [];
let ca, otherCa, server, client, postgres, nats;

function fileWith(text) {
  const file = join(tempFolder(), 'secret');
  writeFileSync(file, text);
  return file;
}

/** It takes only TLS, and only with a client certificate. */
async function startTlsPostgres() {
  const folder = tempFolder();
  const running = await startPostgres({ folder });
  toStop.push(() => running.stop());
  const data = join(folder, 'postgres', 'data');
  const files = {
    'server.crt': readFileSync(server.cert),
    'server.key': readFileSync(server.key),
    'root.crt': readFileSync(ca.cert),
    'postgresql.auto.conf': "ssl = on\nssl_ca_file = 'root.crt'\n",
    'pg_hba.conf': 'hostssl all all 127.0.0.1/32 scram-sha-256 clientcert=verify-ca\n',
  };
  const { uid, gid } = statSync(data);
  for (const [name, content] of Object.entries(files)) {
    writeFileSync(join(data, name), content, { mode: 0o600 });
    chownSync(join(data, name), uid, gid);
  }
  await sql({ databaseUrl: running.url }, 'SELECT pg_reload_conf()');
  return running;
}

async function startTlsNats({ cert, key }) {
  const tls = { cert_file: cert, key_file: key, ca_file: ca.cert, verify: true, timeout: 20 };
  const running = new NatsServer('tls', await freePort(), { tls });
  toStop.push(() => running.kill());
  await running.start();
  return running;
}

function databaseUrl(changes = {}) {
  const all = {
    sslmode: 'verify-full',
    sslrootcert: ca.cert,
    sslcert: client.cert,
    sslkey: client.key,
    ...changes,
  };
  return `${postgres.url}?${new URLSearchParams(Object.entries(all).filter(([, value]) => value))}`;
}

const natsEnv = (changes = {}) => ({
  NATS_URL: `tls://127.0.0.1:${nats.port}`,
  NATS_CA_FILE: ca.cert,
  NATS_CERT_FILE: client.cert,
  NATS_KEY_FILE: client.key,
  ...changes,
});

async function connect(changes?) {
  const bus = await connectNats({
    name: 'test',
    env: natsEnv(changes),
    logger: Logger.create('test', 'silent'),
  });
  toStop.push(() => bus.close());
  return bus;
}

beforeAll(async () => {
  [ca, otherCa] = [authority('Test authority'), authority('Another authority')];
  [server, client] = [issue(ca, 'server', 'IP:127.0.0.1'), issue(ca, 'client')];
  [postgres, nats] = [await startTlsPostgres(), await startTlsNats(server)];
  await eventually(() => sql({ databaseUrl: databaseUrl() }, 'SELECT 1'));
});
afterAll(async () => {
  for (const stop of toStop.reverse()) await stop();
});

it('services migrate and complete an approval over mutual TLS, with their secrets in files', async () => {
  const folder = tempFolder();
  const env = natsEnv({
    NATS_URL: '',
    NATS_URL_FILE: fileWith(natsEnv().NATS_URL),
    DATABASE_URL_FILE: fileWith(`${databaseUrl()}\n`),
    HOLDPOINT_DIGEST_KEYS_FILE: fileWith('a-key-in-a-file-'.repeat(3)),
  });
  const services = [
    await service('gate-service', folder, env),
    await service('redaction-service', folder, env),
  ];
  toStop.push(...services.map((each) => () => each.stop()));
  await Promise.all(services.map((each) => each.start()));

  const admin = new Admin({ ...credentialsIn(folder), url: services[0].url });
  const agent = await admin.newAgent();
  const { id } = await agent.openGate(request());
  await admin.decideGate(id, APPROVE);
  expect(await agent.claimGate(id, claimOf())).toMatchObject({ status: 'claimed' });
});

describe('Postgres is refused, with the remedy,', () => {
  const WRONG_CA = /No trusted authority signed its certificate\. Set sslrootcert/;

  it.each([
    ['under another authority', () => databaseUrl({ sslrootcert: otherCa.cert }), WRONG_CA],
    ['under another name', () => databaseUrl().replace('127.0.0.1', 'localhost'), /Put a host that its cert/],
    [
      'without a client certificate',
      () => databaseUrl({ sslcert: '', sslkey: '' }),
      /Set sslcert and sslkey/,
    ],
    ['without TLS', () => postgres.url, /add \?sslmode=verify-full/],
    ['with a file missing', () => databaseUrl({ sslrootcert: `${ca.cert}.gone` }), /gone.*Check sslrootcert/],
  ])('by a migration %s', async (_, url, remedy) => {
    const { exitCode, stderr } = await holdpoint(['admin', 'migrate'], { DATABASE_URL: url() });
    expect([exitCode, stderr]).toEqual([BAD_CONFIGURATION, expect.stringMatching(remedy)]);
    expect(stderr).not.toContain(new URL(postgres.url).password);
  });

  it('by a service under another authority', async () => {
    const env = natsEnv({ DATABASE_URL: databaseUrl({ sslrootcert: otherCa.cert }) });
    const { exitCode, stderr } = await holdpoint(['serve', 'timeout-service'], env);
    expect([exitCode, stderr]).toEqual([BAD_CONFIGURATION, expect.stringMatching(WRONG_CA)]);
  });
});

describe('NATS', () => {
  const NO_CLIENT = { NATS_CERT_FILE: '', NATS_KEY_FILE: '' };

  it.each([
    [
      'under another authority',
      () => ({ NATS_CA_FILE: otherCa.cert }),
      /not signed by a trusted.*NATS_CA_FILE/,
    ],
    ['with no authority', () => ({ NATS_CA_FILE: '' }), /not signed by a trusted.*NATS_CA_FILE/],
    ['under another name', () => ({ NATS_URL: `tls://localhost:${nats.port}` }), /for another host/],
    ['without a client certificate', () => NO_CLIENT, /verifies clients.*NATS_CERT_FILE/],
    ["with another certificate's key", () => ({ NATS_KEY_FILE: server.key }), /and a pair/],
    ['with half of a pair', () => ({ NATS_KEY_FILE: '' }), /go together/],
    ['with a file missing', () => ({ NATS_CA_FILE: `${ca.cert}.gone` }), /NATS_CA_FILE must name a file/],
    ['with a file that holds no credentials', () => ({ NATS_CREDS_FILE: fileWith('?') }), /holds no JWT/],
  ])('is refused, with the remedy, %s', async (_, changes, remedy) => {
    await expect(connect(changes())).rejects.toThrow(remedy);
  });

  it('at an IP address is not taken for "localhost"', async () => {
    const { port } = await startTlsNats(issue(ca, 'localhost'));
    await expect(connect({ NATS_URL: `tls://127.0.0.1:${port}` })).rejects.toThrow(/for another host/);
    expect((await connect({ NATS_URL: `tls://localhost:${port}` })).isConnected).toBe(true);
  });

  it('is never used in the clear once an authority is named', async () => {
    const broker = await testBroker();
    toStop.push(() => broker.dispose());
    await expect(connect({ ...NO_CLIENT, NATS_URL: broker.url })).rejects.toThrow(/does not offer TLS/);
  });

  it('is trusted under a new authority as soon as the file changes', async () => {
    const [own, trusted] = [issue(ca, 'server', 'IP:127.0.0.1'), fileWith(readFileSync(ca.cert))];
    const renewing = await startTlsNats(own);
    const bus = await connect({ NATS_URL: `tls://127.0.0.1:${renewing.port}`, NATS_CA_FILE: trusted });
    await renewing.kill();
    await eventually(() => expect(bus.isConnected).toBe(false));

    const renewed = issue(otherCa, 'server', 'IP:127.0.0.1');
    for (const part of ['cert', 'key']) copyFileSync(renewed[part], own[part]);
    copyFileSync(otherCa.cert, trusted);
    await renewing.start();

    await eventually(() => expect(bus.isConnected).toBe(true));
  });
});
