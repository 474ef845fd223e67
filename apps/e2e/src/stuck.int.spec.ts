// No rule fails open, or strands a gate unseen.
import { eventually, startStack } from '@holdpoint/testing';
import { Client } from 'pg';
import { Admin, APPROVE, claimOf, codeOf, REJECT, request, rules, unique } from './api.fixture';

let stack, admin, database;

beforeAll(async () => {
  stack = await startStack();
  admin = new Admin(stack);
  database = new Client(stack.databaseUrl);
  await database.connect();
}, 120_000);
afterAll(async () => {
  await database?.end();
  await stack?.stop();
});

const under = (terms) => rules({ tool: 'Bash', ruling: 'manual', ...terms });
const idsOf = async (filter) => (await admin.listGates(filter)).items.map(({ id }) => id).sort();
const sorted = (...gates) => gates.map(({ id }) => id).sort();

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

  it('keeps the text that it was typed as, through a restore', async () => {
    const source = '# Nobody deploys on a Friday.\ntools: all\n';
    const { name } = await admin.newAgent({ tools: 'all', source });
    expect((await admin.savePolicy(name, { tools: ['Bash'] })).source).toBeUndefined();
    expect((await admin.restorePolicy(name, { version: 2 })).source).toBe(source);
  });
});

test('a gate shows its owner, and tells each reader which verdicts they may not give', async () => {
  const [owner, other] = [await admin.newPerson(), await admin.newPerson()];
  const outsider = await admin.newPerson({ roles: ['approver', 'auditor'], agents: ['default'] });
  const agent = await admin.newAgent(under({ barOwner: true }));
  const { id } = await agent.openGate(request({ task: { key: 'k', owner: owner.name } }));

  expect(await owner.getGate(id)).toMatchObject({
    owner: owner.name,
    barred: { approve: expect.stringContaining('owner may not'), reject: null },
  });
  expect((await other.listGates({ agent: agent.name })).items[0].barred).toEqual({
    approve: null,
    reject: null,
  });
  expect((await outsider.getGate(id)).barred.reject).toContain('only for the agents default');
});

describe('a removal', () => {
  it('is first listed, always succeeds, and leaves gates that say that they are stuck', async () => {
    const [leaver, stayer] = [await admin.newPerson(), await admin.newPerson()];
    const [own, shared] = [
      await admin.newAgent(under({ approvers: [leaver.name] })),
      await admin.newAgent(under({ quorum: 2 })),
    ];
    await admin.changeAgent(own.name, { owner: leaver.name });
    const [first, second, voted] = [
      await own.openGate(request()),
      await own.openGate(request()),
      await shared.openGate(request()),
    ];
    await leaver.decideGate(voted.id, APPROVE);
    const why = expect.stringContaining('no such person may approve');

    expect(await admin.getConsequences({ person: leaver.name })).toEqual({
      rules: [{ agent: own.name, policy: 'interactive', rule: 1, stuck: why }],
      gates: [
        { id: first.id, agent: own.name, stuck: why },
        { id: second.id, agent: own.name, stuck: why },
        { id: voted.id, agent: shared.name, stuck: null },
      ],
      gateCount: 3,
      agents: [own.name],
    });
    expect((await admin.getGate(first.id)).stuck).toBeNull();

    await admin.removePerson(leaver.name);
    const later = await own.openGate(request());

    expect(later.stuck).toEqual(why);
    expect((await admin.getGate(voted.id)).approval.votes).toEqual([]);
    expect(await idsOf({ stuck: true, agent: own.name })).toEqual(sorted(first, second, later));

    await admin.decideGate(later.id, REJECT);
    const gateIds = [first.id, second.id, later.id];
    const { reassigned, refused } = await admin.reassignGates({
      gateIds,
      approvers: [stayer.name],
      reason: 'Left',
    });
    expect([reassigned.sort(), refused]).toEqual([
      sorted(first, second),
      [{ gateId: later.id, detail: expect.any(String) }],
    ]);
    expect(await idsOf({ stuck: true, agent: own.name })).toEqual([]);
    expect(await codeOf(stayer.decideGate(first.id, APPROVE))).toBe('ok');
  });

  it('of a group, or of its last member, is undone by filling it again', async () => {
    const [group, { name }] = [unique('group'), await admin.newPerson()];
    await admin.saveGroup(group, { members: [name] });
    const { id } = await (await admin.newAgent(under({ approvers: [group] }))).openGate(request());
    expect(await admin.getConsequences({ group, members: [] })).toMatchObject({
      rules: [{ rule: 1 }],
      gateCount: 1,
    });

    for (const empty of [() => admin.saveGroup(group, { members: [] }), () => admin.removeGroup(group)]) {
      await empty();
      expect((await admin.getGate(id)).stuck).toContain(group);
      await admin.saveGroup(group, { members: [name] });
      expect((await admin.getGate(id)).stuck).toBeNull();
    }
  });

  it('holds a gate up only until it escalates', async () => {
    const leaver = await admin.newPerson();
    const agent = await admin.newAgent(
      under({ approvers: [leaver.name], escalate: { afterSeconds: 1, to: ['admin'] } }),
    );
    await admin.removePerson(leaver.name);
    const { id, stuck } = await agent.openGate(request());
    expect(stuck).not.toBeNull();
    await eventually(async () => expect((await admin.getGate(id)).stuck).toBeNull());
  });
});

