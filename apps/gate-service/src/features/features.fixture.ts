import { APPROVE, REJECT, request, rules } from '@holdpoint/testing/api';
import { sql, tablesOf } from '@holdpoint/testing/tables';
import { startGateService } from '../gate-service.fixture';
import { Operator } from '../operator';
import { PROJECTIONS } from '.';

describe('a commit and a rebuild leave the same rows', () => {
  const TABLES = PROJECTIONS.flatMap(({ tables }) => tables);
  let stack, committed, rebuilt;

  beforeAll(async () => {
    stack = await startGateService();
    const { admin } = stack;
    const [ana, leaver] = [await admin.newPerson(), await admin.newPerson()];
    await admin.saveGroup('ops', { members: [ana.name, leaver.name] });
    const agent = await admin.newAgent(rules({ tool: 'Bash', ruling: 'manual', approvers: ['ops'] }));
    await admin.changeAgent(agent.name, { labels: { env: 'staging' } });

    const open = () => agent.openGate(request({ task: { key: 'one' }, onBusy: 'join' }));
    const [erased, approved] = [await open(), await open(), await open()];
    await ana.decideGate(erased.id, REJECT);
    await ana.decideGate(approved.id, APPROVE);
    await agent.sendMessage(erased.task.id, { text: 'Which one?' });
    await admin.eraseGate(erased.id, { reason: 'Private' });
    await open();
    await admin.removePerson(leaver.name);
    await admin.applyConfig({ rules: [{ tool: 'DropTable', ruling: 'deny' }] });
    await admin.restorePolicy(agent.name, { version: 1 });
    const ask = { kind: 'tool', name: 'Bash', args: { command: 'npm test' }, context: { cwd: '/srv/shop' } };
    await admin.decideGate((await agent.openGate(request({ ask }))).id, { ...APPROVE, grant: 'project' });
    await agent.openGate(request({ ask }));

    const limit = { max: 9, withinSeconds: 60, per: 'tool' };
    const limited = await admin.newAgent(rules({ tool: 'Bash', ruling: 'allow', limit }));
    await Promise.all([limited.openGate(request()), limited.openGate(request())]);
    await admin.setAbsence(ana.name, { until: new Date(Date.now() + 60_000), cover: 'admin' });

    committed = await tablesOf(stack);
    for (const table of TABLES) await sql(stack, `DELETE FROM gate.${table}`);
    await Operator.with(stack.databaseUrl, (operator) => operator.rebuild('default'));
    rebuilt = await tablesOf(stack);
  });
  afterAll(() => stack?.stop());

  test.each(TABLES)('in %s', (table) => {
    expect(committed[`gate.${table}`]).not.toEqual([]);
    expect(rebuilt[`gate.${table}`]).toEqual(committed[`gate.${table}`]);
  });
});
