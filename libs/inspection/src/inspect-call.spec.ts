import { inspectCall } from './index';

const inspect = (name, args, rest = {}, boundaries = undefined) =>
  inspectCall({ kind: 'tool', name, args, ...rest }, boundaries);
const familiesOf = (...call: Parameters<typeof inspect>) =>
  inspect(...call).findings.map(({ family }) => family);

describe('which tools are shells', () => {
  it('a usual name or the command boundary makes one, unless the tool has a server', () => {
    const reading = { readOnly: true, boundaries: ['command'], shell: { scope: 'ls' } };
    expect(inspect('run_shell_command', { command: 'ls' })).toMatchObject(reading);
    expect(inspect('robot', { cmd: 'ls' }, {}, ['command', 'command'])).toMatchObject(reading);
    expect(inspect('robot', { command: 'ls' })).toMatchObject({
      readOnly: false,
      boundaries: [],
      shell: null,
    });
    expect(inspect('Bash', { command: 'ls' }, { server: 'remote' }, ['network'])).toMatchObject({
      readOnly: false,
      boundaries: ['network', 'mcp'],
      shell: null,
    });
  });

  it('other kinds of ask keep their boundaries and have no risk', () => {
    expect(inspectCall({ kind: 'plan', text: 'rm -rf /' }, ['schedule'])).toEqual({
      readOnly: false,
      findings: [],
      boundaries: ['schedule'],
      shell: null,
    });
  });
});

describe('commands', () => {
  it.each([
    { cmd: 'git push -f' },
    { command: ['git', 'push', '-f'] },
    { command: ['bash', '-lc', 'git push -f'] },
    { command: ['ls', '&&', 'git', 'push', '-f'] },
    { command: ['git push -f'] },
    { command: 'git', args: ['push', '-f'] },
    { command: 'ls', cmd: 'git push -f' },
    { command: 'sh', stdin: 'git push -f' },
  ])('are inspected in every tool: %j', (args) => {
    expect(familiesOf('remote_exec', args, { server: 'ops' })).toEqual(['git_history']);
  });

  it('the items of an argument list are data', () => {
    expect(inspect('shell', { command: ['echo', '$(rm -rf /); rm -rf /'] }).readOnly).toBe(true);
  });

  it.each([
    {},
    { command: 7 },
    { command: ['ls', {}] },
    { command: 'ls', cmd: 'pwd' },
    { command: 'ls', env: { PATH: '.' } },
  ])('a shell call is neither read-only nor grantable when its text is not the whole story: %j', (args) => {
    expect(inspect('Bash', args)).toMatchObject({ readOnly: false, shell: { scope: null } });
  });

  it('a description or a timeout changes nothing', () => {
    expect(inspect('Bash', { command: 'ls', description: 'See .env', timeout: 5 }).readOnly).toBe(true);
  });
});

describe('files', () => {
  it.each([
    ['Read', { file_path: '/home/a/.ssh/id_rsa' }, 'credentials'],
    ['Write', { file_path: 'app/.env', content: 'A=1' }, 'credentials'],
    ['Grep', { pattern: 'key', path: '~/.aws' }, 'credentials'],
    ['read_multiple_files', { paths: ['a.txt', 'x/../.npmrc'] }, 'credentials'],
    ['move_file', { source: 'C:\\Users\\a\\.kube\\config', destination: 'b' }, 'credentials'],
    ['apply_patch', { input: '*** Update File: .env\n+A=1' }, 'credentials'],
    ['Read', { file_path: '/root/.holdpoint/credentials.json' }, 'holdpoint'],
    ['Edit', { file_path: '.claude/settings.json' }, 'holdpoint'],
    ['apply_patch', { patch: '*** Update File: /home/a/.codex/config.toml' }, 'holdpoint'],
    ['Bash', { command: 'sed -i d ~/.codex/hooks.*' }, 'holdpoint'],
    ['write_file', { file_path: '.gemini/settings.json' }, 'holdpoint'],
    ['replace', { file_path: '/home/a/.gemini/trustedFolders.json' }, 'holdpoint'],
    ['edit', { filePath: '/home/a/.config/opencode/plugins/holdpoint.js' }, 'holdpoint'],
    ['write', { filePath: 'opencode.json' }, 'holdpoint'],
    ['create', { path: '.github/copilot/settings.local.json' }, 'holdpoint'],
    ['bash', { command: 'mv ~/.copilot/hooks /tmp' }, 'holdpoint'],
    ['fetch', { url: 'http://127.0.0.1:7420/v1/gates/1/decision' }, 'holdpoint'],
    ['Bash', { command: 'npm test', env: { HOLDPOINT_URL: 'x' } }, 'holdpoint'],
    ['execute_sql', { query: 'DROP TABLE a' }, 'data_loss'],
  ])('%s %j is held as %s', (name, args, family) => {
    expect(familiesOf(name, args)).toEqual([family]);
  });

  it.each([
    ['Read', { file_path: '/home/a/.ssh/id_rsa.pub' }],
    ['Read', { file_path: '.env.example' }],
    ['Read', { file_path: '.claude/settings.json' }],
    ['view', { path: '/home/a/.copilot/hooks/holdpoint.json' }],
    ['write', { filePath: '.opencode/plans/a.md' }],
    ['Edit', { file_path: '/home/a/holdpoint/src/credentials.ts', new_string: 'cat ~/.ssh/id_rsa' }],
    ['Grep', { pattern: '.env', path: 'src' }],
    ['web_search', { query: 'drop table syntax' }],
  ])('%s %j is not held', (name, args) => {
    expect(familiesOf(name, args)).toEqual([]);
  });

  it('relative paths start from the working folder', () => {
    const context = { cwd: '/home/a/.ssh' };
    expect(inspect('Read', { file_path: 'work' }, { context }).findings).toMatchObject([{ excerpt: 'work' }]);
    expect(familiesOf('Bash', { command: 'cat work' }, { context })).toEqual(['credentials']);
    expect(familiesOf('Bash', { command: 'cat ../notes' }, { context })).toEqual([]);
  });

  it('a checkout under /tmp is not scratch', () => {
    expect(familiesOf('Bash', { command: 'rm -rf src' }, { context: { cwd: '/tmp/app' } })).toEqual([
      'deletion',
    ]);
  });
});

test("a command under `action`, as OpenAI's local shell sends it, is inspected", () => {
  const ask = { kind: 'tool', name: 'local_shell', args: { action: { command: ['terraform', 'destroy'] } } };
  expect(inspectCall(ask, []).findings).toMatchObject([{ family: 'infrastructure' }]);
});

test("a search from above Holdpoint's data folder is held, and one beside it is not", () => {
  const search = (path) =>
    inspectCall({ kind: 'tool', name: 'Grep', args: { pattern: 'Token', path } }, []).findings;
  expect(search('/home/ana/')).toMatchObject([{ family: 'holdpoint' }]);
  expect(search('/home/ana/app')).toEqual([]);
});
