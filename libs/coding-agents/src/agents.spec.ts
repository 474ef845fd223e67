import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SEED, tempFolder } from '@holdpoint/testing';
import fc from 'fast-check';
import { CODING_AGENTS } from './agents';
import { protocol as codex } from './codex/hook';
import { protocol as copilot } from './copilot/hook';
import { protocol as gemini } from './gemini/hook';
import { failure } from './hook/words';
import { protocol as opencode } from './opencode/hook';
import { hookCommand } from './setup/hook-command';
import { installerOf } from './setup/installers';

describe.each(CODING_AGENTS)('$title', (codingAgent) => {
  const { name, hook } = codingAgent;

  test('a call with any field spoilt or added is read as a call, or denied', async () => {
    const [{ protocol }, installer] = [await hook(), await installerOf(codingAgent)];
    const call = installer.readingCall({ sessionId: 's', cwd: '/srv/shop', file: 'a' });
    const spoilt = Object.keys(call).filter((key) => !/event/.test(key));
    const field = fc.constantFrom(...spoilt, 'prompt', 'reason', 'stopReason', 'mcp_context');
    fc.assert(
      fc.property(field, fc.jsonValue({ maxDepth: 2 }), (key, value) => {
        const input = { ...call, [key]: value };
        let event;
        try {
          event = protocol.read(input);
        } catch (error) {
          const output = JSON.stringify(failure(protocol, input, error));
          return expect(installer.verdictIn(output)?.decision).toBe('deny');
        }
        expect(event.type).toBe('call');
      }),
      { seed: SEED, numRuns: 200 },
    );
  });

  test('its hooks are found again whatever the paths hold, are written once, and are taken out', async () => {
    const installer = await installerOf(codingAgent);
    const file = join(tempFolder(), 'new', 'settings.json');
    const command = hookCommand(name, `/home/o'neil "\\ $é/.holdpoint/${name}/a.json`);
    expect([installer.install(file, command), installer.install(file, command)]).toEqual([true, false]);
    expect(installer.commandsIn(file)).toContain(installer.guarding(command));
    expect([installer.isInstalled(file, command), installer.isInstalled(file, `${command} `)]).toEqual([
      true,
      false,
    ]);
    expect([installer.uninstall(file), installer.uninstall(file)]).toEqual([true, false]);
    expect(existsSync(file) ? readFileSync(file, 'utf8') : '{}\n').toBe('{}\n');
  });

  test('a file that is not ours, and cannot be merged, is refused', async () => {
    const installer = await installerOf(codingAgent);
    const file = join(tempFolder(), 'holdpoint.js');
    writeFileSync(file, 'export const Mine = () => ({});');
    expect(() => installer.rehearse(file, 'command')).toThrow('It was left as it is');
  });
});

const cwd = '/srv/shop';
const inCodex = (tool_name, tool_input, more = {}) =>
  codex.read({
    hook_event_name: 'PreToolUse',
    session_id: 's',
    tool_use_id: 'c',
    cwd,
    tool_name,
    tool_input,
    ...more,
  });
const inGemini = (tool_name, tool_input, more = {}) =>
  gemini.read({ hook_event_name: 'BeforeTool', session_id: 's', cwd, tool_name, tool_input, ...more });
const inCopilot = (toolName, toolArgs, more = {}) =>
  copilot.read({ sessionId: 's', cwd, toolName, toolArgs, ...more });
const inOpencode = (tool, args, servers = []) =>
  opencode.read({ event: 'call', sessionId: 's', callId: 'c', directory: cwd, tool, args, servers });

test("an MCP server's tool cannot pass for a built-in one", () => {
  const calls = [
    inCodex('mcp__read__file', {}),
    inGemini('mcp_read_file', {}),
    inCopilot('read-file', {}),
    inOpencode('read_file', {}, ['read']),
  ];
  expect(calls).toMatchObject(Array(4).fill({ ask: { server: 'read', name: 'file' } }));
  expect(inOpencode('my_db_run_sql', {}, ['my', 'my.db'])).toMatchObject({
    ask: { server: 'my_db', name: 'run_sql' },
  });
});

test('a command is judged, and its script read, in the folder where it runs', () => {
  const there = { root: cwd, cwd: '/srv/other', boundaries: ['command'] };
  expect(inGemini('run_shell_command', { command: 'sh a.sh', dir_path: '../other' })).toMatchObject({
    ...there,
    ask: { args: { dir_path: '/srv/other' } },
  });
  expect(inOpencode('bash', { command: 'sh a.sh', workdir: '../other' })).toMatchObject(there);
});

test('a patch is not taken for a command', () => {
  const patch = '*** Begin Patch\n*** Add File: a.sh\n+rm -rf /\n*** End Patch';
  expect(inCodex('apply_patch', { command: patch })['ask'].args).toEqual({ patch });
  expect(inCopilot('apply_patch', patch)['ask'].args).toEqual({ input: patch });
});

test('a call with no id gets a new one each time, by which its result finds it', () => {
  const [first, second, other] = ['ls', 'ls', 'pwd'].map(
    (command) => inCopilot('bash', { command })['callId'],
  );
  const { callId } = inCopilot('bash', '{"command":"ls"}', { toolResult: {} });
  expect(first).not.toBe(second);
  expect([first, second, other].map((id) => id.startsWith(callId))).toEqual([true, true, false]);
});

test('a prompt that may not have been typed lifts no stop', () => {
  const update = 'User steering update:\n<user_input>The build has ended.</user_input>';
  expect([
    codex.read({ hook_event_name: 'UserPromptSubmit', session_id: 's', agent_id: 'child', prompt: 'Go' }),
    gemini.read({ hook_event_name: 'BeforeAgent', session_id: 's', prompt: update }),
    copilot.read({ sessionId: 'child', parentAgentId: 's', prompt: 'Go' }),
    copilot.read({ sessionId: 's', prompt: 'Go' }),
  ]).toMatchObject([null, null, null, { type: 'prompt', mayBeAutomatic: true }]);
});
