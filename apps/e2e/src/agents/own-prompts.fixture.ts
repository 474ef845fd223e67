// The prompts that agents raise by themselves, after the hook has let a call through.
import { eventually, freePort } from '@holdpoint/testing';
import { marking, PATIENCE } from './desk.fixture';
import { codex, copilot, opencode } from './programs.fixture';

export function testOwnPrompts(officeOf) {
  test.concurrent("an approved command leaves Codex's sandbox only on an approval of its own", async () => {
    const { admin, desk: deskOf } = officeOf();
    const desk = deskOf(codex);
    await desk.setUp();
    const escalated = (mark) => [
      {
        name: 'exec_command',
        input: {
          cmd: marking(mark),
          sandbox_permissions: 'require_escalated',
          justification: 'It needs to.',
        },
      },
    ];
    const run = desk.start(['kept', 'freed'].map(escalated), ['-c', 'approval_policy="on-request"']);
    for (const [mark, verdict] of [
      ['kept', 'reject'],
      ['freed', 'approve'],
    ]) {
      await admin.decideGate((await desk.pending(mark, run)).id, { verdict: 'approve' });
      const { id, intent } = await desk.pending(mark, run);
      expect([intent, desk.timesRun(mark)]).toEqual([expect.stringContaining('outside its sandbox'), 0]);
      await admin.decideGate(id, { verdict });
    }
    await run.done;
    expect([desk.timesRun('kept'), desk.timesRun('freed')]).toEqual([0, 1]);
  });

  test.concurrent(
    "a person's approval replaces Copilot's own checks, and a policy's allow does not",
    async () => {
      const { admin, desk: deskOf } = officeOf();
      const desk = deskOf(copilot);
      await desk.setUp();
      const steps = ['touch denied', marking('wanted')].map((command) => [copilot.shell(command)]);
      const run = desk.start(steps, ['--deny-tool', 'shell(touch)']);
      await admin.decideGate((await desk.pending('wanted', run)).id, { verdict: 'approve' });
      await run.done;
      expect((await desk.gates()).map(({ ruling }) => ruling.outcome)).toEqual(['manual', 'allow']);
      expect(run.requests.at(-1).results[0]).toMatch(/denied.*shell\(touch\)/);
      expect(desk.timesRun('wanted')).toBe(1);
    },
  );

  // `opencode run` rejects every prompt at once. Its server keeps one open, as its terminal does.
  test.concurrent('opencode does not ask again after a person, and Esc closes a card', async () => {
    const { admin, desk: deskOf } = officeOf();
    const desk = deskOf(opencode);
    await desk.setUp();
    const port = await freePort();
    const server = desk.spawn('opencode', ['serve', '--port', String(port)]);
    await eventually(() => expect(server.output).toContain('listening'), PATIENCE);
    const post = (path, body = {}) =>
      fetch(`http://127.0.0.1:${port}${path}`, {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify(body),
      });
    const { id: session } = await (await post('/session')).json();
    const { prompt, heard } = desk.script([
      [opencode.read('/etc/os-release')],
      [opencode.shell(marking('left'))],
    ]);
    await post(`/session/${session}/prompt_async`, { parts: [{ type: 'text', text: prompt }] });

    await admin.decideGate((await desk.pending('os-release', server)).id, { verdict: 'approve' });
    const { id } = await desk.pending('left', server);
    expect(heard()).toContain('PRETTY_NAME');
    await post(`/session/${session}/abort`);
    await eventually(async () => expect((await admin.getGate(id)).status).toBe('withdrawn'), PATIENCE);
    expect(desk.timesRun('left')).toBe(0);
    process.kill(server.pid);
  });
}
