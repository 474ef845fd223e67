import { asking, DANGER, grantOf, HOLD, mcp, policy, shell, tool } from './call.fixture';
import { grantOffer, initialPolicy, ruleOn } from './index';

const manual = policy('manual');
const offer = (call, under = manual) => grantOffer(call, ruleOn(call, under, []));
const covers = (scope, call, under = manual) => ruleOn(call, under, [grantOf(scope)]).cause === 'grant';

it('covers what the call did, and no other line', () => {
  const scope = offer(shell('git commit'));
  expect(scope).toMatchObject({ type: 'tool', tool: 'Bash', server: null, command: 'git commit' });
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
  const path = { file_path: 'a.ts' };
  for (const name of ['Edit', 'Write', 'MultiEdit', 'write_file'])
    expect(covers({ type: 'edits' }, tool(name, path))).toBe(true);
  const hook = tool('Write', { file_path: '/srv/app/.git/hooks/pre-commit' });
  for (const call of [tool('Read', path), mcp('files', 'Edit', path), shell('touch a'), hook])
    expect(covers({ type: 'edits' }, call)).toBe(false);
});

it('keeps accept_edits in the project, even one in a system folder', () => {
  const coversEdit = (file_path, cwd = '/home/u/app') =>
    covers({ type: 'edits' }, asking({ kind: 'tool', name: 'Write', args: { file_path }, context: { cwd } }));
  const outside = [
    '/etc/cron.d/x',
    '/usr/src/app/a.ts',
    '/tmp/a',
    '../../../usr/local/bin/git',
    '/lib64/x.so',
    '/private/etc/hosts',
    '/home/u/.bash_aliases',
    '/Users/u/Library/LaunchAgents/x.plist',
  ];
  expect(outside.filter((path) => coversEdit(path))).toEqual([]);
  for (const path of ['etc/a.conf', 'bin/a']) expect(coversEdit(path)).toBe(true);
  expect(coversEdit('index.html', '/usr/share/nginx/html')).toBe(true);
});

const coding = { ...initialPolicy('coding'), version: 1 };
const inShop = (command, more = {}, project = 'shop') =>
  asking(
    { kind: 'tool', name: 'Bash', args: { command }, context: { cwd: '/home/dev/shop', project } },
    more,
  );

describe('policy and grants together', () => {
  it('cover a call only when every effect is covered, and say which grants that took', () => {
    const grants = ['npm test', 'git add .'].map((command) => ({
      ...grantOf(offer(inShop(command), coding)),
      id: command,
    }));
    const call = inShop('npm test > out.log && git commit -am x');
    expect(ruleOn(call, coding, grants)).toMatchObject({
      cause: 'grant',
      grantIds: ['npm test', 'git add .'],
      uncovered: [],
    });
    const partly = ruleOn(call, coding, grants.slice(0, 1));
    expect(partly).toMatchObject({ outcome: 'manual', grant: null, uncovered: [{ kind: 'git' }] });
    expect(grantOffer(call, partly).effects).toEqual(partly.uncovered);
  });

  it('give a call the strictest ruling of any of its effects, and the terms of every rule that asks', () => {
    const rules = [
      { when: "effect.kind == 'check'", ruling: 'manual', quorum: 2 },
      { when: "effect.kind == 'send'", ruling: 'deny' },
      { when: "effect.kind == 'git'", ruling: 'manual' },
    ];
    const rule = (command) => ruleOn(inShop(command), policy('allow', rules), []);
    expect(rule('npm test; curl -d x https://example.com')).toMatchObject({ outcome: 'deny', rule: 2 });
    expect(rule('npm test; git add .; ls')).toMatchObject({ outcome: 'manual', terms: { quorum: 2 } });
    expect(rule('ls')).toMatchObject({ outcome: 'allow', cause: 'default' });
  });

  it('keep a grant of 0.1.0 from the hosts, folders and packages that it never named', () => {
    const old = (scope, command) =>
      covers({ type: 'tool', tool: 'Bash', server: null, command: scope }, inShop(command));
    expect([old('cp', 'cp a b'), old('npm test', 'npm test')]).toEqual([true, true]);
    expect([
      old('cp', 'cp a ~/notes/b'),
      old('git push', 'git push origin main'),
      old('curl', 'curl example.com'),
      old('npm install', 'npm install x'),
    ]).not.toContain(true);
  });
});

describe('a lasting grant', () => {
  const lasting = (command, under = coding) => [
    { ...grantOf(offer(inShop(command), under)), project: 'shop' },
  ];
  const causeOf = (call, under = coding, grants = lasting('npm test')) => ruleOn(call, under, grants).cause;
  const asks = policy('manual', [{ tool: 'Bash', ruling: 'manual' }]);

  it('holds in its own project, and gives way to a rule, a default of deny and danger', () => {
    expect(causeOf(inShop('npm test'))).toBe('grant');
    expect(causeOf(inShop('npm test', {}, 'blog'))).toBe('default');
    expect(causeOf(inShop('npm test'), asks)).toBe('rule');
    expect(ruleOn(inShop('npm test'), policy('deny'), lasting('npm test')).outcome).toBe('deny');
    expect(causeOf(inShop('npm test; cat .env'))).toBe('danger');
  });

  it('gives way to a plan that asks about edits', () => {
    const planned = { task: { ...inShop('').task, mode: 'ask_edits' } };
    expect(causeOf(inShop('touch a', planned), manual, lasting('touch a', manual))).toBe('default');
  });

  it('is offered only where it would hold', () => {
    expect(offer(inShop('npm test'), coding).lasting).toBe(true);
    const offers = [offer(inShop('npm test'), asks), offer(shell('npm test')), offer(inShop('sh /tmp/a.sh'))];
    expect(offers.map((each) => each.lasting)).toEqual([false, false, false]);
  });
});
