import { eventually, startStack } from '@holdpoint/testing';
import { Admin, APPROVE, codeOf, REJECT, request, rules } from './api.fixture';
import { historyOf } from './servers.fixture';

jest.setTimeout(120_000);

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
  await expect(admin.newAgent(policy)).rejects.toThrow(
    /rules\[0\]\.quorum cannot be met. It takes 2 approvals from admin/,
  );
});

test('an auditor does not count as someone who could decide a reassigned gate', async () => {
  const [{ id }, { name }] = [await gateUnder({}), await admin.newPerson({ roles: ['auditor'] })];
  const reassigned = admin.reassignGate(id, { approvers: [name], reason: 'Ops is away' });
  await expect(reassigned).rejects.toThrow('no such person may approve');
});

test('the owner bar holds for a person whose name the workspace masks, and other owners stay masked', async () => {
  const eve = await admin.newPerson({ name: 'eve@corp.example' });
  const agent = await admin.newAgent(rules({ tool: 'Bash', ruling: 'manual', barOwner: true }));
  await admin.saveMasking({ patterns: [{ name: 'email', pattern: '[A-Za-z]+@corp\\.example' }] });
  await agent.startTask({ key: 'started', owner: eve.name });

  for (const task of [{ key: 'started' }, { key: 'opened', owner: 'Eve@corp.example' }]) {
    const { id } = await agent.openGate(request({ task }));
    expect(await codeOf(eve.decideGate(id, APPROVE))).toBe('forbidden');
    expect(await codeOf(ana.decideGate(id, APPROVE))).toBe('ok');
  }
  expect((await agent.startTask({ key: 'other', owner: 'joe@corp.example' })).owner).toBe('[masked:email]');
});
