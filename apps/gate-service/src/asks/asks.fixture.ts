import { codeOf, request, rules } from '@holdpoint/testing/api';
import { Client } from 'pg';
import { startGateService } from '../gate-service.fixture';
import { claimsSuite } from './claims.fixture';
import { terminalSuite } from './terminal.fixture';

let stack, admin, database;

describe('the asks module', () => {
  beforeAll(async () => {
    stack = await startGateService();
    admin = stack.admin;
    database = new Client(stack.databaseUrl);
    await database.connect();
  });
  afterAll(async () => {
    await database?.end();
    await stack?.stop();
  });

  terminalSuite(() => admin);
  claimsSuite(() => ({ admin, database }));

  test("an agent's pending gates are capped, and its allowed calls and other agents go on", async () => {
    const agent = await admin.newAgent(rules({ tool: 'Read', ruling: 'allow' }));
    const { id } = await admin
      .newAgent()
      .then((other) => other.openGate(request({ timeout: { mode: 'hold' } })));
    // Rows alone, since only they are counted.
    await database.query(
      `INSERT INTO gate.gates SELECT (jsonb_populate_record(g, jsonb_build_object('id', 'copy' || n, 'agent', $2::text, 'position', -n))).*
     FROM gate.gates g, generate_series(1, 19999) n WHERE id = $1`,
      [id, agent.name],
    );
    const codes = await Promise.all([1, 2, 3].map(() => codeOf(agent.openGate(request()))));

    expect(codes.sort()).toEqual(['ok', 'rate_limited', 'rate_limited']);
    expect(await codeOf(agent.openGate(request({ ask: { kind: 'tool', name: 'Read', args: {} } })))).toBe(
      'ok',
    );
    expect(await codeOf((await admin.newAgent()).openGate(request()))).toBe('ok');
  });
});
