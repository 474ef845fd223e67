import { Admin, APPROVE, codeOf, REJECT, request, rules } from '@holdpoint/testing/api';
import { historyOf } from '@holdpoint/testing/tables';
import { startGateService } from '../gate-service.fixture';

let stack, admin, ana, bo, cy;

const under = (terms) => rules({ tool: 'Bash', ruling: 'manual', ...terms });

async function gateUnder(terms, fields) {
  const agent = await admin.newAgent(rules({ tool: 'Bash', ruling: 'manual', ...terms }));
  return agent.openGate(request(fields));
}

describe('the verdicts module', () => {
  beforeAll(async () => {
    stack = await startGateService();
    admin = stack.admin;
    ana = await admin.newPerson({ name: 'Ana' });
    bo = await admin.newPerson({ name: 'Bo' });
    cy = await admin.newPerson({ name: 'Cy' });
    await admin.saveGroup('ops', { members: ['Ana', 'Bo'] });
    await admin.saveGroup('leads', { members: ['Cy'] });
  });
  afterAll(() => stack?.stop());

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

    describe("knows an application's user by their email", () => {
      const forAna = { ...APPROVE, onBehalfOf: { id: 'Ana@example.com', name: 'A. Lima' } };
      beforeAll(() => admin.changePerson('Ana', { email: 'ana@example.com' }));

      it('as the owner', async () => {
        const { id } = await gateUnder({ barOwner: true }, { task: { key: 'mailed', owner: 'Ana' } });
        expect(await codeOf(bo.decideGate(id, forAna))).toBe('forbidden');
      });

      it.each(['before', 'after'])('as someone who votes in person %s', async (when) => {
        const { id } = await gateUnder({ quorum: 2 });
        const votes = [() => ana.decideGate(id, APPROVE), () => bo.decideGate(id, forAna)];
        for (const vote of when === 'before' ? votes : votes.toReversed()) await vote();
        expect((await admin.getGate(id)).status).toBe('pending');
      });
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

  test("an application's user whose email the workspace masks still has one vote", async () => {
    const flo = await admin.newPerson({ name: 'Flo', email: 'flo@corp.example' });
    await admin.saveMasking({ patterns: [{ name: 'email', pattern: '[A-Za-z]+@corp\\.example' }] });
    const { id } = await gateUnder({ quorum: 2 });

    await bo.decideGate(id, { ...APPROVE, onBehalfOf: { id: 'flo@corp.example', name: 'F. Lima' } });

    expect(await flo.decideGate(id, APPROVE)).toMatchObject({
      status: 'pending',
      approval: { votes: [{ onBehalfOf: { id: 'Flo', name: 'F. Lima' } }] },
    });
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
    expect(await answer('existing-v2')).toMatchObject({
      answers: { api_key: ['existing-v2'] },
      masked: false,
    });
    expect(await answer('zq81-k2m9x')).toMatchObject({
      answers: { api_key: ['[masked:api-key]'] },
      masked: true,
    });
  });
});
