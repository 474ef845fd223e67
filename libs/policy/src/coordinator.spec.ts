import { asking, HOLD, policy, tool, UNATTENDED } from './call.fixture';
import { checkPolicy, checkWorkspaceRules, ruleOn, rulingChanged } from './index';

const RULE = { tool: '*', ruling: 'manual', coordinator: 'lead' };
const delegation = { fromAgent: 'lead' };
const bash = (command, more?) => tool('Bash', { command }, { delegation, ...more });
const coordinatorOf = (call, rules = [RULE], more?, fallback = 'manual') =>
  ruleOn(call, policy(fallback, rules, more), [], () => 0n).terms.coordinator;
const CHECKS = { when: "effect.kind == 'check'", ruling: 'manual', coordinator: 'lead' };
const TWO = bash('npm test && npm install');

test('a rule leaves routine work to the agent that delegated it', () => {
  expect(coordinatorOf(bash('npm test'))).toBe('lead');
  expect(coordinatorOf(tool('refund', { amount: 5 }, { delegation }))).toBe('lead');
  expect(coordinatorOf(asking({ kind: 'workflow', workflow: 'a', step: 'b' }, { delegation }))).toBe('lead');
  expect(coordinatorOf(TWO, [CHECKS, { tool: 'Bash', ruling: 'allow' }])).toBe('lead');
  expect(coordinatorOf(TWO, [CHECKS], {}, 'allow')).toBe('lead');
});

test.each([
  ['work that was not delegated', bash('npm test', { delegation: null })],
  ['work that another agent delegated', bash('npm test', { delegation: { fromAgent: 'other' } })],
  ['its own call', bash('npm test', { agent: 'lead' })],
  ['danger', bash('terraform destroy')],
  ['a safety hold', bash('npm test', { safetyHold: HOLD })],
  ['high-impact work', bash('npm test', { impacts: ['financial'] })],
  ['an effect that asks every time', bash('git push origin main')],
  ["what the agent's own permissions ask", bash('npm test', { ownCheck: 'ask' })],
  ['an unattended task', bash('npm test', { task: UNATTENDED })],
  ['a plan', asking({ kind: 'plan', text: 'Plan' }, { delegation })],
  ['an effect that is left to the default', TWO, [CHECKS]],
  ["an effect under a person's rule", TWO, [CHECKS, { tool: 'Bash', ruling: 'manual' }]],
  ["an effect under another's rule", TWO, [CHECKS, { ...RULE, coordinator: 'other' }]],
  ['an effect that is for review', TWO, [CHECKS, { tool: 'Bash', ruling: 'review' }]],
  ['a review', bash('npm test'), [{ ...RULE, ruling: 'review' }]],
  ['a failed condition', bash('npm test'), [{ when: 'args.amount > 5', ruling: 'deny' }, RULE]],
  ['named approvers', bash('npm test'), [{ ...RULE, approvers: ['ana'] }]],
  ['a quorum', bash('npm test'), [{ ...RULE, quorum: 2 }]],
  ['an owner bar', bash('npm test'), [{ ...RULE, barOwner: true }]],
])('it leaves a person %s', (_, call, rules = [RULE]) => {
  expect(coordinatorOf(call, rules)).toBeUndefined();
});

test('so it does under a limit, a rule of the workspace, or danger that the policy switches off', () => {
  const limited = { tool: 'Bash', ruling: 'allow', limit: { max: 1, withinSeconds: 60 } };
  expect(coordinatorOf(TWO, [CHECKS, limited])).toBeUndefined();
  expect(ruleOn(bash('npm test'), policy('manual', [limited, RULE]), [])).toMatchObject({ cause: 'limit' });
  expect(ruleOn(bash('npm test'), policy('manual', [limited, RULE]), []).terms.coordinator).toBeUndefined();
  for (const ruling of ['manual', 'review']) {
    const workspace = { version: 1, rules: [{ tool: 'Bash', ruling }] };
    expect(coordinatorOf(bash('npm test'), [RULE], { workspace })).toBeUndefined();
  }
  const destroy = bash('terraform destroy');
  const ignoreDanger = destroy.inspection.findings.map(({ family }) => family);
  expect(ruleOn(destroy, policy('manual', [RULE], { ignoreDanger }), []).reason).toContain('shows danger');
});

test('to lose its coordinator changes a ruling, and to gain one does not', () => {
  const [left, plain] = [RULE, { tool: '*', ruling: 'manual' }].map((rule) =>
    ruleOn(bash('npm test'), policy('manual', [rule]), []),
  );
  expect([rulingChanged(left, plain), rulingChanged(plain, left)]).toEqual([true, false]);
});

test('a coordinator that could never decide is refused', () => {
  const paths = (rule) => checkPolicy(policy('manual', [rule])).map(({ path }) => path.at(-1));
  expect(paths(RULE)).toEqual([]);
  for (const more of [{ ruling: 'review' }, { ruling: 'allow' }, { quorum: 2 }, { approvers: ['ana'] }])
    expect(paths({ ...RULE, ...more })).toContain('coordinator');
  expect(checkWorkspaceRules([RULE])).toMatchObject([{ path: ['rules', 0, 'coordinator'] }]);
});
