import { eventually } from '@holdpoint/testing';
import { APPROVE, claimOf, codeOf, request, rules } from '@holdpoint/testing/api';
import { sql, tablesOf } from '@holdpoint/testing/tables';
import { restoreInPlace, startGateService } from '../gate-service.fixture';
import { limitsNotUnder, Operator } from '../operator';

const refund = (amount, customer = 'c1') => ({ kind: 'tool', name: 'refund', args: { amount, customer } });
const limited = (limit?, more?) => ({
  tool: 'refund',
  ruling: 'allow',
  limit: { max: 100, withinSeconds: 3600, sum: 'args.amount', ...limit },
  ...more,
});

describe('the limits module', () => {
  let stack, admin;
  beforeAll(async () => ({ admin } = stack = await startGateService()));
  afterAll(() => stack?.stop());

  async function agentUnder(...all) {
    const agent = await admin.newAgent(rules(...all));
    const open = (...args) => agent.openGate(request({ ask: refund(...args) }));
    return { agent, open, statusOf: async (...args) => (await open(...args)).status };
  }

  test('allows exactly what fits of calls that race, and counts neither a repeat nor what a person approved', async () => {
    const { agent, open, statusOf } = await agentUnder(limited({ max: 1 }));
    const once = request({ ask: refund(0.1) });
    await Promise.all([agent.openGate(once), agent.openGate(once)]);
    const gates = await Promise.all(Array.from({ length: 12 }, () => open(0.2)));
    const held = gates.filter(({ status }) => status === 'pending');
    expect(held).toHaveLength(8);
    expect(held[0].ruling.reason).toContain('0.9 of 1 used in the last hour');

    await admin.decideGate(held[0].id, APPROVE);
    expect([await statusOf(0.1), await statusOf(0.1)]).toEqual(['approved', 'pending']);
  });

  test('has room again as calls leave the window', async () => {
    const { agent, statusOf } = await agentUnder(limited());
    await statusOf(100);
    await admin.savePolicy(agent.name, rules(limited({ withinSeconds: 1 })));
    await eventually(async () => expect(await statusOf(100)).toBe('approved'));
  });

  test('keeps a total and open gates through an edit of the rule, and apart from that of another rule', async () => {
    const { agent, open, statusOf } = await agentUnder(limited({}, { when: 'args.amount <= 70' }));
    const [allowed, held] = [await open(70), await open(70)];
    const other = limited({}, { when: "args.customer == 'vip'" });
    await admin.savePolicy(agent.name, rules(limited({ max: 110 }, { when: 'args.amount <= 80' })));
    expect((await admin.getGate(held.id)).status).toBe('pending');
    expect(await codeOf(agent.claimGate(allowed.id, claimOf(refund(70))))).toBe('ok');
    expect([await statusOf(41), await statusOf(40)]).toEqual(['pending', 'approved']);

    const both = await agentUnder(other, limited());
    expect([await both.statusOf(100, 'vip'), await both.statusOf(100)]).toEqual(['approved', 'approved']);
  });

  test('withdraws an unclaimed approval that a new limit has not counted', async () => {
    const { agent, open } = await agentUnder({ tool: 'refund', ruling: 'allow' });
    const { id } = await open(1);
    await admin.savePolicy(agent.name, rules(limited()));
    expect((await admin.getGate(id)).withdrawal.reason).toBe('policy_changed');
  });

  test('shares one total between interactive and unattended tasks', async () => {
    const { agent, statusOf } = await agentUnder(limited());
    await admin.savePolicy(agent.name, { unattended: rules(limited()).interactive });
    await statusOf(100);
    const gate = await agent.openGate(request({ ask: refund(1), task: { key: 'night', unattended: true } }));
    expect(gate.status).toBe('rejected');
  });

  test('keeps a total, and no value of per, through an erasure and a rebuild', async () => {
    const { agent, open, statusOf } = await agentUnder(limited({ per: 'args.customer' }));
    const { id } = await open(100, 'zelda');
    await agent.claimGate(id, claimOf(refund(100, 'zelda')));
    await admin.eraseGate(id, { reason: 'Personal data' });
    await Operator.with(stack.databaseUrl, (operator) => operator.rebuild('default'));
    expect(JSON.stringify(await tablesOf(stack))).not.toContain('zelda');
    expect([await statusOf(1, 'zelda'), await statusOf(1, 'link')]).toEqual(['pending', 'approved']);
  });

  test('tests a policy against the totals and the clock, and adds nothing', async () => {
    const night = { when: "now.getHours('Europe/Berlin') < 6 && now.getFullYear() == 2020", ruling: 'deny' };
    const { agent, statusOf } = await agentUnder(night, limited());
    await statusOf(60);
    const test = async (amount, more?) =>
      (await admin.testPolicy(agent.name, { ask: refund(amount), ...more })).ruling;
    expect(await test(41)).toMatchObject({ outcome: 'manual', limits: [{ used: 60 }] });
    expect((await test(41, { draft: rules(limited({ max: 101 })) })).outcome).toBe('allow');
    expect((await test(1, { now: '2020-06-01T05:59:00+02:00' })).outcome).toBe('deny');
    expect([(await test(40)).outcome, await statusOf(40)]).toEqual(['allow', 'approved']);
  });

  test('allows nothing while it lacks a key that a total is under, and a rotation waits for that', async () => {
    const { agent, open } = await agentUnder(limited({ per: 'args.customer' }));
    await open(1);
    const database = { query: (text, values) => sql(stack, text, values) };
    expect(await limitsNotUnder(database, 'k'.repeat(32))).toBeNull();
    await sql(stack, `UPDATE gate.limit_series SET key_id = 'dropped' WHERE agent = $1`, [agent.name]);
    expect(await limitsNotUnder(database, 'k'.repeat(32))).toEqual(expect.any(Date));
    expect((await open(1)).ruling).toMatchObject({
      cause: 'limit',
      reason: expect.stringContaining('key dropped'),
    });
  });

  test('allows nothing after a restore, until the policy is saved again', async () => {
    const { agent, open, statusOf } = await agentUnder(limited());
    await open(60);
    await restoreInPlace(stack);
    expect((await open(1)).ruling).toMatchObject({
      cause: 'limit',
      reason: expect.stringContaining('restored'),
    });
    await admin.savePolicy(agent.name, {});
    expect([await statusOf(41), await statusOf(40)]).toEqual(['pending', 'approved']);
  });
});
