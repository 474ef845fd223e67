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
  for (const call of [shell(null), shell('ls')]) expect(covers(offer(tool('Bash')), call)).toBe(false);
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
