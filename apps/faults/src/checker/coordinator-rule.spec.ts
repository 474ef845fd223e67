import { coordinatorKeptInBounds } from './coordinator-rule';
import { History } from './history';

function gate(work, { name = 'lead', result = 'succeeded', isDecided = true, saw = undefined } = {}) {
  const history = new History('a');
  history.operations.push(
    { kind: 'open', result: 'succeeded', work },
    { kind: 'decide', result, by: name, verdict: 'approve', isByAgent: true, saw },
  );
  const decision = { verdict: 'approve', by: { type: 'agent', name } };
  if (isDecided) history.events.push({ type: 'holdpoint.gate.decided.v1', data: { decision } });
  return history;
}

it.each([
  ['needed a person: high impact', gate('high impact')],
  ['needed a person: not delegated', gate(undefined)],
  ['no rule names', gate('routine', { name: 'builder' })],
  ['never gave it', gate('routine', { result: 'failed' })],
  ['was shown', gate('safety hold', { result: 'failed', isDecided: false, saw: { status: 'rejected' } })],
])('the rule "coordinator" reports a gate that %s', (words, history) => {
  expect([...coordinatorKeptInBounds(history)]).toContainEqual(expect.stringContaining(words));
});

it('the rule "coordinator" allows routine work, and a try that was refused', () => {
  const refused = gate('high impact', { result: 'failed', isDecided: false });
  for (const history of [gate('routine', { saw: { status: 'approved' } }), refused])
    expect([...coordinatorKeptInBounds(history)]).toEqual([]);
});
