// Random runs of one task. A step becomes a command only once it is known which gates exist.
import fc from 'fast-check';
import * as the from './story.fixture';

const mostly = (usual, ...others) =>
  fc.oneof(
    { weight: 4, arbitrary: fc.constant(usual) },
    { weight: 1, arbitrary: fc.constantFrom(...others) },
  );

const request = fc
  .record({
    ask: mostly(the.ASKS.tool, ...Object.values(the.ASKS)),
    outcome: fc.constantFrom('manual', 'manual', 'review', 'review', 'allow', 'deny'),
    turn: fc.constantFrom(undefined, 't1', 't1', 't2'),
    onBusy: fc.constantFrom(undefined, 'join', 'supersede'),
    timeout: mostly(undefined, { mode: 'hold' }, { mode: 'expire', seconds: 30 }),
    terms: mostly(
      {},
      { quorum: 2 },
      { approvers: ['ann'] },
      { remindAfterSeconds: 1, escalate: { afterSeconds: 30, to: ['sre'] } },
    ),
    key: fc.constantFrom(undefined, 'ann', 'bob'),
    grantOffer: mostly(the.NPM_TEST, null),
    reviewer: mostly({ deadlineSeconds: 30 }, { missing: 'No model.' }),
    more: mostly({}, the.hold('soft'), the.hold('paused'), the.hold('stopped'), { leaseSeconds: 5 }),
  })
  // Policy and the model rule only on what runs.
  .map((each) =>
    ['tool', 'workflow'].includes(each.ask.kind) ? each : { ...each, outcome: 'manual', terms: {} },
  );

const STEPS = {
  open: [
    8,
    ({ request: { more, ...options } }, _, { newId, task }) => the.open(newId, { ...options, ...more, task }),
  ],
  reopen: [
    1,
    ({ isOdd, keyIds, request: { key } }, { id, ask }) =>
      the.open(id, { ask: isOdd ? the.OTHER_ASK : ask, keyIds, key }),
  ],
  approve: [
    6,
    ({ who, isOdd, grant }, { id }) => the.approve(id, { who, grant, note: isOdd ? undefined : 'Yes.' }),
  ],
  reject: [2, ({ who }, { id }) => the.reject(id, { who })],
  review: [3, ({ verdict }, { id }) => the.review(id, verdict)],
  claim: [
    7,
    ({ who, isOdd, keyIds, isRulingChanged }, { id, ask }) =>
      the.claim(id, { ask: isOdd ? the.OTHER_ASK : ask, key: who, keyIds, isRulingChanged }),
  ],
  complete: [2, ({ isOdd }, { id }) => the.complete(id, isOdd ? 'failed' : 'succeeded')],
  withdraw: [1, (_, { id }) => the.withdraw(id)],
  lapse: [1, (_, { id }) => the.lapse(id)],
  tick: [1, (_, { id }) => the.tick(id)],
  reassign: [1, ({ who, isOdd }, { id }) => the.reassign(id, isOdd ? [who] : ['ann', 'bob'])],
  changePolicy: [1, (_, { id }) => the.changePolicy([id])],
  message: [1, () => the.message('Hello.')],
  stop: [1, () => the.stop()],
  restart: [3, () => the.restart()],
  end: [1, () => the.end()],
};

const step = fc.record({
  name: fc.constantFrom(...Object.entries(STEPS).flatMap(([name, [weight]]) => Array(weight).fill(name))),
  // The sums of these land on deadlines exactly, and just short of them.
  waitSeconds: mostly(0, 1, 29, 30, 299, 300, 3600),
  gatesBack: fc.constantFrom(0, 0, 0, 1, 1, 2, 5),
  request,
  who: fc.constantFrom('ann', 'bob'),
  verdict: fc.constantFrom('approve', 'deny', 'deny', 'escalate'),
  grant: mostly(false, true),
  isOdd: mostly(false, true),
  keyIds: mostly(['k1'], ['k1'], ['k2']),
  isRulingChanged: mostly(false, false, true),
});

export const runs = fc.record({
  task: fc.record({ unattended: mostly(false, true) }),
  steps: fc.array(step, { maxLength: 60, size: 'max' }),
});

export function commandOf(step, gates, task) {
  const gate = gates.at(-1 - (step.gatesBack % gates.length));
  return STEPS[gate ? step.name : 'open'][1](step, gate, { newId: `g${gates.length}`, task });
}
