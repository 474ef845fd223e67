// What only some of the agents do. These run beside the tests of all five, on the same server.
import { copyFileSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ROOT } from '@holdpoint/testing';
import { marking } from './desk.fixture';
import { claudeCode, codex, copilot, gemini, INSTALLED, opencode, PROGRAMS } from './programs.fixture';

const FILES_SERVER = join(ROOT, 'node_modules/@modelcontextprotocol/server-filesystem/dist/index.js');

export function testParticulars(officeOf) {
  const deskOf = (program) => officeOf().desk(program);
  const decide = async (gate, verdict) => officeOf().admin.decideGate((await gate).id, { verdict });
  const edit = (desk, path, change) => {
    const file = join(desk.home, path);
    desk.write(file, change(readFileSync(file, 'utf8')));
  };
  async function doctor(desk, ...args) {
    const { status, output } = await desk.holdpoint('doctor', ...args, '--json');
    return { status, failed: JSON.parse(output).findings.filter(({ status }) => status === 'failed') };
  }

  test.concurrent(
    'a bare setup gates all that are installed, the doctor finds no fault, and an undo ends it',
    async () => {
      const desk = deskOf(codex);
      for (const { bin, file } of PROGRAMS.filter((each) => each !== codex))
        symlinkSync(join(INSTALLED, file), join(desk.home, 'bin', bin));
      const { output } = await desk.holdpoint('setup', '--json');
      const results = output
        .trim()
        .split('\n')
        .map((text) => JSON.parse(text));
      expect(results.map(({ agent, disablesHooks }) => [agent, disablesHooks])).toEqual(
        PROGRAMS.map(({ name }) => [name, undefined]),
      );
      expect(await doctor(desk)).toEqual({ status: 0, failed: [] });

      expect((await desk.holdpoint('setup', '--undo')).output.match(/Removed.*\nRevoked/g)).toHaveLength(5);
      expect(readFileSync(join(desk.home, '.codex/config.toml'), 'utf8')).not.toContain('trusted_hash');
      expect((await desk.holdpoint('doctor')).output.match(/is installed, but has no hooks/g)).toHaveLength(
        5,
      );
    },
  );

  test.concurrent.each([
    [codex, '.codex/config.toml', (text) => text.replaceAll('sha256:', 'sha256:0'), /not trusted/],
    [
      gemini,
      '.gemini/settings.json',
      (text) => text.replace('{', '{"hooksConfig":{"enabled":false},'),
      /hooksConfig/,
    ],
    [opencode, '.config/opencode/plugins/holdpoint.js', (text) => `${text})`, /were changed/],
    [copilot, 'work/shop/.github/copilot/settings.json', () => '{"disableAllHooks":true}', /disableAllHooks/],
  ])('where a hook is skipped, the doctor says so (%#)', async (program, path, change, why) => {
    const desk = deskOf(program);
    desk.write('.github/copilot/settings.json', '{}');
    await desk.spawn('git', ['init']).done;
    await desk.setUp();
    edit(desk, path, change);
    await desk.start([[program.shell(marking('skipped'))]], program.unprompted).done;
    expect(desk.timesRun('skipped')).toBe(1);
    expect(await doctor(desk)).toMatchObject({
      status: 78,
      failed: [{ detail: expect.stringMatching(why) }],
    });
  });

  test.concurrent(
    'set-up trusts no hook of Codex but its own, and refuses to have one run twice',
    async () => {
      const desk = deskOf(codex);
      const theirs = { hooks: [{ type: 'command', command: marking('theirs') }] };
      desk.write(join(desk.home, '.codex/hooks.json'), { hooks: { PreToolUse: [theirs] } });
      await desk.setUp();
      await expect(desk.setUp('--project')).rejects.toThrow('would run both hooks');
      await desk.start([[{ name: 'exec_command', input: { cmd: 'pwd', workdir: '/tmp' } }]], codex.unprompted)
        .done;
      expect(desk.timesRun('theirs')).toBe(0);
      // The folder that the model chose does not become the project.
      expect(await desk.gates()).toMatchObject([{ ask: { context: { cwd: '/tmp', root: desk.project } } }]);
    },
  );

  test.concurrent.each([codex, gemini, copilot])(
    '$name goes on after its reply if a message is unread',
    async (program) => {
      const desk = deskOf(program);
      await desk.setUp();
      async function messageThenReply() {
        const [{ task }] = await desk.gates();
        await officeOf().admin.sendMessage(task.id, { text: 'One more thing.' });
        return 'Finished.';
      }
      const run = desk.start([[program.shell('pwd')], messageThenReply], program.unprompted);
      await run.done;
      expect([run.requests.length, run.heard().includes('One more thing.')]).toEqual([3, true]);
    },
  );

  test.concurrent('opencode denies every call once Holdpoint is gone from its folder', async () => {
    const desk = deskOf(opencode);
    await desk.setUp();
    edit(desk, '.config/opencode/plugins/holdpoint.js', (text) => text.replaceAll(ROOT, '/gone'));
    const run = desk.start([[opencode.shell(marking('gone'))]]);
    await run.done;
    expect([desk.timesRun('gone'), run.heard()]).toEqual([0, expect.stringContaining('could not be loaded')]);
  });

  test.concurrent.each([
    [gemini, (prompt) => ({ name: 'invoke_agent', input: { agent_name: 'generalist', prompt } })],
    [
      opencode,
      (prompt) => ({ name: 'task', input: { description: 'Help', subagent_type: 'general', prompt } }),
    ],
    [
      copilot,
      (prompt) => ({
        name: 'task',
        input: { name: 'help', description: 'Help', agent_type: 'general-purpose', mode: 'sync', prompt },
      }),
    ],
  ])(
    "a subagent starts unasked, and its calls wait in its parent's task (%#)",
    async (program, delegating) => {
      const desk = deskOf(program);
      await desk.setUp();
      const { prompt } = desk.script([[program.shell(marking('child'))]]);
      const run = desk.start([[delegating(prompt)]], program.unprompted);
      await decide(desk.pending('child', run), 'reject');
      await run.done;
      const tasks = new Set((await desk.gates()).map(({ task }) => task.id));
      expect([desk.timesRun('child'), tasks.size]).toEqual([0, 1]);
    },
  );

  const server = { command: 'node', args: [FILES_SERVER, '.'] };
  const json = (more) => (text) => ({ ...JSON.parse(text), ...more });
  test.concurrent.each([
    [
      gemini,
      '.gemini/settings.json',
      json({ mcpServers: { 'my-files': server } }),
      'mcp_my-files_create_directory',
    ],
    [
      opencode,
      '.config/opencode/opencode.json',
      json({ mcp: { 'my-files': { type: 'local', command: ['node', ...server.args] } } }),
      'my-files_create_directory',
    ],
    [
      copilot,
      '.copilot/mcp-config.json',
      () => ({ mcpServers: { 'my-files': { ...server, tools: ['*'] } } }),
      'my-files-create_directory',
    ],
  ])(
    "an MCP tool is asked for by its server's name, and gets its note (%#)",
    async (program, path, change, name) => {
      const desk = deskOf(program);
      desk.write(join(desk.home, '.copilot/mcp-config.json'), '{}');
      edit(desk, path, change);
      await desk.setUp();
      const run = desk.start([[{ name, input: { path: 'made' } }]], program.unprompted);
      const { id, ask } = await desk.pending('made', run);
      expect(ask).toMatchObject({ server: 'my-files', name: 'create_directory' });
      await officeOf().admin.decideGate(id, { verdict: 'approve', note: 'Keep it small.' });
      await run.done;
      expect(run.heard()).toMatch(/Successfully created directory/);
      expect(run.heard()).toContain('Keep it small.');
    },
  );

  test.concurrent("the Claude Agent SDK's example waits for an approval, and obeys a rejection", async () => {
    const desk = deskOf(claudeCode);
    const { admin, stack } = officeOf();
    const { token } = await admin.addAgent({ name: desk.agent, preset: 'coding' });
    copyFileSync(join(ROOT, 'examples/claude-agent-sdk/agent.mjs'), join(desk.project, 'agent.mjs'));
    const packages = {
      '@holdpoint/client': join(ROOT, 'node_modules'),
      '@anthropic-ai/claude-agent-sdk': INSTALLED,
    };
    for (const [name, folder] of Object.entries(packages)) {
      const link = join(desk.project, 'node_modules', name);
      mkdirSync(dirname(link), { recursive: true });
      symlinkSync(join(folder, name), link);
    }

    const { prompt } = desk.script(['wanted', 'refused'].map((mark) => [claudeCode.shell(marking(mark))]));
    const run = desk.spawn('node', ['agent.mjs', prompt], {
      HOLDPOINT_URL: stack.url,
      HOLDPOINT_TOKEN: token,
    });
    await decide(desk.pending('wanted', run), 'approve');
    await decide(desk.pending('refused', run), 'reject');
    expect(await run.done).toEqual({
      status: 0,
      output: expect.stringMatching(/holdpoint approve \w+\n[^]*Done\./),
    });
    expect([desk.timesRun('wanted'), desk.timesRun('refused')]).toEqual([1, 0]);
  });
}
