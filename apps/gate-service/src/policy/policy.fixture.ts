import { APPROVE, bash, claimOf, codeOf, request, rules, unique } from '@holdpoint/testing/api';
import { startGateService } from '../gate-service.fixture';

let stack, admin, ana, bo;

const under = (terms) => rules({ tool: 'Bash', ruling: 'manual', ...terms });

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

const TOKEN = 'ghp_' + 'k3Jd8sLq0Zx7Vb2Nm5Tr9Wy4Hc6Fg1PaEuQo';

describe('the policy module', () => {
  beforeAll(async () => {
    stack = await startGateService();
    admin = stack.admin;
    ana = await admin.newPerson({ name: 'Ana' });
    bo = await admin.newPerson({ name: 'Bo' });
    await admin.newPerson({ name: 'Cy' });
    await admin.saveGroup('ops', { members: ['Ana', 'Bo'] });
  });
  afterAll(() => stack?.stop());

  describe('a rule', () => {
    it('is refused if nobody can meet it, or if its gate would expire before its timers', async () => {
      const auditor = await admin.newPerson({ roles: ['auditor'] });
      const limited = await admin.newPerson({ agents: ['default'] });
      const timeout = { mode: 'expire', seconds: 300 };
      for (const [terms, message] of [
        [{ approvers: [auditor.name] }, 'approvers cannot be met'],
        [{ approvers: [limited.name] }, 'approvers cannot be met'],
        [{ quorum: 50 }, 'quorum cannot be met'],
        [{ escalate: { afterSeconds: 60, to: [auditor.name] } }, 'escalate.to cannot be met'],
        [{ escalate: { afterSeconds: 3600, to: ['admin'] }, timeout }, 'afterSeconds would never come'],
        [{ remindAfterSeconds: 300, timeout }, 'remindAfterSeconds would never come'],
      ])
        await expect(admin.newAgent(under(terms))).rejects.toThrow(message);
    });

    it('keeps no secret that a comment in its text holds', async () => {
      const { name } = await admin.newAgent({ ...rules(), source: '# PASSWORD=hunter2hunter2' });
      expect((await admin.getPolicy(name)).source).toMatch(/^# PASSWORD=\[masked:[\w-]+\]$/);
    });

    it('keeps the text that it was typed as, through a restore', async () => {
      const source = '# Nobody deploys on a Friday.\ntools: all\n';
      const { name } = await admin.newAgent({ tools: 'all', source });
      expect((await admin.savePolicy(name, { tools: ['Bash'] })).source).toBeUndefined();
      expect((await admin.restorePolicy(name, { version: 2 })).source).toBe(source);
    });
  });

  describe('a grant', () => {
    it('covers one command in one task, is listed, and ends when it is revoked', async () => {
      const { agent, id, open } = await newTask();
      const given = await ana.decideGate((await open(bash('npm test'))).id, { ...APPROVE, grant: true });

      const covered = await open(bash('cd app && npm test'));
      expect(covered).toMatchObject({ status: 'approved', decision: { by: { type: 'grant', name: 'Ana' } } });
      expect((await open(bash('npm test; rm x'))).status).toBe('pending');
      expect((await agent.openGate(request({ ask: bash('npm test') }))).status).toBe('pending');
      expect((await admin.listTasks({ agent: agent.name, hasGrants: true })).items).toMatchObject([
        { id, grants: [{ id: given.id, scope: { command: 'npm test' }, by: { name: 'Ana' } }] },
      ]);

      expect((await bo.revokeGrant(id, given.id)).grants).toEqual([]);

      expect((await open(bash('npm test'))).status).toBe('pending');
      expect(await codeOf(agent.claimGate(covered.id, claimOf(covered.ask)))).toBe('not_approved');
    });

    it('for one subcommand covers no other, and nothing that is chained to it', async () => {
      const { open } = await newTask();
      await ana.decideGate((await open(bash('git commit -m a'))).id, { ...APPROVE, grant: true });

      expect((await open(bash('git commit -m b'))).status).toBe('approved');
      for (const command of ['git commit -m b && rm -r src', 'git push'])
        expect((await open(bash(command))).status).toBe('pending');
    });

    it("for edits comes with a plan's mode, and goes with the next plan's", async () => {
      const { agent, id, open } = await newTask();
      const edit = {
        kind: 'tool',
        name: 'Edit',
        args: { file_path: '/srv/app/a.ts' },
        context: { cwd: '/srv/app' },
      };
      const approvePlan = async (mode) =>
        ana.decideGate((await open({ kind: 'plan', text: 'Edit a.ts' })).id, { ...APPROVE, mode });

      await approvePlan('accept_edits');
      expect((await agent.getTask(id)).mode).toBe('accept_edits');
      expect((await open(edit)).status).toBe('approved');
      expect((await open()).status).toBe('pending');

      expect((await approvePlan()).decision.mode).toBe('ask_edits');
      expect((await open(edit)).status).toBe('pending');
    });
  });

  describe('a new policy version', () => {
    it('ends grants, and withdraws only the gates whose ruling it changes', async () => {
      const { agent, id, open } = await newTask();
      await ana.decideGate((await open(bash('npm test'))).id, { ...APPROVE, grant: true });
      const [kept, changed] = [
        await open(bash('git commit -m one')),
        await open({ kind: 'tool', name: 'Pay', args: {} }),
      ];

      await admin.savePolicy(agent.name, rules({ tool: 'Pay', ruling: 'deny' }));

      expect((await agent.getTask(id)).grants).toEqual([]);
      expect((await agent.getGate(kept.id)).status).toBe('pending');
      expect((await agent.getGate(changed.id)).withdrawal.reason).toBe('policy_changed');
    });

    it('passes a pinned task by, and can be undone by a restore', async () => {
      const { agent, id, open } = await newTask(ALLOW_ALL);
      const rulingOf = async (opening) => {
        const { outcome, policyVersion } = (await opening).ruling;
        return [outcome, policyVersion];
      };
      await admin.pinTask(id, { version: 2 });
      await admin.savePolicy(agent.name, { interactive: { default: 'deny' } });

      expect(await rulingOf(open())).toEqual(['allow', 2]);
      expect(await rulingOf(agent.openGate(request()))).toEqual(['deny', 3]);
      await admin.unpinTask(id);
      expect(await rulingOf(open())).toEqual(['deny', 3]);
      expect(await admin.restorePolicy(agent.name, { version: 1 })).toMatchObject({
        version: 4,
        restoredFrom: 1,
      });
      expect(await rulingOf(open())).toEqual(['manual', 4]);
    });

    it('that sees only what was masked is applied at the claim, to the raw call', async () => {
      const { agent, open } = await newTask();
      const ask = bash(`make TOKEN=${TOKEN}`);
      const { id } = await ana.decideGate((await open(ask)).id, APPROVE);

      const when = `args.command.contains("${TOKEN.slice(10, 30)}")`;
      await admin.savePolicy(agent.name, rules({ tool: 'Bash', when, ruling: 'deny' }));

      expect((await agent.getGate(id)).status).toBe('approved');
      await expect(agent.claimGate(id, claimOf(ask))).rejects.toMatchObject({
        code: 'not_approved',
        gate: { withdrawal: { reason: 'policy_changed' } },
      });
    });
  });

  describe("an agent's new labels", () => {
    it('are applied at the claim, to an approval that policy gave under the old ones', async () => {
      const policy = rules({ tool: 'Bash', when: 'labels.env == "staging"', ruling: 'allow' });
      const agent = await admin.newAgent(policy, { labels: { env: 'staging' } });
      const { id, status } = await agent.openGate(request());
      expect(status).toBe('approved');

      await admin.changeAgent(agent.name, { labels: { env: 'production' } });

      expect(await codeOf(agent.claimGate(id, claimOf()))).toBe('not_approved');
    });

    it('withdraw an approval that rested on a label which has gone, and no other', async () => {
      const policy = rules(
        { tool: 'Read', ruling: 'allow' },
        { when: 'labels.env == "staging"', ruling: 'allow' },
      );
      const agent = await admin.newAgent(policy, { labels: { env: 'staging' } });
      const read = { kind: 'tool', name: 'Read', args: {} };
      const [resting, other] = [
        await agent.openGate(request()),
        await agent.openGate(request({ ask: read })),
      ];

      await admin.changeAgent(agent.name, { labels: {} });

      expect(await codeOf(agent.claimGate(resting.id, claimOf()))).toBe('not_approved');
      expect(await codeOf(agent.claimGate(other.id, claimOf(read)))).toBe('ok');
    });
  });

  test('a plan approved with "ask before edits" makes the coding preset ask, until the task ends', async () => {
    const agent = await admin.newAgent(undefined, { preset: 'coding' });
    const task = { key: 'planned' };
    const edit = {
      kind: 'tool',
      name: 'Write',
      args: { file_path: '/srv/app/a.ts' },
      context: { cwd: '/srv/app' },
    };
    const statusOfEdit = async () => (await agent.openGate(request({ task, ask: edit }))).status;
    expect(await statusOfEdit()).toBe('approved');
    const plan = await agent.openGate(request({ task, ask: { kind: 'plan', text: 'Edit it' } }));
    await admin.decideGate(plan.id, { ...APPROVE, mode: 'ask_edits' });
    expect(await statusOfEdit()).toBe('pending');
    await agent.endTask(plan.task.id);
    expect(await statusOfEdit()).toBe('approved');
  });

  test('a condition sees a label and a title unmasked, and never takes their masks for them', async () => {
    await admin.saveMasking({ patterns: [{ name: 'customer', pattern: 'acme-[0-9]+' }] });
    const agent = await admin.newAgent(
      rules(
        { when: "labels.customer == 'acme-1' || task.title == 'acme-1'", ruling: 'deny' },
        { when: "labels.customer == 'acme-2'", ruling: 'allow' },
      ),
    );
    const open = (customer, task = { key: unique('task') }) =>
      agent.openGate(request({ labels: { customer }, task }));
    expect(await open('acme-1')).toMatchObject({
      status: 'rejected',
      labels: { customer: '[masked:customer]' },
    });
    expect(await codeOf(agent.claimGate((await open('acme-2')).id, claimOf()))).toBe('ok');
    expect((await open('acme-2', { key: 'titled', title: 'acme-1' })).status).toBe('rejected');
    expect((await open('acme-2', { key: 'titled' })).ruling.cause).toBe('condition_failed');
  });

  test('a call that leaves a field out gets no easier an approval', async () => {
    const pay = (args) => request({ ask: { kind: 'tool', name: 'pay', args } });
    const large = { when: 'args.amount > 1000', ruling: 'manual', approvers: ['ops', 'Cy'] };
    const under = async (terms) =>
      (
        await admin.newAgent(rules({ when: "args.currency == 'BTC'", ruling: 'manual', ...terms }, large))
      ).openGate(pay({ amount: 5000 }));
    expect((await under({ quorum: 2 })).approval).toMatchObject({ approvers: ['ops', 'Cy'], quorum: 2 });
    expect((await under({ approvers: ['Cy', 'admin'] })).approval.approvers).toEqual(['Cy']);
    const stuck = await under({ approvers: ['admin'] });
    await expect(admin.decideGate(stuck.id, APPROVE)).rejects.toThrow('Nobody may decide');
  });

  test('accepting edits does not cover a patch whose paths cannot be read', async () => {
    const [agent, task] = [await admin.newAgent(), { key: unique('task') }];
    const plan = await agent.openGate(request({ task, ask: { kind: 'plan', text: 'Edit it' } }));
    await admin.decideGate(plan.id, { ...APPROVE, mode: 'accept_edits' });
    const args = { operation: { type: 'create_file', path: '.git/hooks/pre-commit' } };
    expect(
      (await agent.openGate(request({ task, ask: { kind: 'tool', name: 'apply_patch', args } }))).status,
    ).toBe('pending');
  });

  test('a call with more paths than are looked at goes to a person', async () => {
    const agent = await admin.newAgent(
      rules({ when: "file.paths.all(path, path.isUnder('/srv'))", ruling: 'allow' }),
    );
    const write = (count) =>
      agent.openGate(
        request({
          ask: {
            kind: 'tool',
            name: 'Write',
            args: { paths: Array(count).fill('a') },
            context: { cwd: '/srv/app' },
          },
        }),
      );
    expect((await write(250)).status).toBe('approved');
    expect((await write(251)).ruling.cause).toBe('condition_failed');
  });
});
