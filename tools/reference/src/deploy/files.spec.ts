import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { deployFiles } from './files';

const stored = (file) => readFileSync(join(__dirname, '../../../..', file), 'utf8');
const PAGER = {
  name: 'notifier-pager',
  schema: 'notifier_pager',
  platform: 'pager',
  tokens: ['HOLDPOINT_PAGER_TOKEN'],
  asks: ['gate-service.pager.list-pending'],
};
const VARIABLES = ['DATABASE_URL', 'HOLDPOINT_PAGER_TOKEN', 'HOLDPOINT_PAGER_URL'];
const filesFor = (service, variables = VARIABLES, read = stored) =>
  Object.fromEntries(deployFiles(new Map([[service, variables.map((name) => ({ name }))]]), read));

test('a new service leaves every file of the deployments behind', () => {
  const files = Object.entries(filesFor(PAGER));
  expect(files).toHaveLength(7);
  expect(files.filter(([file, text]) => !text.includes('pager') || text === stored(file))).toEqual([]);
});

test('its token is a mounted file, its other settings are passed on, and it is off until asked for', () => {
  const files = filesFor(PAGER);
  const { services, secrets } = parse(files['docker-compose.yml'], { merge: true });
  expect(services['notifier-pager']).toMatchObject({
    profiles: ['pager'],
    environment: { HOLDPOINT_PAGER_TOKEN_FILE: '/run/secrets/pager-token', HOLDPOINT_PAGER_URL: null },
  });
  expect(services['notifier-pager'].environment).not.toHaveProperty('HOLDPOINT_PAGER_TOKEN');
  expect(Object.keys(secrets)).toEqual(expect.arrayContaining(services['notifier-pager'].secrets));
  expect(parse(files['deploy/helm/holdpoint/values.yaml']).services['notifier-pager'].enabled).toBe(false);
});

test.each([
  [/does not declare the secret HOLDPOINT_PAGER_KEY/, PAGER, [...VARIABLES, 'HOLDPOINT_PAGER_KEY']],
  [/does not declare the secret DATABASE_URL/, { ...PAGER, schema: undefined }, VARIABLES],
  [/declares HOLDPOINT_PAGER_TOKEN, which/, PAGER, ['DATABASE_URL']],
  [/over 17 characters/, { ...PAGER, name: 'notifier-pagerduty' }, VARIABLES],
])('an entry that is wrong is refused: %s', (message, service, variables) => {
  expect(() => filesFor(service, variables)).toThrow(message);
});

test('a file that has lost its comments is refused, not passed over', () => {
  const read = (file) => stored(file).replace('BEGIN generated roles', '');
  expect(() => filesFor(PAGER, VARIABLES, read)).toThrow(/roles.sql has lost/);
});
