import { asking, DANGER, grantOf, HOLD, mcp, policy, shell, tool } from './call.fixture';
import { grantOffer, ruleOn } from './index';

const manual = policy('manual');
const offer = (call, under = manual) => grantOffer(call, ruleOn(call, under, []));
const covers = (scope, call, under = manual) => ruleOn(call, under, [grantOf(scope)]).cause === 'grant';

it('covers the same program and subcommand of a shell, and no other line', () => {
  const scope = offer(shell('git commit'));
  expect(scope).toEqual({ type: 'tool', tool: 'Bash', server: null, command: 'git commit' });
  expect(covers(scope, shell('git commit'))).toBe(true);
  for (const call of [
    shell('git push'),
    shell('git'),
    shell(null),
    shell('git commit', { findings: [DANGER] }),
  ])
    expect(covers(scope, call)).toBe(false);
});

it('never lets a grant for a whole tool cover a shell of that name', () => {
  const whole = { type: 'tool', tool: 'Bash', server: null, command: null };
  for (const call of [shell(null), shell('ls')]) expect(covers(whole, call)).toBe(false);
});

it.each([
  tool('PowerShell', { command: 'npm test' }),
  tool('python', { input: 'print(1)' }),
  tool('execute_code', { code: 'print(1)' }),
  mcp('desktop', 'start_process', { cmd: ['npm', 'test'] }),
  tool('Write', { file_path: '/srv/app/.git/hooks/pre-commit' }),
])('is neither offered nor honoured for a call of $ask.name that could run anything', (call) => {
  const { name, server = null } = call.ask;
  expect(offer(call)).toBeNull();
  expect(covers({ type: 'tool', tool: name, server, command: null }, call)).toBe(false);
});

it("is offered for a file tool's own command, and for reading what runs code", () => {
  expect(offer(tool('str_replace_editor', { command: 'create', path: '/srv/a.ts' }))).not.toBeNull();
  expect(offer(tool('Read', { file_path: '/etc/hosts' }))).not.toBeNull();
});

it("covers one server's tool only", () => {
  const covered = [mcp('wiki', 'list'), mcp('tracker', 'list'), mcp('wiki', 'purge'), tool('list')].map(
    (call) => covers(offer(mcp('wiki', 'list')), call),
  );
  expect(covered).toEqual([true, false, false, false]);
});

it.each([{ approvers: ['ops'] }, { quorum: 2 }, { barOwner: true }])(
  'is neither offered nor honoured with %j',
  (terms) => {
    const strict = policy('manual', [{ tool: 'pay', ruling: 'manual', ...terms }]);
    expect(offer(tool('pay'), strict)).toBeNull();
    expect(covers(offer(tool('pay')), tool('pay'), strict)).toBe(false);
  },
);

it.each([
  ['danger', shell('rm', { findings: [DANGER] }), manual],
  ['a safety hold', tool('pay', {}, { safetyHold: HOLD }), manual],
  ['high-impact delegation', tool('pay', {}, { delegation: { fromAgent: 'a' }, impacts: ['legal'] }), manual],
  ['a failed condition', tool('pay'), policy('manual', [{ when: 'args.x', ruling: 'allow' }])],
  ['a shell with no scope', shell(null), manual],
  ['a workflow', asking({ kind: 'workflow', workflow: 'a', step: 'b' }), manual],
  ['a call that is settled at once', tool('pay'), policy('allow')],
])('is not offered for %s', (_, call, under) => expect(offer(call, under)).toBeNull());

it('lets accept_edits cover the built-in editing tools, short of files that run code', () => {
  const path = { file_path: '/srv/app/a.ts' };
  for (const name of ['Edit', 'Write', 'MultiEdit', 'write_file'])
    expect(covers({ type: 'edits' }, tool(name, path))).toBe(true);
  const hook = tool('Write', { file_path: '/srv/app/.git/hooks/pre-commit' });
  for (const call of [tool('Read', path), mcp('files', 'Edit', path), shell('sed'), hook])
    expect(covers({ type: 'edits' }, call)).toBe(false);
});

it("keeps the system's folders out of accept_edits, unless the task works in one", () => {
  const coversEdit = (file_path, cwd = '/home/u/app') =>
    covers({ type: 'edits' }, asking({ kind: 'tool', name: 'Write', args: { file_path }, context: { cwd } }));
  const outside = [
    '/etc/cron.d/x',
    '../../../usr/local/bin/git',
    '/lib64/x.so',
    '/private/etc/hosts',
    '/home/u/.bash_aliases',
    '/Users/u/Library/LaunchAgents/x.plist',
  ];
  expect(outside.filter((path) => coversEdit(path))).toEqual([]);
  for (const path of ['etc/a.conf', 'bin/a', '/usr/src/app/a.ts', '/tmp/a'])
    expect(coversEdit(path)).toBe(true);
  expect(coversEdit('index.html', '/usr/share/nginx/html')).toBe(true);
});
