import { labelsOf, scene } from '../chat.fixture';

export function delegationSuite(chats) {
  const { onEach } = chats;

  async function delegated({ fake, open }, team) {
    const source = await scene(chats.admin, fake);
    const { key } = await source.agent.startTask(source.newTask());
    return {
      source: source.me,
      gate: await open({ delegation: { fromAgent: source.agent.name, fromTask: key, team } }),
    };
  }

  onEach("the target's card and the source's receipt both update in place", async (s) => {
    const { source, gate } = await delegated(s, 'payments');
    const receipt = await source.message('Delegated work');
    expect([labelsOf(receipt), receipt.text.includes('failed')]).toEqual([[], false]);
    await s.me.press(gate, 'Reject', s.teams.payments);
    await s.teams.payments.settled(gate, 'Rejected by');
    expect((await source.message(/Delegated work[^]*Rejected by/)).id).toBe(receipt.id);
  });

  onEach('a target with no channel leaves the gate open, and the source is told', async (s) => {
    const { source, gate } = await delegated(s, 'legal');
    await source.message('System: the notice to team legal failed');
    expect(await s.statusOf(gate)).toBe('pending');
  });
}
