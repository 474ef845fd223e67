import { APPROVE, claimOf, codeOf, request, rules, unique, User } from '@holdpoint/testing/api';
import { signInAs, startProvider } from '@holdpoint/testing/oidc';
import { logOf } from '@holdpoint/testing/tables';
import { startGateService } from '../gate-service.fixture';

const ME = { name: 'admin', roles: ['admin'] };
const ALLOW_ALL = { interactive: { default: 'allow', rules: [] } };
const ASK = { tool: 'Bash', ruling: 'manual' };

describe('the config module', () => {
  let stack, admin;
  beforeAll(async () => ({ admin } = stack = await startGateService()));
  afterEach(() =>
    admin.applyConfig({ people: [ME], groups: [], agents: [], rules: [], masking: [], prune: true }),
  );
  afterAll(() => stack?.stop());

  const named = (items) => items.map(({ kind, name }) => `${kind} ${name}`);
  async function logsNothing(work) {
    const before = await logOf(stack);
    const result = await work();
    expect(await logOf(stack)).toEqual(before);
    return result;
  }
  const refusalOf = (config, by = admin) =>
    logsNothing(() => by.applyConfig(config).catch(({ problem }) => problem.detail));

  function team() {
    const [person, group, agent] = ['person', 'group', 'agent'].map(unique);
    const config = {
      people: [ME, { name: person, email: `${person}@example.com`, agents: [agent] }],
      groups: [{ name: group, members: [person] }],
      agents: [
        {
          name: agent,
          owner: person,
          labels: { id: 'CUST-1234' },
          policy: rules({ ...ASK, approvers: [group] }),
        },
      ],
      rules: [{ boundary: 'public_share', ruling: 'deny' }],
      masking: [{ name: 'customer', pattern: 'CUST-[0-9]+' }],
    };
    return { person, group, agent, config };
  }

  test('a dry run says what the real one does, which issues no token, and a second run logs nothing', async () => {
    const { person, group, agent, config } = team();
    const planned = await logsNothing(() => admin.applyConfig({ ...config, dryRun: true }));
    const tokens = await admin.listTokens();
    expect(await admin.applyConfig(config)).toEqual({ ...planned, applied: true });
    expect(named(planned.changes)).toEqual([
      `person ${person}`,
      `group ${group}`,
      'rules default',
      `agent ${agent}`,
      'pattern customer',
    ]);
    expect((await admin.listTokens()).items).toHaveLength(tokens.items.length);
    expect((await admin.listAgents()).items.at(-1)).toMatchObject({
      owner: person,
      policyVersion: 1,
      labels: { id: '[masked:customer]' },
    });
    expect((await logsNothing(() => admin.applyConfig(config))).changes).toEqual([]);
  });

  test('a fault in the last entry undoes the others, and spoils no command that shares its commit', async () => {
    const { config } = team();
    config.agents.push({ name: unique('agent'), policy: rules({ ...ASK, approvers: ['nobody'] }) });
    expect(await refusalOf(config)).toContain(
      'agents[1].policy.interactive.rules[0].approvers[0] is "nobody"',
    );

    const agent = await admin.newAgent(ALLOW_ALL);
    const results = await Promise.all([
      codeOf(admin.applyConfig(config)),
      codeOf(admin.applyConfig({ ...team().config, rules: [ASK], dryRun: true })),
      ...Array.from({ length: 8 }, async () => (await agent.openGate(request())).status),
    ]);
    expect(results).toEqual(['invalid_request', 'ok', ...Array(8).fill('approved')]);
  });

  test('only pruning removes, only in the sections that are given, and never what an entry still names', async () => {
    const { person, group, config } = team();
    await admin.applyConfig(config);
    const kept = await logsNothing(() => admin.applyConfig({ people: [ME], masking: [] }));
    expect(named(kept.unlisted)).toEqual([`person ${person}`, 'pattern customer']);
    expect(await refusalOf({ ...config, people: [ME], prune: true })).toContain(`members[0] is "${person}"`);

    const pruned = await admin.applyConfig({ people: [ME], prune: true });
    expect(named(pruned.changes)).toEqual([`person ${person}`]);
    expect(pruned.warnings).toEqual([expect.stringContaining('has left'), expect.stringContaining(group)]);
    expect(await refusalOf(config)).toMatch(/^people\[1\] is refused. .* the log keeps that name/);
  });

  test('whoever applies it stays an admin, even if it adds another', async () => {
    const other = { name: unique('admin'), roles: ['admin'] };
    expect(await refusalOf({ people: [other], prune: true })).toContain(
      'leaves out admin, who is applying it',
    );
    expect(await refusalOf({ people: [other, { name: 'admin' }] })).toContain('people[1].roles lacks admin');
    const approver = await admin.newPerson();
    expect(await refusalOf({ rules: [] }, approver)).toContain('needs the role admin');
  });

  test('an entry meets those before it in the same file', async () => {
    const people = ['person', 'person'].map((each) => ({ name: unique(each), email: 'one@example.com' }));
    expect(await refusalOf({ people })).toContain(`is the address of ${people[0].name}`);
  });

  test('a change of owner or labels keeps the policy and its version', async () => {
    const { name } = await admin.newAgent(ALLOW_ALL);
    await admin.applyConfig({ agents: [{ name, labels: { env: 'dev' } }] });
    expect(await admin.getPolicy(name)).toMatchObject({ ...ALLOW_ALL, version: 2 });
  });

  test('refuses all of a file with webhooks while notifier-webhook is away', async () => {
    const config = { ...team().config, webhooks: [] };
    expect(await logsNothing(() => codeOf(admin.applyConfig(config)))).toBe('unavailable');
  });

  describe("a workspace's rule", () => {
    test('withdraws the approvals that it would not have given, also of a pinned task, and no others', async () => {
      const agent = await admin.newAgent(ALLOW_ALL);
      const read = { kind: 'tool', name: 'Read', args: {} };
      const [gate, other] = [await agent.openGate(request()), await agent.openGate(request({ ask: read }))];
      await admin.pinTask(gate.task.id, { version: 2 });
      await admin.applyConfig({ rules: [ASK] });
      expect(await agent.getGate(gate.id)).toMatchObject({ withdrawal: { reason: 'policy_changed' } });
      expect(await codeOf(agent.claimGate(other.id, claimOf(read)))).toBe('ok');

      const again = await agent.openGate(request({ task: { key: gate.task.key } }));
      expect(again).toMatchObject({ status: 'pending', grantOffer: null, ruling: { cause: 'workspace' } });
      await admin.savePolicy(agent.name, { ...ALLOW_ALL, claimWithinSeconds: 60 });
      await admin.decideGate(again.id, APPROVE);
      expect(await codeOf(agent.claimGate(again.id, claimOf()))).toBe('ok');
    });

    test('is held against the raw call at its claim, where the masked one escaped it', async () => {
      const token = 'ghp_' + 'k3Jd8sLq0Zx7Vb2Nm5Tr9Wy4Hc6Fg1PaEuQo';
      const ask = { kind: 'tool', name: 'post', args: { text: token } };
      const agent = await admin.newAgent(ALLOW_ALL);
      const { id } = await agent.openGate(request({ ask }));
      await admin.applyConfig({ rules: [{ when: "args.text.endsWith('EuQo')", ruling: 'deny' }] });
      expect((await agent.getGate(id)).status).toBe('approved');
      expect(await codeOf(agent.claimGate(id, claimOf(ask)))).toBe('not_approved');
    });

    test('binds an agent that comes later, shows in a test, keeps its versions, and is told of a leaver', async () => {
      const { name } = await admin.newPerson();
      await admin.applyConfig({ rules: [{ ...ASK, approvers: [name] }] });
      const first = await admin.getWorkspaceRules();
      const agent = unique('agent');
      await admin.applyConfig({ agents: [{ name: agent, policy: ALLOW_ALL }] });
      const { token } = await admin.issueToken({ holder: { type: 'agent', name: agent } });
      const gate = await new User(admin.url, token, agent).openGate(request());
      expect(await codeOf(admin.decideGate(gate.id, APPROVE))).toBe('forbidden');
      expect((await admin.testPolicy(agent, { ask: gate.ask })).trace).toMatchObject([{ workspace: true }]);
      expect((await admin.getConsequences({ person: name })).workspaceRules).toEqual([
        { rule: 1, stuck: expect.stringContaining(name) },
      ]);
      await admin.applyConfig({ rules: [] });
      expect(await admin.getWorkspaceRules({ version: first.version })).toEqual(first);
      expect(await codeOf(admin.getWorkspaceRules({ version: first.version + 2 }))).toBe('not_found');
    });
  });
});

