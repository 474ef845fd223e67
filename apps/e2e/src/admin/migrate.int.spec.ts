import { testDatabase } from '@holdpoint/testing';
import { holdpoint, sql, tablesOf } from '../servers.fixture';

jest.setTimeout(120_000);

let database, stack;
beforeAll(async () => {
  database = await testDatabase();
  stack = { databaseUrl: database.url };
});
afterAll(() => database.drop());

async function migrate(...args) {
  const result = await holdpoint(['admin', 'migrate', '--json', ...args], { DATABASE_URL: database.url });
  return { ...result, ...JSON.parse(result.stdout || '{}') };
}
const names = (steps) => steps.map(({ schema, migration }) => `${schema} ${migration}`).sort();

it('checks without changing anything, applies each migration once when run together, and refuses a newer schema', async () => {
  const { exitCode, pending } = await migrate('--check');
  expect(exitCode).toBe(73);
  expect([...new Set(pending.map(({ schema }) => schema))].sort().join(' ')).toBe(
    'audit gate notifier_discord notifier_email notifier_push notifier_slack notifier_telegram timeout webhook',
  );
  expect(await sql(stack, `SELECT FROM pg_namespace WHERE nspname = 'gate'`)).toEqual([]);

  const runs = await Promise.all([migrate(), migrate(), migrate()]);
  expect(runs).toMatchObject(Array(3).fill({ exitCode: 0, stderr: '' }));
  expect(names(runs.flatMap(({ applied }) => applied))).toEqual(names(pending));
  expect(await migrate('--check')).toMatchObject({ exitCode: 0, pending: [] });

  // As `holdpoint up` leaves it with no chat.
  await sql(
    stack,
    'DROP SCHEMA notifier_discord, notifier_email, notifier_push, notifier_slack, notifier_telegram CASCADE',
  );
  expect(await migrate('--check')).toMatchObject({ exitCode: 0, pending: [] });
  await sql(stack, `DELETE FROM webhook.migrations WHERE name NOT LIKE 'CreateWebhooks%'`);
  expect(await migrate('--check')).toMatchObject({ exitCode: 73 });

  await sql(stack, 'DROP SCHEMA timeout CASCADE');
  await sql(stack, `INSERT INTO webhook.migrations (timestamp, name) VALUES (1, 'Later1900000000000')`);
  const before = await tablesOf(stack);
  expect(await migrate()).toMatchObject({ exitCode: 78, stderr: expect.stringMatching(/newer Holdpoint/) });
  expect(await tablesOf(stack)).toEqual(before);
});
