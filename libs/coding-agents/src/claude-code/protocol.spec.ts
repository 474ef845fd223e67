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
