import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '@holdpoint/testing';
import { parseAllDocuments } from 'yaml';
import { composeConfig, newProject } from './project.fixture';
import { run } from './tools.fixture';

// From the schemas themselves, so that a new setting fails here until it is passed on.
const { settingsSections } = jest.requireActual(join(ROOT, 'dist/tools/reference/src/settings'));

const TRACING = ['ENDPOINT', 'HEADERS', 'PROTOCOL', 'TRACES_ENDPOINT', 'TRACES_HEADERS']
  .map((name) => `OTEL_EXPORTER_OTLP_${name}`)
  .concat(readFileSync(join(ROOT, 'docs/operate/tracing.md'), 'utf8').match(/\bOTEL_[A-Z_]+(?==)/g));
const isSecret = (name) => /^(DATABASE|NATS|HOLDPOINT_SMTP)_URL$|_(TOKEN|KEYS?|SECRET|HEADERS)$/.test(name);

/** The names of each service's settings. */
let settings: [string, string[]][];
beforeAll(async () => {
  const [common, ...sections] = await settingsSections();
  settings = sections
    .filter(({ title }) => !title.startsWith('The command'))
    .concat({ title: 'redaction-service', variables: [] }, { title: 'timeout-service', variables: [] })
    .map(({ title, variables }) => [
      title,
      [...new Set([...common.variables, ...variables].map(({ name }) => name).concat(TRACING))].filter(
        (name) => name !== 'DATABASE_URL' || !common.note.includes(title),
      ),
    ]);
  expect(new Set(settings.map(([service]) => service)).size).toBe(11);
});

it('under Compose, every setting of a service comes from .env or from a secret, unless it needs a mount', async () => {
  const folder = await newProject();
  const all = new Set(settings.flatMap(([, names]) => names));
  writeFileSync(join(folder, '.env'), [...all].map((name) => `${name}=given\n`).join(''));
  const { services } = await composeConfig(folder, '*');

  const isExempt = (name) => /_(FILE|PATH)$|^HOLDPOINT_METRICS_/.test(name);
  const lost = settings.flatMap(([service, names]) => {
    const { environment, secrets } = services[service];
    const isMounted = (path) => secrets.some(({ source }) => path === `/run/secrets/${source}`);
    return names
      .filter((name) => !isExempt(name) && environment[name] !== 'given')
      .filter((name) => !isMounted(environment[`${name}_FILE`]))
      .map((name) => `${service} ${name}`);
  });
  expect(lost).toEqual([]);
});

it('under Helm, every setting of a service comes from its values, or from the Secret if it is one', async () => {
  const given = (names) => Object.fromEntries(names.map((name) => [name, 'given']));
  const services = settings.map(([service, names]) => [
    service,
    {
      enabled: true,
      env: given(names.filter((name) => !isSecret(name))),
      secrets: given(names.filter(isSecret)),
    },
  ]);
  const input = JSON.stringify({
    image: { repository: 'holdpoint' },
    services: Object.fromEntries(services),
  });
  const text = await run('helm', ['template', 'holdpoint', 'deploy/helm/holdpoint', '--values', '-'], {
    input,
  });
  const containers = parseAllDocuments(text)
    .map((document) => document.toJS())
    .flatMap(({ kind, spec }) => (kind === 'Deployment' ? spec.template.spec.containers : []));

  const variableFor = (name) => {
    if (!isSecret(name)) return { name, value: 'given' };
    // OpenTelemetry reads no files.
    if (name.startsWith('OTEL_'))
      return { name, valueFrom: { secretKeyRef: { name: 'holdpoint', key: 'given' } } };
    return { name: `${name}_FILE`, value: '/run/holdpoint/secrets/given' };
  };
  for (const [service, names] of settings) {
    const { env } = containers.find(({ name }) => name === service);
    expect(env).toEqual(expect.arrayContaining(names.map(variableFor)));
  }
});
