import { initialPolicy } from '@holdpoint/policy';
import { Habits } from './habits';

function rulesFor(name, args, impacts = []) {
  const policy = { ...initialPolicy(), interactive: { default: 'manual', rules: [] }, version: 1 };
  const habits = new Habits(policy);
  const call = {
    ask: { kind: 'tool', name, args, context: { cwd: '/srv/app' } },
    inspection: { readOnly: false, findings: [], boundaries: [], shell: null },
    agent: 'default',
    task: { key: 'k', title: null, owner: 'admin', unattended: false },
    labels: {},
    impacts,
    delegation: null,
    safetyHold: null,
  };
  const decision = { verdict: 'approve', by: { type: 'person', name: 'maria' } };
  habits.add({ call, gate: { decision }, wasPing: true });
  return habits.found(1).map(({ rule }) => rule);
}

test.each(['Read', 'Write'])('a rule for %s reaches no further than the working folder', (tool) => {
  expect(rulesFor(tool, { file_path: 'notes.md' })).toEqual([
    { tool, when: expect.stringContaining('file.inWorkingFolder'), ruling: 'allow' },
  ]);
  expect(rulesFor(tool, { file_path: '/etc/hosts' })).toEqual([]);
});

test('work that its runner calls high-impact is no habit', () => {
  expect(rulesFor('pay', {})).toEqual([{ tool: 'pay', ruling: 'allow' }]);
  expect(rulesFor('pay', {}, ['financial'])).toEqual([]);
});
