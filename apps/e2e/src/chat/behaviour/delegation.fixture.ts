import { eventually } from '@holdpoint/testing';
import { APPROVE, bash, rules } from '@holdpoint/testing/api';
import { labelsOf, scene } from '../chat.fixture';

export function delegationSuite(chats) {
  const { onEach } = chats;

  async function delegated({ fake, open }, team) {
    const source = await scene(chats.admin, fake);
    const { id, key } = await source.agent.startTask(source.newTask());
    return {
      source: source.me,
      notice: async () => (await source.agent.listDelegations(id)).items[0].notice,
      gate: await open({ delegation: { fromAgent: source.agent.name, fromTask: key, team } }),
    };
  }

  onEach("the target's card and the source's receipt both update in place", async (s) => {
    const { source, gate, notice } = await delegated(s, 'payments');
    const receipt = await source.message('Delegated work');
    expect([labelsOf(receipt), receipt.text.includes('failed')]).toEqual([[], false]);
    await eventually(async () => expect(await notice()).toBe('delivered'));
    await s.me.press(gate, 'Reject', s.teams.payments);
    await s.teams.payments.settled(gate, 'Rejected by');
    expect((await source.message(/Delegated work[^]*Rejected by/)).id).toBe(receipt.id);
  });

  onEach('a target with no channel leaves the gate open, and the source is told', async (s) => {
    const { source, gate, notice } = await delegated(s, 'legal');
    await source.message('System: the notice to team legal failed');
    await eventually(async () => expect(await notice()).toBe('failed'));
    expect(await s.statusOf(gate)).toBe('pending');
  });

  onEach('a card says that the coordinator may decide, and then that it has', async (s) => {
    const lead = await chats.admin.newAgent();
    await chats.admin.savePolicy(
      s.agent.name,
      rules({ tool: 'Bash', ruling: 'manual', coordinator: lead.name }),
    );
    const gate = await s.open({ ask: bash('npm test'), delegation: { fromAgent: lead.name } });
    await s.me.message(`any approver or the coordinator ${lead.name}`);
    await lead.decideGate(gate.id, APPROVE);
    await s.me.settled(gate, `Approved · decided by the coordinator ${lead.name}`);
  });
}
