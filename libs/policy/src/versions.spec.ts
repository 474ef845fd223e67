import { asking, DANGER, mcp, shell, tool } from './call.fixture';
import { changePolicy, checkPolicy, initialPolicy, ruleOn, upgradePreset } from './index';

it('starts an agent on manual, and replaces only the parts that are sent', () => {
  const allow = { default: 'allow', rules: [] };
  expect(changePolicy(initialPolicy(), { unattended: allow, tools: [] })).toEqual({
    interactive: { default: 'manual', rules: [] },
    unattended: allow,
    tools: [],
    claimWithinSeconds: 3600,
    ignoreDanger: [],
  });
});

describe('the coding preset', () => {
  const coding = { ...initialPolicy('coding'), version: 1 };
  const causeOf = (call) => {
    const { outcome, cause } = ruleOn(call, coding, []);
    return outcome === 'allow' ? 'allowed' : cause;
  };
  const edit = (args, cwd = '/srv/app', name = 'Edit') =>
    causeOf(asking({ kind: 'tool', name, args, context: { cwd } }));

  it('asks about an edit in a working folder that runs code, or with a path further down', () => {
    expect(edit({ file_path: 'hooks.json' }, '/home/u/.claude')).toBe('default');
    expect(edit({ file_path: 'a.ts' }, '/srv/app/.claude/worktrees/fix')).toBe('allowed');
    expect(edit({ file_path: 'a.txt', edits: [{ file_path: '/etc/hosts' }] })).toBe('default');
  });

  it('can be saved as it is', () => expect(checkPolicy(coding)).toEqual([]));

  it('allows reading, unless it is dangerous or only borrows the name', () => {
    const secret = { ...tool('Read'), inspection: { ...tool('Read').inspection, findings: [DANGER] } };
    const calls = [
      tool('Read'),
      tool('Grep'),
      shell('ls', { readOnly: true }),
      secret,
      shell('npm test'),
      mcp('x', 'Read'),
      tool('WebFetch'),
    ];
    expect(calls.map(causeOf)).toEqual([
      'allowed',
      'allowed',
      'allowed',
      'danger',
      'default',
      'default',
      'default',
    ]);
  });

  it.each(['/srv/app/a.ts', 'src/a.ts', './a/../b.ts', '/srv//app/.gitignore', '/srv/app/..a'])(
    'allows an edit of %s',
    (path) => {
      expect([edit({ file_path: path }), edit({ path }, '/srv/app/')]).toEqual(['allowed', 'allowed']);
    },
  );

  it.each([
    '/srv/app-evil/a.ts',
    '/srv/app/../other/a.ts',
    '../a.ts',
    '/srv/app',
    '~/a.ts',
    '$HOME/a.ts',
    '..\\a.ts',
    'C:/a.ts',
    'file:///etc/hosts',
    ' /etc/hosts',
    '',
    '.git/hooks/pre-commit',
    'sub/.GIT/config',
    'a/../.git./config',
    '.github/workflows/ci.yml',
    '.claude/commands/a.md',
    '.vscode/tasks.json',
    7,
    ['a.ts', '/etc/hosts'],
  ])('asks about an edit of %j', (path) => expect(edit({ file_path: path })).toBe('default'));

  it.each([null, '', '/', '//', 'app', '/srv/app/.git', 5])(
    'asks about an edit when the working folder is %j',
    (cwd) => {
      expect(edit({ file_path: 'hooks/a' }, cwd)).toBe('default');
    },
  );

  it('asks when no path is named, or when any one of them is outside', () => {
    for (const args of [{}, { file_path: 'a.ts', path: '/etc/hosts' }, { path: 'a.ts', workdir: '/etc' }])
      expect(edit(args)).toBe('default');
  });

  it('allows edits in a work tree that itself lives under a settings folder', () => {
    expect(edit({ path: 'a.ts' }, '/srv/app/.claude/worktrees/one')).toBe('allowed');
  });

  it('reads every file that a patch names', () => {
    const patch = (...lines) =>
      edit({ input: ['*** Begin Patch', ...lines].join('\r\n') }, '/srv/app', 'apply_patch');
    expect(patch('*** Update File: a.ts', '+x', '*** Add File: b.ts')).toBe('allowed');
    expect(patch('*** Update File: a.ts', '  *** Move to: ../b.ts')).toBe('default');
    expect(edit({ path: 'a.ts', input: '--- /etc/hosts' }, '/srv/app', 'apply_patch')).toBe('default');
  });
});

describe("0.1.0's preset", () => {
  const rules = [
    { when: "file.action == 'read'", ruling: 'allow' },
    { ruling: 'allow', boundary: 'command', when: "risk.level == 'read_only'", description: 'Reads.' },
    {
      when: "file.action == 'edit' && file.inWorkingFolder && !file.runsCode && task.mode != 'ask_edits'",
      ruling: 'allow',
    },
  ];
  const changed = { default: 'manual', rules: [...rules, { boundary: 'command', ruling: 'deny' }] };

  it('is replaced where it stands alone, and all else is kept', () => {
    const old = {
      ...initialPolicy(),
      tools: ['Bash'],
      interactive: changed,
      unattended: { default: 'deny', rules },
    };
    const upgraded = upgradePreset(old);
    expect(upgraded).toEqual({
      ...old,
      unattended: { ...initialPolicy('coding').unattended, default: 'deny' },
    });
    expect(upgradePreset(upgraded)).toBeNull();
  });
});
