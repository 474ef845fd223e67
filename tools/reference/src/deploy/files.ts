import { KEY_VARIABLES, type Service } from '@holdpoint/catalogue';
import { natsUser } from './accounts';
import { chartValues, checkEntry, composeService, fileOf, secretsOf } from './containers';
import { withRegions } from './regions';

const CHART = 'deploy/helm/holdpoint';
/** JSON has no comments to put around them. */
const CHART_SERVICES = /( *"[\w-]+": \{ "\$ref": "#\/definitions\/service" \},?\n)+/;

/** Each file of the deployments that names the services, as it should be. A service comes with its variables. */
export function deployFiles(
  variablesOf: Map<Service, { name: string }[]>,
  stored: (file: string) => string,
): [string, string][] {
  const services = [...variablesOf.keys()];
  const variables = (service: Service) => variablesOf.get(service)!.map(({ name }) => name);
  for (const service of services) checkEntry(service, variables(service));
  const namesWhere = (holds: (service: Service) => unknown) => services.filter(holds).map(({ name }) => name);
  const keys = services.flatMap(({ key }) => (key ? [KEY_VARIABLES[key]] : []));
  const given = services.flatMap(({ tokens = [], secrets = [] }) => [...tokens, ...secrets]);
  const roles = services
    .filter(({ schema }) => schema)
    .map(({ name, schema }) => `('holdpoint_${name.replaceAll('-', '_')}', '${schema}')`);

  const regions: Record<string, Record<string, string[]>> = {
    'deploy/nats/accounts.conf': { users: services.flatMap(natsUser) },
    [`${CHART}/files/roles.sql`]: { roles: roles.join(',\n').split('\n') },
    [`${CHART}/values.yaml`]: { services: services.flatMap(chartValues) },
    'docker-compose.yml': {
      services: services.flatMap((each) => composeService(each, variables(each))),
      secrets: services
        .flatMap((each) => [...secretsOf(each).values()])
        .map((file) => `${file}: { file: secrets/${file} }`),
    },
    'deploy/make-secrets.sh': {
      lists: [
        `keys='${keys.map(fileOf).join(' ')}'`,
        `yours='${given.map(fileOf).join(' ')}'`,
        `with_database='${namesWhere(({ schema }) => schema).join(' ')}'`,
        `without_database='${namesWhere(({ schema }) => !schema).join(' ')}'`,
      ],
    },
    'deploy/prometheus/prometheus.yml': {
      targets: namesWhere(({ tokens }) => !tokens).map((name) => `- ${name}:9464`),
      names: namesWhere(({ tokens }) => tokens).map((name) => `- ${name}`),
    },
  };
  const properties = services.map(({ name }) => `        "${name}": { "$ref": "#/definitions/service" }`);
  const schema = `${CHART}/values.schema.json`;
  return [
    ...Object.entries(regions).map(([file, own]): [string, string] => [
      file,
      withRegions(file, stored(file), own),
    ]),
    [schema, stored(schema).replace(CHART_SERVICES, () => `${properties.join(',\n')}\n`)],
  ];
}
