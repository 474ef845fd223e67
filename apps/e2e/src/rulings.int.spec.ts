import { eventually, startStack } from '@holdpoint/testing';
import { Admin, APPROVE, bash, claimOf, codeOf, REJECT, request, rules, unique } from './api.fixture';
import { historyOf } from './servers.fixture';

jest.setTimeout(120_000);

const TOKEN = 'ghp_' + 'k3Jd8sLq0Zx7Vb2Nm5Tr9Wy4Hc6Fg1PaEuQo';
const ALLOW_ALL = { interactive: { default: 'allow', rules: [] } };
let stack, admin, ana, bo, cy;

beforeAll(async () => {
  stack = await startStack();
  admin = new Admin(stack);
  [ana, bo, cy] = await Promise.all(['Ana', 'Bo', 'Cy'].map((name) => admin.newPerson({ name })));
  await admin.saveGroup('ops', { members: ['Ana', 'Bo'] });
  await admin.saveGroup('leads', { members: ['Cy'] });
});
afterAll(() => stack?.stop());

async function gateUnder(terms, fields) {
  const agent = await admin.newAgent(rules({ tool: 'Bash', ruling: 'manual', ...terms }));
  return agent.openGate(request(fields));
}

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

describe('who may decide', () => {
  it("is a group's members as they are now, and not an admin", async () => {
    await admin.saveGroup('night', { members: ['Ana'] });
    const { id } = await gateUnder({ approvers: ['night'] });
    expect(await codeOf(admin.decideGate(id, APPROVE))).toBe('forbidden');
    expect(await codeOf(bo.decideGate(id, APPROVE))).toBe('forbidden');

    await admin.saveGroup('night', { members: ['Bo'] });

    expect(await codeOf(ana.decideGate(id, APPROVE))).toBe('forbidden');
    expect(await bo.decideGate(id, APPROVE)).toMatchObject({ status: 'approved' });
    expect((await historyOf(stack, id)).filter((type) => type === 'decision.refused')).toHaveLength(3);
    expect(await codeOf(admin.removeGroup('night'))).toBe('in_use');
  });

  it('counts a person once towards a quorum, whichever token they use and whoever they speak for', async () => {
    const { id } = await gateUnder({ approvers: ['ops'], quorum: 2 });
    const { token } = await admin.issueToken({ holder: { type: 'person', name: 'Ana' } });
    const uma = { id: 'u-1', name: 'Uma' };

    await ana.decideGate(id, APPROVE);
    await new Admin({ url: stack.url, adminToken: token }).decideGate(id, APPROVE);
    const short = await ana.decideGate(id, { ...APPROVE, onBehalfOf: uma });
    expect(short).toMatchObject({ status: 'pending', approval: { votes: [{ by: { name: 'Ana' } }] } });

    const { status, decision } = await bo.decideGate(id, { ...APPROVE, onBehalfOf: uma });
    expect({ status, ...decision }).toMatchObject({
      status: 'approved',
      by: { name: 'Bo' },
      onBehalfOf: uma,
    });
    expect((await admin.listGates({ decidedBy: 'Uma' })).items).toMatchObject([{ id }]);
  });

  it('lets one reject settle a quorum', async () => {
    const { id } = await gateUnder({ quorum: 3 });
    await ana.decideGate(id, APPROVE);
    expect(await bo.decideGate(id, REJECT)).toMatchObject({ status: 'rejected' });
  });

  it("bars the task's owner, also when an application speaks for them", async () => {
    const { id } = await gateUnder({ barOwner: true }, { task: { key: 'owned', owner: 'Ana' } });
    const forAna = { ...APPROVE, onBehalfOf: { id: 'u-2', name: 'Ana' } };

    expect(await codeOf(ana.decideGate(id, APPROVE))).toBe('forbidden');
    expect(await codeOf(bo.decideGate(id, forAna))).toBe('forbidden');
    expect(await codeOf(bo.decideGate(id, APPROVE))).toBe('ok');
  });

  it('grows by a second group after a reminder and an escalation, with nobody reading the gate', async () => {
    const escalate = (afterSeconds) => ({ approvers: ['ops'], escalate: { afterSeconds, to: ['leads'] } });
    const early = await gateUnder(escalate(3600));
    const { id } = await gateUnder({ ...escalate(2), remindAfterSeconds: 1 });

    await eventually(async () =>
      expect(await historyOf(stack, id)).toEqual(['gate.requested', 'gate.reminded', 'gate.escalated']),
    );

    expect(await codeOf(cy.decideGate(early.id, APPROVE))).toBe('forbidden');
    expect(await codeOf(cy.decideGate(id, APPROVE))).toBe('ok');
  });

  it('cannot be reassigned to fewer people than the quorum', async () => {
    const { id } = await gateUnder({ approvers: ['ops'], quorum: 2 });
    const toCy = { approvers: ['Cy', 'leads'], reason: 'Ops is away' };

    expect(await codeOf(admin.reassignGate(id, toCy))).toBe('invalid_request');
    expect(await codeOf(admin.reassignGate(id, { ...toCy, quorum: 1 }))).toBe('ok');
  });

  it('changes when an admin reassigns the gate, with a logged reason', async () => {
    const { id } = await gateUnder({ approvers: ['ops'] });
    const reassign = (approvers) => admin.reassignGate(id, { approvers, reason: 'Ops is away' });
    expect(await codeOf(reassign(['Nobody']))).toBe('invalid_request');

    await reassign(['Cy']);

    expect((await admin.listGateEvents(id)).items[0]).toMatchObject({
      type: 'holdpoint.gate.reassigned.v1',
      data: { reason: 'Ops is away', by: { name: 'admin' } },
    });
    expect(await codeOf(ana.decideGate(id, APPROVE))).toBe('forbidden');
    expect(await codeOf(cy.decideGate(id, APPROVE))).toBe('ok');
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
    expect(await gateUnder({ ruling: 'review' })).toMatchObject({
      awaiting: 'person',
      review: { verdict: 'none', reason: 'No review model is configured.' },
    });
  });
});

test('the vote of someone who has been removed no longer counts', async () => {
  const [gone, second, third] = [await admin.newPerson(), await admin.newPerson(), await admin.newPerson()];
  const agent = await admin.newAgent(rules({ tool: 'Bash', ruling: 'manual', quorum: 2 }));
  const { id } = await agent.openGate(request());
  await gone.decideGate(id, APPROVE);
  await admin.removePerson(gone.name);
  expect(await second.decideGate(id, APPROVE)).toMatchObject({ status: 'pending' });
  expect(await third.decideGate(id, APPROVE)).toMatchObject({ status: 'approved' });
});

test('a rule whose approvers cannot make up its quorum is refused', async () => {
  const policy = rules({ tool: 'Bash', ruling: 'manual', approvers: ['admin'], quorum: 2 });
  await expect(admin.newAgent(policy)).rejects.toThrow(/rules\[0\]\.quorum is 2/);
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
