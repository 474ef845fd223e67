import { at, Log } from '../log.fixture';

const policyNaming = (coordinator) => ({
  interactive: { rules: [{ coordinator }] },
  unattended: { rules: [] },
});
const save = (log, version, coordinator) =>
  log.add('policy.saved', 'w', { agent: 'worker', version, policy: policyNaming(coordinator) });

function decided({ request = {}, decision = {}, meanwhile = (log) => log } = {}) {
  const log = save(new Log().add('agent.added', 'l', { agent: { id: 'l', name: 'lead' } }), 1, 'lead');
  const gate = { agent: 'worker', task: { id: 't' } };
  log.add('gate.requested', 'g', {
    ...gate,
    ask: { kind: 'tool' },
    inspection: { findings: [], effects: [{ grantable: 'task' }] },
    impacts: [],
    delegation: { fromAgent: 'lead' },
    ruling: { outcome: 'manual', cause: 'rule', terms: { approvers: null, quorum: 1, coordinator: 'lead' } },
    deadline: null,
    claimWithinSeconds: 60,
    ...request,
  });
  const by = { type: 'agent', id: 'l', name: 'lead' };
  return meanwhile(log).add('gate.decided', 'g', {
    ...gate,
    decision: { verdict: 'approve', by, at: at(1), ...decision },
  });
}

test("a coordinator's verdict verifies, also under the older policy of a pinned task", async () => {
  const pinned = (log) => save(log.add('task.pinned', 't', { policyVersion: 1 }), 2, undefined);
  for (const log of [decided(), decided({ meanwhile: pinned })])
    expect((await log.verify()).faults).toEqual([]);
});

test.each([
  ['high-impact', { request: { impacts: ['financial'] } }],
  ['high-impact', { request: { impacts: ['financial'] }, decision: { verdict: 'reject' } }],
  ['did not delegate', { request: { delegation: null } }],
  ['shows danger', { request: { inspection: { findings: [{}] } } }],
  ['not left to that agent', { decision: { by: { type: 'agent', id: 'w', name: 'worker' } } }],
  ['more than a verdict', { decision: { grant: true } }],
  ['escalated', { meanwhile: (log) => log.add('gate.escalated', 'g', { to: [] }) }],
  ['not left to', { meanwhile: (log) => log.add('gate.reassigned', 'g', { approvers: ['ana'], quorum: 1 }) }],
  ['policy in force does not name', { meanwhile: (log) => save(log, 2, 'other') }],
  ['did not have', { meanwhile: (log) => log.add('agent.removed', 'l', { name: 'lead' }) }],
  ['did not have', { decision: { by: { type: 'agent', id: 'forged', name: 'lead' } } }],
])("an agent's verdict is a broken promise: %s (%#)", async (words, story) => {
  expect((await decided(story).verify()).faults).toMatchObject([
    { kind: 'broken_promise', message: expect.stringContaining(words) },
  ]);
});
