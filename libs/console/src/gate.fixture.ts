// Gates for this library's tests.
import type { Ask, Decision, Gate } from '@holdpoint/contracts';

export const NOW = new Date('2030-01-01T09:01:00Z');
const ASKED_AT = '2030-01-01T09:00:00.000Z';

export const toolAsk = (args: Extract<Ask, { kind: 'tool' }>['args']): Ask => ({
  kind: 'tool',
  name: 'Bash',
  args,
});

export function aGate(fields: Partial<Gate> = {}): Gate {
  const ask = fields.ask ?? toolAsk({ command: 'make clean' });
  return {
    id: 'k3f9aaaabbbb',
    kind: ask.kind,
    status: 'pending',
    awaiting: 'person',
    version: 1,
    agent: 'default',
    task: { id: '9xq2aaaabbbb', key: 'run-42', title: null },
    owner: 'platform',
    callId: 'call-7',
    turn: null,
    intent: null,
    ask,
    risk: { level: 'other', reasons: [], findings: [] },
    requestedAt: ASKED_AT,
    deadline: null,
    decision: null,
    claim: null,
    withdrawal: null,
    labels: {},
    userRequest: null,
    boundaries: [],
    impacts: [],
    delegation: null,
    safetyHold: null,
    ruling: {
      outcome: 'manual',
      cause: 'default',
      reason: 'No rule matched.',
      policy: 'interactive',
      policyVersion: 1,
      rule: null,
      grant: null,
    },
    review: null,
    advice: null,
    approval: {
      approvers: null,
      quorum: 1,
      barOwner: false,
      remindAfterSeconds: null,
      escalate: null,
      votes: [],
      remindedAt: null,
      escalatedAt: null,
      raised: null,
    },
    stuck: null,
    grantOffer: null,
    claimable: true,
    claimBy: null,
    leaseSeconds: null,
    runnerSeenAt: null,
    ...fields,
  };
}

export function aDecision(fields: Partial<Decision> = {}): Decision {
  return {
    verdict: 'approve',
    by: { type: 'person', id: 'admin-id', name: 'admin' },
    via: 'cli',
    note: null,
    at: ASKED_AT,
    answers: null,
    mode: null,
    grant: false,
    onBehalfOf: null,
    masked: false,
    ...fields,
  };
}
