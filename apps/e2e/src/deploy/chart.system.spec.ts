import { chownSync, existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startPostgres } from '@holdpoint/launcher';
import { eventually, ROOT, tempFolder } from '@holdpoint/testing';
import { Client } from 'pg';
import { parseAllDocuments } from 'yaml';
import { authority, issue } from '../cluster/certificates.fixture';
import { composeConfig, newProject } from './project.fixture';
import { imagePath, run } from './tools.fixture';

const CHART = 'deploy/helm/holdpoint';
const CHECKER = join(ROOT, 'tools/kubernetes-check');
const SECRETS = '/run/holdpoint/secrets';
const OPTIONAL = [
  'review-service',
  ...['telegram', 'discord', 'slack', 'email', 'push'].map((name) => `notifier-${name}`),
];

const LEAST = { image: { repository: 'holdpoint' } };
const EVERYTHING = {
  image: { repository: 'holdpoint', digest: `sha256:${'0'.repeat(64)}`, pullSecrets: ['registry'] },
  tlsSecretName: 'servers',
  env: { NATS_CA_FILE: '/run/holdpoint/tls/ca.crt', HOLDPOINT_RATE_LIMIT: 1_000_000 },
  ingress: {
    enabled: true,
    host: 'holdpoint.example.com',
    className: 'nginx',
    tlsSecretName: 'web',
    annotations: { timeout: '120' },
  },
  podMonitor: { enabled: true, labels: { release: 'monitoring' } },
  migration: { roles: { enabled: false } },
  defaults: {
    podAnnotations: { team: 'platform' },
    priorityClassName: 'high',
    nodeSelector: { pool: 'tools' },
    tolerations: [{ key: 'tools', operator: 'Exists' }],
    affinity: {
      podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [{ topologyKey: 'zone' }] },
    },
  },
  services: Object.fromEntries(OPTIONAL.map((name) => [name, { enabled: true }])),
};

const helm = (args: string[], values: object) =>
  run('helm', [...args, CHART, '--values', '-'], { input: JSON.stringify(values) });
const template = (values: object, release = 'holdpoint') => helm(['template', release], values);
const validate = (input: string) => run(process.execPath, [join(CHECKER, 'check.js')], { input });
const parsed = (text: string) => parseAllDocuments(text).map((document) => document.toJS());
const render = async (values: object, kind: string) =>
  parsed(await template(values)).filter((object) => object.kind === kind);
const podOf = (workload) => workload.spec.template.spec;
const envOf = ({ env }) => Object.fromEntries(env.map(({ name, value }) => [name, value]));
const keysOf = (pod): string[] =>
  pod.volumes.find(({ name }) => name === 'secrets').secret.items.map(({ key }) => key);

beforeAll(async () => {
  if (!existsSync(join(CHECKER, 'node_modules')))
    await run('npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund'], { cwd: CHECKER });
});

describe.each([
  ['the least values', LEAST, 12],
  ['everything turned on', EVERYTHING, 26],
])('with %s', (_, values, objects) => {
  it('passes helm lint, and every object fits its schema', async () => {
    expect(await helm(['lint', '--strict'], values)).toContain('0 chart(s) failed');
    expect(await validate(await template(values))).toBe(`${objects} objects are valid.\n`);
  });

  it('confines and limits every container', async () => {
    for (const pod of [...(await render(values, 'Deployment')), ...(await render(values, 'Job'))].map(
      podOf,
    )) {
      expect(pod).toMatchObject({
        automountServiceAccountToken: false,
        securityContext: { runAsNonRoot: true },
      });
      for (const container of [...(pod.initContainers ?? []), ...pod.containers]) {
        expect(container).toMatchObject({
          securityContext: { readOnlyRootFilesystem: true, capabilities: { drop: ['ALL'] } },
          resources: { limits: { memory: expect.any(String) } },
        });
      }
    }
  });
});

it('the check of schemas catches a field of the wrong type, which helm lint passes', async () => {
  const values = { ...LEAST, defaults: { tolerations: [{ tolerationSeconds: 'soon' }] } };
  expect(await helm(['lint', '--strict'], values)).toContain('0 chart(s) failed');
  await expect(validate(await template(values))).rejects.toThrow(/tolerationSeconds must be integer/);
});

it('gives each service the command and the secrets that it has in the compose file, or fewer', async () => {
  const { services } = await composeConfig(await newProject(), '*');
  const pods = (await render(EVERYTHING, 'Deployment')).map(podOf);
  const served = Object.keys(services).filter((name) => services[name].command?.[0] === 'serve');
  expect(pods.map(({ containers }) => containers[0].name).sort()).toEqual(served.sort());

  for (const pod of pods) {
    const [container] = pod.containers;
    const { command, environment } = services[container.name];
    const files = Object.entries<string>(envOf(container)).filter(([, path]) => path.startsWith(SECRETS));
    expect(container.args).toEqual(command);
    expect(files.map(([, path]) => path).sort()).toEqual(keysOf(pod).map((key) => `${SECRETS}/${key}`));
    for (const [name, path] of files) expect(environment[name]).toBe(path.replace(SECRETS, '/run/secrets'));
  }
});

it("lets a service's own values win over the common ones, and writes numbers in full", async () => {
  const own = { replicas: 0, env: { HOLDPOINT_LOG_LEVEL: 'debug' } };
  const env = { HOLDPOINT_LOG_LEVEL: 'warn', HOLDPOINT_RATE_LIMIT: 1_000_000 };
  const [audit, gate] = await render({ ...LEAST, env, services: { 'audit-service': own } }, 'Deployment');

  expect([audit.spec.replicas, gate.spec.replicas]).toEqual([0, 2]);
  expect(envOf(podOf(audit).containers[0]).HOLDPOINT_LOG_LEVEL).toBe('debug');
  expect(envOf(podOf(gate).containers[0])).toMatchObject({ ...env, HOLDPOINT_RATE_LIMIT: '1000000' });
});

