import { homedir } from 'node:os';
import { isDenied } from './deny-rules';

const denies = (deny, name, args) =>
  isDenied([{ file: '', base: '/srv/shop', permissions: { deny } }], {
    name,
    args,
    cwd: '/srv/shop/app',
    root: '/srv/shop',
  });

test.each([
  [
    'Bash(rm -rf:*)',
    ['rm -rf', 'rm -rf x', 'ls && rm -rf "a b"', 'ls | rm -rf x'],
    ['rm -rfv x', 'echo "a; rm -rf x"', 'ls # ; rm -rf x'],
  ],
  ['Bash(git push *)', ['git push', 'git push -f'], ['git pushx', 'cat <<E\ngit push\nE']],
  ['Bash(git * main)', ['git push origin main'], ['git main', 'git push main2']],
  ['Bash(make)', ['make', ' make ; ls'], ['make a']],
  ['Bash', ['ls'], []],
])('%s refuses the commands that Claude Code surely would', (rule, refused, others) => {
  expect([...refused, ...others].filter((command) => denies([rule], 'Bash', { command }))).toEqual(refused);
});

test.each([
  [
    'Read(./.env)',
    'Read',
    ['/srv/shop/.env', '../.env'],
    ['/srv/shop/xenv', '/srv/shop/.env.example', '.env'],
  ],
  ['Read(*.pem)', 'Read', ['/srv/shop/a.pem', 'keys/b.pem'], ['/srv/other/a.pem']],
  ['Read(~/.aws/**)', 'Read', [`${homedir()}/.aws/a/b`], [`${homedir()}/.awsx/a`]],
  ['Edit(//etc/**)', 'Write', ['/etc/hosts'], ['/srv/shop/etc/hosts']],
  ['Edit(/docs/**)', 'Edit', ['/srv/shop/docs/a.md'], ['/docs/a.md']],
  ['Edit(/docs/**)', 'Read', [], ['/srv/shop/docs/a.md']],
])('%s refuses a %s only of the files that it names', (rule, name, refused, others) => {
  expect([...refused, ...others].filter((file_path) => denies([rule], name, { file_path }))).toEqual(refused);
});

test('hosts and MCP servers are matched whole', () => {
  const fetches = (url) => denies(['WebFetch(domain:example.com)'], 'WebFetch', { url });
  expect(['https://example.com/a', 'https://example.com.au', 'no url'].map(fetches)).toEqual([
    true,
    false,
    false,
  ]);
  expect(['mcp__pay__send', 'mcp__payroll__send'].map((name) => denies(['mcp__pay'], name, {}))).toEqual([
    true,
    false,
  ]);
});

test.each([[['Read(*.env)', 'Read(!a.env)']], [['Read([', 7, null]], ['Read'], [undefined]])(
  'the rules %j are left to Claude Code',
  (deny) => expect(denies(deny, 'Read', { file_path: '/srv/shop/a.env' })).toBe(false),
);
