import { clockPasses, sql } from '../../servers.fixture';
import { expiring } from '../chat.fixture';

export function timeSuite(chats) {
  const { onEach } = chats;

  onEach('a tap after the deadline is answered once and names nobody, and the next tap works', async (s) => {
    const { me, person, open, statusOf } = s;
    const { gate: late, cards } = await expiring(s, [me]);
    const valid = await open();
    await clockPasses(chats.stack, Date.parse(late.deadline) + 1000);
    await me.tap(cards[0], 'Approve');
    await me.told(/already settled.*Expired/);
    await me.press(valid, 'Approve');
    await me.settled(valid, 'Approved');
    const { text } = await me.settled(late, 'Expired');
    expect(text.replace(`Owner: ${person.name}`, '')).not.toContain(person.name);
    expect(await chats.admin.getGate(late.id)).toMatchObject({ status: 'expired', decision: null });
    expect(me.heard.filter(({ text }) => text.includes('already settled'))).toHaveLength(1);
    expect(await statusOf(valid)).toBe('approved');
  });

  onEach(
    'a gate that holds has nothing due, and the buttons of a week-old card work',
    async ({ me, name, open }) => {
      const gate = await open({ timeout: { mode: 'hold' } });
      const card = await me.card(gate, 'No deadline');
      expect(
        await sql(chats.stack, 'SELECT 1 FROM timeout.timers WHERE gate_id = $1 AND due_at IS NOT NULL', [
          gate.id,
        ]),
      ).toEqual([]);
      const older = (column) => `${column} = ${column} - interval '7 days'`;
      await sql(
        chats.stack,
        `UPDATE notifier_${name}.posts SET ${older('created_at')}, ${older('sent_at')} WHERE subject = $1`,
        [gate.id],
      );
      await me.tap(card, 'Approve');
      await me.settled(gate, 'Approved');
    },
  );

  onEach('a card waits for whoever is at the terminal, and tells what was answered there', async (s) => {
    const { me, agent, open } = s;
    await chats.admin.changeAgent(agent.name, { owner: s.person.name });
    await chats.admin.savePolicy(agent.name, { terminal: { answers: true, cardAfterSeconds: 2 } });
    const atDesk = await open({ terminal: true });
    await agent.reportTerminalAnswer(atDesk.id, { verdict: 'approve' });
    const [first, late] = [await open({ terminal: true }), await open({ terminal: true })];
    await me.card(first, "open at the agent's terminal too");
    expect(Date.now()).toBeGreaterThanOrEqual(Date.parse(first.terminal.cardAt));
    await agent.reportTerminalAnswer(first.id, { verdict: 'reject' });
    await me.settled(first, 'Answered at the terminal: no, says agent');

    await me.card(late);
    await chats.admin.decideGate(late.id, { verdict: 'reject' });
    await agent.reportTerminalAnswer(late.id, { verdict: 'approve', outcome: { result: 'succeeded' } });
    await me.settled(
      late,
      'Too late to stop it: it had been answered at the terminal: yes, and it succeeded',
    );
    expect((await chats.admin.getGate(atDesk.id)).deliveries).toEqual([]);
  });

  onEach('the card of a runner that has gone closes as no longer applying', async ({ me, agent, open }) => {
    const gate = await open({ leaseSeconds: 3 });
    const runner = new AbortController();
    const waiting = agent.getGate(gate.id, { waitSeconds: 60, signal: runner.signal }).catch(() => 'killed');
    await me.card(gate);
    runner.abort();
    await waiting;
    await me.settled(gate, 'No longer applies: its runner went away');
  });
}
