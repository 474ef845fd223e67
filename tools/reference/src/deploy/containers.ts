// A service as Compose and the chart run it.
import { KEY_VARIABLES, type Service } from '@holdpoint/catalogue';
import { indented } from './regions';

/** What the chart refuses to take as a plain value. */
const LOOKS_SECRET = /^(DATABASE|HOLDPOINT_SMTP)_URL$|_(TOKEN|KEYS?|SECRET)$/;
/** The chart puts a release's name before it, and Kubernetes allows 63 in all. */
const LONGEST_NAME = 17;

/** The name of a secret's file, which is also its key in the chart's Secret. */
export const fileOf = (variable: string) =>
  variable
    .replace(/^HOLDPOINT_/, '')
    .toLowerCase()
    .replaceAll('_', '-');

/** Each secret variable, with its file. */
export function secretsOf({ name, schema, key, tokens = [], secrets = [] }: Service): Map<string, string> {
  const urls = ['NATS_URL', ...(schema ? ['DATABASE_URL'] : [])];
  const own = [...(key ? [KEY_VARIABLES[key]] : []), ...tokens, ...secrets];
  return new Map([
    ...urls.map((variable) => [variable, `${name}-${fileOf(variable)}`] as const),
    ...own.map((variable) => [variable, fileOf(variable)] as const),
  ]);
}

/** Holds a service's entry in the catalogue to the variables that its settings really have. */
export function checkEntry(service: Service, variables: string[]): void {
  const secrets = secretsOf(service);
  const undeclared = variables.find((name) => LOOKS_SECRET.test(name) && !secrets.has(name));
  const unread = [...secrets.keys()].find((name) => name !== 'NATS_URL' && !variables.includes(name));
  const fault =
    (undeclared && `does not declare the secret ${undeclared}`) ??
    (unread && `declares ${unread}, which its settings do not have`) ??
    (service.name.length > LONGEST_NAME && `has a name of over ${LONGEST_NAME} characters`);
  if (fault) throw new Error(`${service.name} ${fault}. Mend libs/catalogue/src/services.ts.`);
}

export function composeService(service: Service, variables: string[]): string[] {
  const { name, platform, isEnclosed, servesApi } = service;
  const secrets = secretsOf(service);
  // A path would need a mount.
  const plain = variables.filter((variable) => !secrets.has(variable) && !variable.endsWith('_PATH'));
  return [
    `${name}:`,
    ...indented([
      '<<: *service',
      ...(platform ? [`profiles: [${platform}]`] : []),
      ...(isEnclosed ? [] : ['networks: [backend, outside]']),
      ...(servesApi ? ["ports: ['${HOLDPOINT_PUBLISH:-127.0.0.1:7420}:7420']"] : []),
      `command: [serve, ${name}]`,
      'environment:',
      '  <<: *environment',
      ...[...secrets].map(([variable, file]) => `  ${variable}_FILE: /run/secrets/${file}`),
      ...plain.map((variable) => `  ${variable}:`),
      'secrets:',
      ...[...secrets.values()].map((file) => `  - ${file}`),
    ]),
    '',
  ];
}

export function chartValues(service: Service): string[] {
  const { name, tokens, secrets: optional = [], isIdleByDefault, servesApi } = service;
  const needed = [...secretsOf(service)].filter(([variable]) => !optional.includes(variable));
  const resources = ['resources:', '  requests: { cpu: 250m, memory: 256Mi }', '  limits: { memory: 1Gi }'];
  return [
    `${name}:`,
    ...indented([
      `enabled: ${!tokens && !isIdleByDefault}`,
      ...(servesApi ? resources : []),
      'secrets:',
      ...needed.map(([variable, file]) => `  ${variable}: ${file}`),
    ]),
  ];
}
