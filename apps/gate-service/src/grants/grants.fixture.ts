import { APPROVE, claimOf, codeOf, REJECT, request } from '@holdpoint/testing/api';
import { sql } from '@holdpoint/testing/tables';
import { startGateService } from '../gate-service.fixture';
import { Operator } from '../operator';

const inShop = (command) => ({
  kind: 'tool',
  name: 'Bash',
  args: { command },
  context: { cwd: '/home/dev/shop' },
});
const TEST = inShop('npm test');
const ALWAYS = { ...APPROVE, grant: 'project' };

describe('the grants module', () => {
  let stack, admin;
  beforeAll(async () => ({ admin } = stack = await startGateService()));
  afterAll(() => stack?.stop());

  async function trusted() {
    const agent = await admin.newAgent(undefined, { preset: 'coding' });
    const { id } = await agent.openGate(request({ ask: TEST }));
    await admin.decideGate(id, ALWAYS);
    return { agent, id, test: () => agent.openGate(request({ ask: TEST })) };
  }
  const grantsOf = async ({ name }) => (await admin.listLastingGrants({ agent: name })).items;

  test('counts each use, keeps a grant and its approvals through a policy save, and rebuilds the same', async () => {
    const { agent, id, test } = await trusted();
    const [first] = await Promise.all([test(), test(), test()]);
    await admin.savePolicy(agent.name, { claimWithinSeconds: 600 });

    expect(await codeOf(agent.claimGate(first.id, claimOf(TEST)))).toBe('ok');
    const grants = await grantsOf(agent);
    expect(grants).toMatchObject([{ id, uses: 3, by: { name: 'admin' }, project: '/home/dev/shop' }]);
    await Operator.with(stack.databaseUrl, (operator) => operator.rebuild('default'));
    expect(await grantsOf(agent)).toEqual(grants);
  });

  test('voids what a revoked grant approved, and lets only an approver for the agent revoke it', async () => {
    const { agent, id, test } = await trusted();
    const unclaimed = await test();
    const outsider = await admin.newPerson({ agents: ['default'] });
    expect((await outsider.listLastingGrants()).items).toEqual([]);
    expect(await codeOf(outsider.revokeLastingGrant(id))).toBe('not_found');

    await (await admin.newPerson()).revokeLastingGrant(id);

    expect(await codeOf(agent.claimGate(unclaimed.id, claimOf(TEST)))).toBe('not_approved');
    expect((await test()).status).toBe('pending');
  });

  test("takes one from the agent's owner, and tells anyone else why not", async () => {
    const [agent, owner, other] = [
      await admin.newAgent(undefined, { preset: 'coding' }),
      await admin.newPerson(),
      await admin.newPerson(),
    ];
    await admin.changeAgent(agent.name, { owner: owner.name });
    const { id } = await agent.openGate(request({ ask: TEST }));

    expect((await other.getGate(id)).barred).toMatchObject({
      approve: null,
      lasting: expect.stringContaining(owner.name),
    });
    expect(await codeOf(other.decideGate(id, ALWAYS))).toBe('forbidden');
    expect((await owner.getGate(id)).barred.lasting).toBeNull();
    for (let times = 0; times < 2; times++) await owner.decideGate(id, ALWAYS);
    expect(await grantsOf(agent)).toHaveLength(1);

    await admin.removeAgent(agent.name);
    expect(await grantsOf(agent)).toEqual([]);
  });

  test('lets one lapse that has not been used for 30 days', async () => {
    const { agent, id, test } = await trusted();
    const [{ at, lapsesAt }] = await grantsOf(agent);
    expect(Date.parse(lapsesAt) - Date.parse(at)).toBe(30 * 86_400_000);
    const age =
      'UPDATE gate.lasting_grants SET lapses_at = $2::text::timestamptz, state = replace(state, $3, $2) WHERE id = $1';
    await sql(stack, age, [id, at, lapsesAt]);
    await sql(stack, 'UPDATE gate.workspaces SET position = position');

    const asked = await test();
    expect([asked.status, await grantsOf(agent)]).toEqual(['pending', []]);
    await admin.decideGate(asked.id, ALWAYS);
    expect(await sql(stack, 'SELECT id FROM gate.lasting_grants WHERE agent = $1', [agent.name])).toEqual([
      { id: asked.id },
    ]);
  });

  test('gives none with a rejection', async () => {
    const agent = await admin.newAgent(undefined, { preset: 'coding' });
    const { id } = await agent.openGate(request({ ask: TEST }));
    expect(await codeOf(admin.decideGate(id, { ...REJECT, grant: 'project' }))).toBe('invalid_request');
  });
});
