import { eventually } from '@holdpoint/testing';
import { APPROVE, codeOf, REJECT, request, rules, unique } from '@holdpoint/testing/api';
import { startGateService } from '../gate-service.fixture';

let stack, admin;

const under = (terms) => rules({ tool: 'Bash', ruling: 'manual', ...terms });

const gateIds = async (filter) => (await admin.listGates(filter)).items.map(({ id }) => id).sort();

const sorted = (...gates) => gates.map(({ id }) => id).sort();

describe('the people module', () => {
  beforeAll(async () => {
    stack = await startGateService();
    admin = stack.admin;
  });
  afterAll(() => stack?.stop());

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
        workspaceRules: [],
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
      expect(await gateIds({ stuck: true, agent: own.name })).toEqual(sorted(first, second, later));

      await admin.decideGate(later.id, REJECT);
      const ids = [first.id, second.id, later.id];
      const { reassigned, refused } = await admin.reassignGates({
        gateIds: ids,
        approvers: [stayer.name],
        reason: 'Left',
      });
      expect([reassigned.sort(), refused]).toEqual([
        sorted(first, second),
        [{ gateId: later.id, detail: expect.any(String) }],
      ]);
      expect(await gateIds({ stuck: true, agent: own.name })).toEqual([]);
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

  test('a limit to agents follows their removal, never widens, and is refused for an auditor', async () => {
    const [one, other] = [await admin.newAgent(), await admin.newAgent()];
    const person = await admin.newPerson({ agents: [one.name] });
    const { id } = await other.openGate(request());
    await admin.removeAgent(one.name);

    expect(await admin.changePerson(person.name, { roles: ['approver', 'auditor'] })).toMatchObject({
      agents: [],
    });
    await expect(person.decideGate(id, APPROVE)).rejects.toThrow('may act for no agent');
    await expect(admin.newPerson({ roles: ['auditor'], agents: [other.name] })).rejects.toThrow(
      'cannot limit an auditor',
    );
  });

  test("a group's save names a wrong member, and does not overwrite another admin's", async () => {
    const [name, a, b] = [unique('group'), (await admin.newPerson()).name, (await admin.newPerson()).name];
    await expect(admin.saveGroup(name, { members: [a, 'anna'] })).rejects.toThrow(
      '"anna", which is no person',
    );
    await admin.saveGroup(name, { members: [a], replaces: [] });
    expect(await codeOf(admin.saveGroup(name, { members: [a], replaces: [] }))).toBe('ok');
    expect(await codeOf(admin.saveGroup(name, { members: [b], replaces: [] }))).toBe('conflict');
  });
});
