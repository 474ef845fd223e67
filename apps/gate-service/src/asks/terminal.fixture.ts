import { codeOf, request, rules } from '@holdpoint/testing/api';

const TERMINAL = { terminal: { answers: true } };

export function terminalSuite(adminOf) {
  test("the terminal answers only what the agent's owner may decide, whoever the runner says owns the task", async () => {
    const admin = adminOf();
    const { name } = await admin.newPerson();
    const mayAnswer = async (approvers, owner?) => {
      const agent = await admin.newAgent({
        ...rules({ tool: '*', ruling: 'manual', approvers }),
        ...TERMINAL,
      });
      return (await agent.openGate(request({ terminal: true, task: { key: 't', owner } }))).terminal
        .mayAnswer;
    };
    expect(await mayAnswer([name, 'admin'])).toBe(true);
    expect(await mayAnswer([name])).toBe(false);
    expect(await mayAnswer([name], name)).toBe(false);
    expect(await mayAnswer(undefined, name)).toBe(false);
  });

  test('an answer at the terminal is masked, is only its own agent’s to report, and is erased with its gate', async () => {
    const admin = adminOf();
    const [agent, other] = [await admin.newAgent(TERMINAL), await admin.newAgent(TERMINAL)];
    const { id } = await agent.openGate(request({ terminal: true }));
    const text = `It is ghp_${'a1B2c3'.repeat(6)}`;
    const answer = { verdict: 'approve', note: text, outcome: { result: 'failed', summary: text } };
    expect(await codeOf(other.reportTerminalAnswer(id, answer))).toBe('not_found');
    expect(await codeOf(admin.reportTerminalAnswer(id, answer))).toBe('forbidden');

    const masked = expect.stringContaining('[masked:');
    expect(await agent.reportTerminalAnswer(id, answer)).toMatchObject({
      status: 'withdrawn',
      terminal: { answer: { note: masked, outcome: { summary: masked }, by: { type: 'agent' } } },
    });
    expect((await admin.eraseGate(id, { reason: 'Private' })).positions).toHaveLength(3);
  });

  test('a save that takes the terminal away withdraws the gates that are open there', async () => {
    const admin = adminOf();
    const agent = await admin.newAgent(TERMINAL);
    const [there, elsewhere] = [
      await agent.openGate(request({ terminal: true })),
      await agent.openGate(request()),
    ];
    await admin.savePolicy(agent.name, { terminal: {} });
    expect((await admin.getGate(there.id)).withdrawal.reason).toBe('policy_changed');
    expect((await admin.getGate(elsewhere.id)).status).toBe('pending');
  });
}
