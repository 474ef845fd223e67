import { protocol } from './protocol';

test.each([
  ["another project's memory", 'rule', '/home/ada/.claude/projects/-srv-bank/memory/a.md', undefined],
  ['that by a detour', 'grant', '/home/ada/.claude/projects/-srv-shop/memory/../../b/memory/a.md', undefined],
  ["another project's memory", 'person', '/home/ada/.claude/projects/-srv-bank/memory/a.md', 'allow'],
  ['a folder of the project', 'rule', '/srv/shop/projects/a/memory/a.md', 'allow'],
])(
  "a write to %s that a %s allows: does Claude Code's own check follow?",
  (_what, type, file_path, answer) => {
    const env = jest.replaceProperty(process, 'env', { CLAUDE_CONFIG_DIR: '/home/ada/.claude' });
    const use = { hook_event_name: 'PreToolUse', session_id: 's', tool_use_id: 'c', cwd: '/srv/shop' };
    const call = protocol.read({ ...use, tool_name: 'Write', tool_input: { file_path } });
    const output = protocol.allow(call as never, { by: { type } } as never, '', true);
    env.restore();
    expect(output.hookSpecificOutput['permissionDecision']).toBe(answer);
  },
);

test("Copilot's calls are not taken for Claude Code's, and Claude Code's still are when Copilot has started it", () => {
  const env = jest.replaceProperty(process, 'env', { COPILOT_CLI: '1' });
  const use = { hook_event_name: 'PreToolUse', session_id: 's', tool_name: 'Bash', tool_input: {} };
  const timestamp = '2026-01-01T00:00:00.000Z';
  expect(protocol.read({ ...use, timestamp })).toBeNull();
  expect(protocol.read({ ...use, timestamp, tool_use_id: 'c' })).toMatchObject({ type: 'call' });
  expect(() => protocol.read(use)).toThrow('tool_use_id');
  env.restore();
  expect(() => protocol.read({ ...use, timestamp })).toThrow('tool_use_id');
});
