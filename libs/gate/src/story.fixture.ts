import { canonicalJson, isGateEvent } from '@holdpoint/contracts';
import { decide, evolveGate, evolveTask, secondsAfter } from './index';

export const START = '2030-01-01T00:00:00.000Z';
export const after = (seconds) => secondsAfter(START, seconds);

export const person = (name) => ({ by: { type: 'person', id: `id-${name}`, name }, via: 'api' });
export const rosterOf = (...names) => ({
  people: [...new Set(names)].map((name) => ({ id: `id-${name}`, name, roles: ['approver'], agents: 'all' })),
  groups: [],
  removed: [],
  absences: [],
});
const AGENT = { by: { type: 'agent', id: 'id-ci', name: 'ci' }, via: 'api' };

export const ASKS = {
  tool: { kind: 'tool', name: 'Bash', args: { n: 5 } },
  question: {
    kind: 'question',
    questions: [
      { id: 'where', text: 'Where to?', options: [{ label: 'staging' }, { label: 'production' }] },
      { id: 'checks', text: 'Which checks?', multiple: true },
    ],
  },
  visual: { kind: 'visual', captures: [{ label: 'Login' }] },
  model_change: { kind: 'model_change', from: 'large', to: 'small' },
  plan: { kind: 'plan', text: 'Mend the login page.' },
  workflow: { kind: 'workflow', workflow: 'release', step: 'sign-off' },
};
export const OTHER_ASK = { kind: 'tool', name: 'Bash', args: { n: 999 } };
export const NPM_TEST = { type: 'tool', tool: 'Bash', server: null, command: 'npm test' };

/** The aggregate only compares digests, so the value can stand for its own. */
export const digests = (value, keyIds = ['k1']) =>
  keyIds.map((keyId) => ({ form: 1, keyId, value: `${keyId} ${canonicalJson(value)}` }));

/** A request for a tool call that policy sends to a person. Other options are the request's own fields. */
export function open(gateId, options = {}) {
  const { ask = ASKS.tool, outcome = 'manual', ruling, terms, task, keyIds, key, ...more } = options;
  const { grantOffer = null, reviewer = { deadlineSeconds: 30 }, ...request } = more;
  return {
    type: 'open',
    ...AGENT,
    gateId,
    taskId: 'task',
    defaultOwner: 'olga',
    request: { task: { key: 'run', ...task }, callId: `call-${gateId}`, ask, ...request },
    askDigests: digests(ask, keyIds),
    keyDigests: key && digests(key, keyIds),
    inspection: { readOnly: false, findings: [], boundaries: [], shell: null },
    risk: { level: 'other', reasons: [], findings: [] },
    ruling: {
      outcome,
      cause: 'rule',
      reason: 'Rule 1 says so.',
      policy: 'interactive',
      policyVersion: 7,
      rule: 1,
      grant: null,
      timeout: null,
      terms: {
        approvers: null,
        quorum: 1,
        barOwner: false,
        remindAfterSeconds: null,
        escalate: null,
        ...terms,
      },
      ...ruling,
    },
    grantOffer,
    claimWithinSeconds: 3600,
    reviewer,
  };
}

const verdictOf =
  (verdict) =>
  (gateId, { who = 'ann', ...more } = {}) => ({
    type: 'decide',
    ...person(who),
    gateId,
    verdict,
    roles: ['approver'],
    agents: 'all',
    groups: [],
    masked: false,
    ...more,
  });
export const approve = verdictOf('approve');
export const reject = verdictOf('reject');

export const claim = (gateId, { ask = ASKS.tool, key = 'first', keyIds, isRulingChanged = false } = {}) => ({
  type: 'claim',
  ...AGENT,
  gateId,
  askDigests: digests(ask, keyIds),
  keyDigests: digests(key, keyIds),
  isRulingChanged,
});
export const complete = (gateId, result = 'succeeded', summary?) => ({
  type: 'complete',
  gateId,
  result,
  summary,
});
export const withdraw = (gateId, note?) => ({ type: 'withdraw', ...AGENT, gateId, note });
export const lapse = (gateId) => ({ type: 'lapse', gateId });
export const tick = (gateId) => ({ type: 'tick', gateId });
export const review = (gateId, verdict) => ({
  type: 'review',
  gateId,
  review: { verdict, reason: 'Judged.', model: 'judge', usage: { inputTokens: 10, outputTokens: 2 } },
});
export const reassign = (gateId, approvers, quorum?) => ({
  type: 'reassign',
  ...person('admin'),
  gateId,
  approvers,
  quorum,
  reason: 'On leave.',
  roster: rosterOf('ann', 'bob', 'cho', 'olga', ...approvers),
});
export const recheck = (gateId, roster) => ({ type: 'recheck', gateId, roster });
export const stop = (note?) => ({ type: 'stop', ...person('ann'), note });
export const restart = () => ({ type: 'restart', ...AGENT });
export const end = () => ({ type: 'end', ...AGENT });
export const message = (text, more?) => ({
  type: 'message',
  ...person('ann'),
  messageId: 'm1',
  text,
  masked: false,
  ...more,
});
export const revoke = (grantId) => ({ type: 'revoke', ...person('ann'), grantId });
export const changePolicy = (changedGateIds, pin?) => ({
  type: 'changePolicy',
  ...person('admin'),
  changedGateIds,
  pin,
});
export const hold = (enforcement) => ({
  safetyHold: { reason: 'Looks like a leak.', enforcement },
  ruling: { cause: 'safety_hold', timeout: { mode: 'hold' } },
});

export function fold(facts) {
  const scope = { task: null, gates: new Map() };
  for (const fact of facts) {
    scope.task = evolveTask(scope.task, fact);
    if (isGateEvent(fact)) scope.gates.set(fact.subject, evolveGate(scope.gates.get(fact.subject), fact));
  }
  return scope;
}

/** `holdpoint.gate.decided.v1` of gate `a` is "decided a", and `holdpoint.turn.ready.v1` is "turn.ready". */
export function nameOf(fact) {
  const [, topic, what] = fact.type.split('.');
  return isGateEvent(fact) ? `${what} ${fact.subject}` : `${topic}.${what}`;
}

/** The events that these commands leave. `when` decides one more, on the state folded from those events alone. */
export function given(...commands) {
  const story = storyOf([], START);
  return commands.reduce((before, command) => {
    const next = before.when(command);
    if (next.refusal) throw new Error(`The given ${command.type} was refused: ${next.refusal.detail}`);
    return next;
  }, story);
}

function storyOf(log, now, { facts = [], refusal = null } = {}) {
  const scope = fold(log);
  return {
    facts,
    events: facts.map(nameOf),
    refusal,
    /** The refusal's code, if any, and then the new events. */
    result: [...(refusal ? [refusal.code] : []), ...facts.map(nameOf)],
    scope,
    task: scope.task,
    gate: (id) => scope.gates.get(id),
    at: (seconds) => storyOf(log, after(seconds)),
    when(command) {
      const decided = decide(scope, command, now);
      return storyOf([...log, ...decided.facts], now, decided);
    },
  };
}
