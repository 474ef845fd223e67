import { appendFileSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { SERVICE_EXPORTS } from '@holdpoint/launcher';
import { cleanEnvironment, ROOT, tempFolder } from '@holdpoint/testing';
import { parse } from 'yaml';
import { composeConfig, newProject } from './project.fixture';
import { run } from './tools.fixture';

const read = (...path: string[]) => readFileSync(join(...path), 'utf8');
const filesIn = (folder: string) =>
  Object.fromEntries(readdirSync(folder).map((name) => [name, read(folder, name)]));

let folder, model;
const servicesThat = (test) => Object.keys(model.services).filter((name) => test(model.services[name]));
const holdersOf = (secret: string) =>
  servicesThat(({ secrets }) => secrets?.some(({ source }) => source === secret));

beforeAll(async () => {
  folder = await newProject();
  model = await composeConfig(folder, '*');
});

describe('the compose file', () => {
  it('starts no chat notifier or monitoring unless asked', async () => {
    expect(Object.keys((await composeConfig(folder)).services).join(' ')).toBe(
      'audit-service gate-service migrate nats notifier-webhook postgres redaction-service review-service roles timeout-service',
    );
  });

  it('mounts only files that exist once the secrets are made', () => {
    const files = Object.values<{ file: string }>({ ...model.secrets, ...model.configs }).map(
      ({ file }) => file,
    );
    expect(files.filter((file) => !statSync(file, { throwIfNoEntry: false })?.isFile())).toEqual([]);
  });

  it("gives each key to one service, and the owner's password to none", () => {
    expect(holdersOf('signing-key')).toEqual(['audit-service']);
    expect(holdersOf('digest-keys')).toEqual(['gate-service']);
    expect(holdersOf('webhook-keys')).toEqual(['notifier-webhook']);
    expect(holdersOf('operator-database-url')).toEqual(['migrate', 'operator']);
    expect(holdersOf('postgres-password')).toEqual(['postgres', 'roles']);
  });

  it('pins every image, confines every container, and publishes on loopback only', () => {
    expect(servicesThat(({ image }) => !/^[a-z]+(\/[a-z]+)?:v?\d+\.\d+/.test(image))).toEqual([]);
    expect(servicesThat(({ read_only, cap_drop }) => !read_only || cap_drop[0] !== 'ALL')).toEqual([]);
    expect(servicesThat(({ ports }) => ports?.some(({ host_ip }) => host_ip !== '127.0.0.1'))).toEqual([]);
    expect(servicesThat(({ networks }) => !('backend' in networks))).toEqual([]);
    expect(Object.keys(model.services['redaction-service'].networks)).toEqual(['backend']);
  });

  it("names the package's version, as the chart does", () => {
    const { version } = JSON.parse(read(ROOT, 'package.json'));
    expect(model.services['gate-service'].image).toBe(`holdpoint:${version}`);
    expect(parse(read(ROOT, 'deploy/helm/holdpoint/Chart.yaml')).appVersion).toBe(version);
  });

  it('has Prometheus scrape every service, and traces sent to Jaeger, with observability.env', async () => {
    const observed = await newProject();
    appendFileSync(join(observed, '.env'), read(ROOT, 'deploy/observability.env'));
    const { services } = await composeConfig(observed);
    expect(Object.keys(services)).toEqual(expect.arrayContaining(['jaeger', 'prometheus', 'grafana']));
    expect(services['audit-service'].environment.OTEL_EXPORTER_OTLP_ENDPOINT).toBe('http://jaeger:4318');

    await run('promtool', ['check', 'config', model.configs.prometheus.file]);
    const [job] = parse(read(model.configs.prometheus.file)).scrape_configs;
    const [{ names, port }] = job.dns_sd_configs;
    const scraped = [...job.static_configs[0].targets, ...names.map((name) => `${name}:${port}`)];
    const served = servicesThat(({ command }) => command?.[0] === 'serve');
    expect(scraped.sort()).toEqual(
      served.map((name) => `${name}:${model.services[name].environment.HOLDPOINT_METRICS_PORT}`),
    );
  });

  it("has a broker that exports what runners' accounts import", () => {
    const exports = /exports: \[\n([^\]]+)\]/.exec(read(ROOT, 'deploy/nats/accounts.conf'))[1];
    expect(
      exports
        .trim()
        .split('\n')
        .map((line) => parse(line)),
    ).toEqual(SERVICE_EXPORTS);
  });
});

describe('make-secrets.sh', () => {
  const make = (into: string, env = {}) =>
    run('deploy/make-secrets.sh', [into], { env: { ...cleanEnvironment(), ...env } });

  it('never makes the same secret twice, and keeps other users out', async () => {
    const other = join(tempFolder(), 'with a space');
    await make(other);
    const secrets = [other, join(folder, 'secrets')]
      .flatMap((each) => Object.entries(filesIn(each)))
      .filter(([name, text]) => text && !/passwords|^postgres-password$/.test(name))
      .map(([, text]) => /\b[0-9a-f]{64}\b/.exec(text)[0]);

    expect(secrets.length).toBeGreaterThan(30);
    expect(new Set(secrets).size).toBe(secrets.length);
    expect(statSync(other).mode & 0o777).toBe(0o700);
  });

  it("replaces only a password that was deleted, in the server's copy too", async () => {
    const into = tempFolder();
    await make(into);
    const before = filesIn(into);
    rmSync(join(into, 'audit-service-nats-url'));
    await make(into);
    const after = filesIn(into);

    const changed = Object.keys(before).filter((name) => before[name] !== after[name]);
    expect(changed).toEqual(['audit-service-nats-url', 'nats-passwords.conf']);
    expect(after['nats-passwords.conf']).toContain(new URL(after['audit-service-nats-url']).password);
  });

  it.each([
    [{ POSTGRES_ADDRESS: 'postgres://me:password@db/holdpoint' }, 'without a user or password'],
    [{ POSTGRES_ADDRESS: 'db:5432' }, 'POSTGRES_ADDRESS must look like'],
    [{ NATS_ADDRESS: 'nats:4222' }, 'NATS_ADDRESS must look like'],
  ])('refuses %j, and writes nothing', async (env, says) => {
    const into = tempFolder();
    await expect(make(into, env)).rejects.toThrow(says);
    expect(readdirSync(into)).toEqual([]);
  });
});
