import { inspectCall } from '@holdpoint/inspection';
import { initialPolicy, ruleOn } from '@holdpoint/policy';
import { Habits } from './habits';

const policyOf = (rules) => ({ ...initialPolicy(), interactive: { default: 'manual', rules }, version: 1 });

function callOf(name, args, impacts = []) {
  const ask = { kind: 'tool', name, args, context: { cwd: '/srv/app' } };
  return {
    ask,
    inspection: inspectCall(ask, []),
    agent: 'default',
    task: { key: 'k', title: null, owner: 'admin', unattended: false },
    labels: {},
    impacts,
    delegation: null,
    safetyHold: null,
  };
}
const bash = (command) => callOf('Bash', { command });

function rulesFor(approved, rejected = []) {
  const habits = new Habits(policyOf([]));
  for (const [verdict, calls] of Object.entries({ approve: approved, reject: rejected })) {
    const decision = { verdict, by: { type: 'person', name: 'maria' } };
    for (const call of calls) habits.add({ call, gate: { decision }, wasPing: true });
  }
  return habits.found(1).map(({ rule }) => rule);
}

test.each([
  [callOf('Read', { file_path: 'notes.md' }), callOf('Read', { file_path: '/etc/hosts' })],
  [callOf('Write', { file_path: 'notes.md' }), callOf('Write', { file_path: '/etc/hosts' })],
  [bash('cp a b'), bash('cp a /opt/b')],
  [bash('curl https://example.com/a'), bash('curl https://example.org/a')],
  [bash('npm test'), bash('npm test && curl https://example.com')],
  [callOf('pay', {}), callOf('refund', {})],
])('a suggested rule allows what was approved, and reaches no further (%#)', (approved, further) => {
  const policy = policyOf(rulesFor([approved]));
  expect([approved, further].map((call) => ruleOn(call, policy, []).outcome)).toEqual(['allow', 'manual']);
});

test('work outside the project, or that its runner calls high-impact, is no habit', () => {
  expect(rulesFor([callOf('Read', { file_path: '/etc/hosts' }), callOf('pay', {}, ['financial'])])).toEqual(
    [],
  );
});

test('nor is an effect that was part of any rejected call', () => {
  expect(rulesFor([bash('npm test')], [bash('pytest && curl https://example.com')])).toEqual([]);
});