it('tells the public address to each service that links to it', async () => {
  const containers = (await render(EVERYTHING, 'Deployment')).map((each) => podOf(each).containers[0]);
  const told = containers.filter(
    (each) => envOf(each).HOLDPOINT_PUBLIC_URL === 'https://holdpoint.example.com',
  );
  expect(told.map(({ name }) => name)).toEqual(['gate-service', 'notifier-email', 'notifier-push']);
});

it('keeps names within 63 characters for the longest release name', async () => {
  const objects = parsed(await template(EVERYTHING, 'r'.repeat(53)));
  expect(objects.filter(({ metadata }) => metadata.name.length > 63)).toEqual([]);
});

it.each([
  ['no image', { image: {} }, 'Set image.repository'],
  ['a misspelt value', { defaults: { replica: 3 } }, 'replica'],
  ['an unknown service', { services: { 'notifier-teams': { enabled: true } } }, 'notifier-teams'],
  ['an ingress with no host', { ingress: { enabled: true } }, 'Set ingress.host'],
  ['a secret among the values', { env: { HOLDPOINT_SIGNING_KEY: 'x' } }, 'HOLDPOINT_SIGNING_KEY is a secret'],
  [
    'a mail password among the values',
    { env: { HOLDPOINT_SMTP_URL: 'x' } },
    'HOLDPOINT_SMTP_URL is a secret',
  ],
])('refuses %s', async (_, values, says) => {
  await expect(template({ ...LEAST, ...values })).rejects.toThrow(says);
});

it("the migration job's commands prepare a database over verified TLS whose owner is no superuser, and a restore keeps the rights", async () => {
  const [folder, secrets, PATH] = [tempFolder(), tempFolder(), await imagePath()];
  const postgres = await startPostgres({ folder });
  const query = async (url: string, text: string) => {
    const client = new Client(url);
    await client.connect();
    return (await client.query(text).finally(() => client.end())).rows;
  };
  try {
    const address = `${new URL(postgres.url).host}/managed`;
    await query(postgres.url, `CREATE ROLE owner LOGIN CREATEROLE PASSWORD 'of-the-owner'`);
    await query(postgres.url, 'CREATE DATABASE managed OWNER owner');
    const ca = authority('Test authority');
    const { cert, key } = issue(ca, 'server', 'IP:127.0.0.1,DNS:localhost');
    const data = join(folder, 'postgres', 'data');
    const files = {
      'server.crt': readFileSync(cert),
      'server.key': readFileSync(key),
      'postgresql.auto.conf': 'ssl = on',
    };
    for (const [name, content] of Object.entries(files)) {
      writeFileSync(join(data, name), content, { mode: 0o600 });
      chownSync(join(data, name), statSync(data).uid, statSync(data).gid);
    }
    await query(postgres.url, 'SELECT pg_reload_conf()');
    await eventually(() => query(`${postgres.url}?sslmode=no-verify`, 'SELECT 1'));
    // With no sslrootcert, as for a server whose authority Node knows.
    const [ownerUrl, trust] = [
      `postgres://owner:of-the-owner@${address}?sslmode=verify-full`,
      { NODE_EXTRA_CA_CERTS: ca.cert },
    ];
    writeFileSync(join(secrets, 'operator-database-url'), `${ownerUrl}\n`);
    await run('deploy/make-secrets.sh', [secrets], {
      env: { PATH, POSTGRES_ADDRESS: `postgres://${address}` },
    });

    const pod = podOf((await render({ ...LEAST, env: trust }, 'Job'))[0]);
    const local = (text: string) => text.replaceAll(SECRETS, secrets).replaceAll('$$', () => '$');
    for (const container of [...pod.initContainers, ...pod.containers]) {
      const [program, ...args] = (container.command ?? ['holdpoint', ...container.args]).map(local);
      const env = Object.fromEntries(container.env.map(({ name, value }) => [name, local(value)]));
      // A shell could make an argument of a file's text.
      expect(['holdpoint', 'node']).toContain(program);
      expect(JSON.stringify([args, env])).not.toContain('of-the-owner');
      const cwd = container.workingDir?.replace('/app', ROOT) ?? '/';
      const untrusting = { PATH, ...env, NODE_EXTRA_CA_CERTS: '' };
      await expect(run(program, args, { cwd, env: untrusting })).rejects.toThrow('certificate');
      await run(program, args, { cwd, env: { PATH, ...env } });
    }

    const url = readFileSync(join(secrets, 'audit-service-database-url'), 'utf8').trim();
    expect(await query(url, 'SELECT count(*) FROM gate.events')).toEqual([{ count: '0' }]);

    const env = { PATH, ...trust, DATABASE_URL_FILE: join(secrets, 'operator-database-url') };
    const holdpoint = (...args: string[]) => run('holdpoint', args, { env });
    await holdpoint('workspaces', 'add', 'default');
    await holdpoint('admin', 'backup', join(secrets, 'backup'));
    await holdpoint('admin', 'restore', join(secrets, 'backup'), '--overwrite');
    const rights = `SELECT has_table_privilege('holdpoint_gate_service', 'gate.events', 'INSERT') AS append,
      has_table_privilege('holdpoint_gate_service', 'gate.events', 'UPDATE, DELETE') AS change`;
    expect(await query(url, rights)).toEqual([{ append: true, change: false }]);
    expect(await query(url, 'SELECT name FROM gate.workspaces')).toEqual([{ name: 'default' }]);
  } finally {
    await postgres.stop();
  }
});
