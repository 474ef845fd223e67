import { Envelope, EVENTS, ROUTES } from '@holdpoint/contracts';
import { startStack } from '@holdpoint/testing';
import { Admin, request } from './api.fixture';
import { makeHistory } from './history.fixture';
import { holdpoint, logOf, sql, tablesOf } from './servers.fixture';

jest.setTimeout(120_000);

let stack, admin, answers;

beforeAll(async () => {
  stack = await startStack();
  admin = new Admin(stack);
  answers = await makeHistory(admin);
});
afterAll(() => stack?.stop());

describe('the OpenAPI document', () => {
  let document;

  beforeAll(async () => {
    document = await (await fetch(`${stack.url}/v1/openapi.json`)).json();
  });

  it('has every route', () => {
    const described = Object.entries(document.paths).flatMap(([path, methods]) =>
      Object.entries(methods).map(
        ([method, { operationId }]) => `${operationId} ${method.toUpperCase()} ${path}`,
      ),
    );
    const routes = Object.entries(ROUTES).map(([name, { at }]) => `${name} ${at}`);
    expect(described.sort()).toEqual(routes.sort());
  });

  it('has no reference that leads nowhere', () => {
    const references = [...JSON.stringify(document).matchAll(/"\$ref":"([^"]*)"/g)].map(([, to]) => to);
    const resolve = (to) => to.split('/').reduce((value, key) => value?.[key], { '#': document });

    expect(references).toContain('#/components/schemas/Gate');
    expect(references.filter((to) => !resolve(to) || resolve(to).$ref === to)).toEqual([]);
  });
});

describe('after a varied history', () => {
  it('each answer is what its schema says, with no field more', () => {
    expect(new Set(answers.map(({ route }) => route)).size).toBeGreaterThan(40);
    for (const { route, json } of answers) {
      expect({ route, json: ROUTES[route].answer?.parse(json) }).toEqual({ route, json });
    }
  });

  it('each event in the log is what its schema says', async () => {
    const events = (await logOf(stack)).map((body) => JSON.parse(body));
    expect(new Set(events.map(({ type }) => type)).size).toBeGreaterThan(30);
    for (const { type, subject, time, data, ...envelope } of events) {
      expect(Envelope.parse(envelope)).toEqual(envelope);
      expect({ type, subject, time, data: EVENTS[type].parse(data) }).toEqual({ type, subject, time, data });
    }
  });

  it('holdpoint admin rebuild makes damaged read tables equal to the live ones again', async () => {
    const READ_TABLES = ['gates', 'tasks', 'messages', 'directory', 'policies'];
    const snapshot = async () => {
      const tables = await tablesOf(stack);
      return READ_TABLES.map((name) => tables[`gate.${name}`]);
    };
    const [live, gates] = [await snapshot(), await admin.listGates()];
    await sql(
      stack,
      `UPDATE gate.gates SET status = 'approved'; UPDATE gate.tasks SET state = '{}'; DELETE FROM gate.messages;
       DELETE FROM gate.directory WHERE kind = 'token'; INSERT INTO gate.policies VALUES ('default', 'ci', 9, '{}')`,
    );
    (await snapshot()).forEach((rows, index) => expect(rows).not.toEqual(live[index]));

    const result = await holdpoint(['admin', 'rebuild'], { DATABASE_URL: stack.databaseUrl });

    expect(result).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('Rebuilt default') });
    expect(await snapshot()).toEqual(live);
    expect(await admin.listGates()).toEqual(gates);
  });

  it('a running server forgets what it had read from a damaged table once that is rebuilt', async () => {
    const agent = await admin.newAgent();
    await sql(
      stack,
      `UPDATE gate.directory SET entry = jsonb_set(entry::jsonb, '{labels}', '{"row": "damaged"}') WHERE name = '${agent.name}'`,
    );
    const labelsOfNext = async () => (await agent.openGate(request())).labels;
    expect([await labelsOfNext(), await labelsOfNext()]).toEqual([{ row: 'damaged' }, { row: 'damaged' }]);

    await holdpoint(['admin', 'rebuild'], { DATABASE_URL: stack.databaseUrl });

    expect(await labelsOfNext()).toEqual({});
  });
});
