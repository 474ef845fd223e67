import { startStack } from '@holdpoint/testing';
import { Admin, APPROVE, bash, claimOf, codeOf, request, rules, unique } from './api.fixture';

jest.setTimeout(120_000);

const TOKEN = 'ghp_' + 'k3Jd8sLq0Zx7Vb2Nm5Tr9Wy4Hc6Fg1PaEuQo';
const ALLOW_ALL = { interactive: { default: 'allow', rules: [] } };
let stack, admin, ana, bo;

beforeAll(async () => {
  stack = await startStack();
  admin = new Admin(stack);
  [ana, bo] = await Promise.all(['Ana', 'Bo', 'Cy'].map((name) => admin.newPerson({ name })));
  await admin.saveGroup('ops', { members: ['Ana', 'Bo'] });
});
afterAll(() => stack?.stop());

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
    const [kept, changed] = [await open(), await open({ kind: 'tool', name: 'Pay', args: {} })];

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
    const [resting, other] = [await agent.openGate(request()), await agent.openGate(request({ ask: read }))];

    await admin.changeAgent(agent.name, { labels: {} });

    expect(await codeOf(agent.claimGate(resting.id, claimOf()))).toBe('not_approved');
    expect(await codeOf(agent.claimGate(other.id, claimOf(read)))).toBe('ok');
  });
});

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

describe('with no review model', () => {
  it('review goes to a person at once, and the gate says why', async () => {
    const { open } = await newTask(rules({ tool: 'Bash', ruling: 'review' }));
    expect(await open()).toMatchObject({
      awaiting: 'person',
      review: { verdict: 'none', reason: 'No review model is configured.' },
    });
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

test('an option is never masked for the name of its question, and a typed answer is', async () => {
  const agent = await admin.newAgent();
  const ask = {
    kind: 'question',
    questions: [{ id: 'api_key', text: 'Which?', options: [{ label: 'existing-v2' }] }],
  };
  const answer = async (text) =>
    (
      await admin.decideGate((await agent.openGate(request({ ask }))).id, {
        ...APPROVE,
        answers: { api_key: [text] },
      })
    ).decision;
  expect(await answer('existing-v2')).toMatchObject({ answers: { api_key: ['existing-v2'] }, masked: false });
  expect(await answer('zq81-k2m9x')).toMatchObject({
    answers: { api_key: ['[masked:api-key]'] },
    masked: true,
  });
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