describe('the config module, beside company sign-in', () => {
  let provider, stack;
  beforeAll(async () => {
    provider = await startProvider();
    stack = await startGateService([], provider.env);
  });
  afterAll(async () => {
    await stack?.stop();
    provider?.stop();
  });

  test('neither changes nor prunes what the provider decides, and keeps an admin who does not depend on it', async () => {
    const { admin } = stack;
    const config = {
      people: [ME, { name: 'Ana', email: 'ana@example.com', roles: ['admin'] }],
      groups: [
        { name: 'on-call', members: ['Ana', 'admin'] },
        { name: 'finance', members: ['Ana'] },
      ],
      prune: true,
    };
    await admin.applyConfig(config);
    await provider.account('ana');
    await provider.account('ben', { groups: ['platform', 'sre'] });
    await signInAs(stack.url, 'ana');
    const ben = await signInAs(stack.url, 'ben');

    expect(await admin.applyConfig(config)).toMatchObject({
      changes: [],
      warnings: [
        'Not in the file, and never pruned, since they use company sign-in: 1 person.',
        'Ana has the roles that company sign-in gives: approver.',
        'Ana is not in on-call, because company sign-in fills that group.',
      ],
    });
    await admin.applyConfig({ people: [ME], groups: [{ name: 'on-call' }], prune: true });
    await admin.applyConfig({ groups: [], prune: true });
    expect((await admin.listGroups()).items).toEqual([{ name: 'on-call', members: ['ben@example.com'] }]);
    expect((await admin.listPeople()).items).toHaveLength(3);
    await expect(ben.applyConfig({ people: [], prune: true })).rejects.toThrow(
      'the only admin who could get in',
    );
  });
});
