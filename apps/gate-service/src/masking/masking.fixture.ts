import { APPROVE, bash, claimOf, codeOf, request, unique } from '@holdpoint/testing/api';
import { startGateService } from '../gate-service.fixture';

let stack, admin, ana;

/** Opens calls in one task of a new agent. Each joins whatever is waiting. */
async function newTask(policy) {
  const agent = await admin.newAgent(policy);
  const task = { key: unique('task') };
  const { id } = await agent.startTask(task);
  return {
    agent,
    id,
    open: (ask = bash('make clean')) => agent.openGate(request({ task, ask, onBusy: 'join' })),
  };
}

const ALLOW_ALL = { interactive: { default: 'allow', rules: [] } };

describe('the masking module', () => {
  beforeAll(async () => {
    stack = await startGateService();
    admin = stack.admin;
    ana = await admin.newPerson({ name: 'Ana' });
  });
  afterAll(() => stack?.stop());

  describe('inspection', () => {
    it('holds danger over an allow, but for the family that an admin switched off for that agent', async () => {
      const push = bash('git push --force origin main');
      const [wary, trusted] = [
        await newTask(ALLOW_ALL),
        await newTask({ ...ALLOW_ALL, ignoreDanger: ['git_history'] }),
      ];
      const HELD = { status: 'pending', deadline: null, ruling: { cause: 'danger' } };

      expect(await wary.open(push)).toMatchObject(HELD);
      expect(await trusted.open(push)).toMatchObject({ status: 'approved' });
      expect(await trusted.open(bash('terraform destroy'))).toMatchObject(HELD);
    });

    it("masks by the workspace's own patterns from the moment that they are saved", async () => {
      const { agent, open } = await newTask();
      const ask = bash('notify ACME-123456');
      expect((await open(ask)).ask).toEqual(ask);
      expect(await codeOf(admin.saveMasking({ patterns: [{ name: 'bad', pattern: '(' }] }))).toBe(
        'invalid_request',
      );

      await admin.saveMasking({ patterns: [{ name: 'acme', pattern: 'ACME-[0-9]{6}' }] });

      const gate = await ana.decideGate((await open(ask)).id, { ...APPROVE, note: 'ACME-654321 is next' });
      expect(gate.ask.args.command).toMatch(/^notify .*acme/);
      expect(gate.decision.masked).toBe(true);
      expect(JSON.stringify(gate)).not.toMatch(/ACME-\d/);
      expect(await codeOf(agent.claimGate(gate.id, claimOf(ask)))).toBe('ok');
    });
  });

  it('takes one of two saves that replace the same patterns, and a repeat of that one', async () => {
    const { patterns: replaces } = await admin.getMasking();
    const lists = ['one', 'two'].map((name) => [...replaces, { name, pattern: `${name}-[0-9]{6}` }]);
    const save = (patterns) => codeOf(admin.saveMasking({ patterns, replaces }));

    const codes = await Promise.all(lists.map(save));

    expect(codes.toSorted()).toEqual(['conflict', 'ok']);
    const patterns = lists[codes.indexOf('ok')];
    expect(await admin.getMasking()).toEqual({ patterns });
    expect(await save(patterns)).toBe('ok');
    expect(await admin.saveMasking({ patterns: [] })).toEqual({ patterns: [] });
  });
});
