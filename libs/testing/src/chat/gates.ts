import type { Decision, Gate } from '@holdpoint/contracts';

export const AT = '2030-01-01T09:00:00.000Z';
export const TASK = { id: '9xq2aaaabbbb', key: 'run-42', title: 'Fix the login page' };

const nulls = <Key extends string>(...keys: Key[]) =>
  Object.fromEntries(keys.map((key) => [key, null])) as Record<Key, null>;

/** A gate that waits for any approver, for a card that is rendered without a server. */
export const aGate = (fields: Partial<Gate> & Pick<Gate, 'ask'>): Gate => ({
  ...nulls('turn', 'intent', 'deadline', 'decision', 'claim', 'withdrawal', 'userRequest', 'delegation'),
  ...nulls('safetyHold', 'review', 'advice', 'grantOffer', 'claimBy', 'leaseSeconds', 'runnerSeenAt'),
  id: 'k3f9aaaabbbb',
  version: 1,
  agent: 'coder',
  owner: 'admin',
  stuck: null,
  task: TASK,
  callId: 'call-1',
  kind: fields.ask.kind,
  requestedAt: AT,
  status: 'pending',
  awaiting: 'person',
  claimable: true,
  labels: {},
  boundaries: [],
  impacts: [],
  risk: { level: 'other', reasons: [], findings: [] },
  ruling: {
    ...nulls('rule', 'grant'),
    outcome: 'manual',
    cause: 'default',
    reason: '',
    policy: 'interactive',
    policyVersion: 1,
  },
  approval: {
    ...nulls('approvers', 'remindAfterSeconds', 'escalate', 'remindedAt', 'escalatedAt', 'raised'),
    quorum: 1,
    barOwner: false,
    votes: [],
  },
  ...fields,
});

export const aDecision = (fields: Partial<Decision>): Decision => ({
  ...nulls('note', 'answers', 'mode', 'onBehalfOf'),
  verdict: 'approve',
  by: { type: 'person', id: 'p0', name: 'admin' },
  via: 'cli',
  at: AT,
  grant: false,
  masked: false,
  ...fields,
});