describe('history', () => {
  it("finds each of a person's verdicts, whatever became of the gate, also in rows that 0.1.0 wrote", async () => {
    const [maria, agent] = [await admin.newPerson({ name: 'Maria' }), await admin.newAgent()];
    const quorum = await admin.newAgent(under({ quorum: 2 }));
    const [run, refused] = [await agent.openGate(request()), await agent.openGate(request())];
    const [vetoed, short] = [await quorum.openGate(request()), await quorum.openGate(request())];
    for (const { id } of [run, vetoed, short]) await maria.decideGate(id, APPROVE);
    await agent.claimGate(run.id, claimOf());
    const { at } = (await admin.decideGate(vetoed.id, REJECT)).decision;
    await maria.decideGate(refused.id, REJECT);
    await database.query("UPDATE gate.gates SET verdicts = NULL, indexed_version = NULL, decided_by = '{}'");

    expect(await idsOf({ decidedBy: 'maria', verdict: 'approve' })).toEqual(sorted(run, vetoed, short));
    expect(await idsOf({ decidedBy: 'Maria', decidedSince: at })).toEqual([refused.id]);
    expect(await idsOf({ agent: quorum.name, verdict: 'reject', decidedUntil: at })).toEqual([vetoed.id]);
    expect(await idsOf({ agent: quorum.name, verdict: 'approve' })).toEqual([]);
    expect(await admin.findDecider('maria')).toEqual({ name: 'Maria' });
    await expect(admin.findDecider('Mraia')).rejects.toThrow('no such person');
  });

  it('takes a label with either sign, and with a comma', async () => {
    const agent = await admin.newAgent();
    const { id } = await agent.openGate(request({ labels: { env: 'a:b=c', regions: 'eu,us' } }));
    expect(await idsOf({ label: ['env=a:b=c', 'regions:eu,us'] })).toEqual([id]);
  });

  it('lists an erased gate under the time at which it was opened', async () => {
    const agent = await admin.newAgent();
    const { id, requestedAt } = await agent.openGate(request());
    await admin.decideGate(id, REJECT);
    await admin.eraseGate(id, { reason: 'Said "requestedAt":"never"' });
    const erased = async (filter) => (await admin.listErasedGates({ agent: agent.name, ...filter })).items;

    expect(await erased({ until: requestedAt })).toMatchObject([{ gateId: id, requestedAt }]);
    expect(await erased({ since: new Date(Date.parse(requestedAt) + 1) })).toEqual([]);
    expect((await (await admin.newPerson({ agents: ['default'] })).listErasedGates()).items).toEqual([]);
  });
});

test('a task whose snapshot has an older format is folded again from the log', async () => {
  const agent = await admin.newAgent();
  const { id, task } = await agent.openGate(request());
  await database.query('UPDATE gate.workspaces SET position = position');
  await database.query(
    `UPDATE gate.tasks SET format = 0, state = (state::jsonb - 'denials' - 'grants')::text WHERE id = $1`,
    [task.id],
  );

  expect((await admin.listTasks({ agent: agent.name })).items).toMatchObject([{ grants: [] }]);
  expect(await admin.decideGate(id, APPROVE)).toMatchObject({ status: 'approved' });
});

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
  expect(await codeOf(agent.openGate(request({ ask: { kind: 'tool', name: 'Read', args: {} } })))).toBe('ok');
  expect(await codeOf((await admin.newAgent()).openGate(request()))).toBe('ok');
});
