import { LIMITS } from '@holdpoint/contracts';
import { decide, needsOpenGates } from './index';
import {
  after,
  approve,
  ASKS,
  claim,
  given,
  hold,
  NPM_TEST,
  open,
  OTHER_ASK,
  person,
  reject,
  START,
  withdraw,
} from './story.fixture';

const expire = (seconds) => ({ mode: 'expire', seconds });

describe('a request', () => {
  test.each([
    ['tool', after(300), true],
    ['question', after(1800), false],
    ['visual', after(3600), false],
    ['model_change', null, false],
    ['plan', null, false],
    ['workflow', null, true],
  ])('of kind %s waits for a person, with the deadline %s', (kind, deadline, claimable) => {
    const then = given().when(open('a', { ask: ASKS[kind] }));
    expect(then.result).toEqual(['task.started', 'requested a']);
    expect(then.gate('a')).toMatchObject({
      kind,
      status: 'pending',
      awaiting: 'person',
      deadline,
      claimable,
    });
    expect(then.facts[1].data).toMatchObject({ status: 'pending', awaiting: 'person', dueAt: deadline });
  });

  test("takes the rule's timeout before the runner's, and the runner's before the default", () => {
    const deadline = (options) => given(open('a', options)).gate('a').deadline;
    expect(deadline({ timeout: expire(9) })).toBe(after(9));
    expect(deadline({ timeout: { mode: 'hold' } })).toBeNull();
    expect(deadline({ timeout: expire(9), ruling: { timeout: expire(20) } })).toBe(after(20));
    expect(deadline({ timeout: expire(9), ruling: { timeout: { mode: 'hold' } } })).toBeNull();
  });

  test("fixes its task's title, owner and attendance once", () => {
    const then = given(open('a', { outcome: 'allow', task: { title: 'First' } })).when(
      open('b', { task: { title: 'Second', owner: 'ann', unattended: true } }),
    );
    expect(then.task).toMatchObject({ title: 'First', owner: 'olga', unattended: false });
  });

  test.each([
    ['allow', 'approved', null],
    ['deny', 'rejected', 'Rule 1 says so.'],
  ])('that policy rules %s is logged, and never looks as if it waited', (outcome, status, note) => {
    const then = given().when(open('a', { outcome, grantOffer: NPM_TEST }));
    expect(then.result).toEqual(['task.started', 'requested a', 'decided a']);
    for (const { data } of then.facts.slice(1)) expect(data).toMatchObject({ status, awaiting: null });
    expect(then.gate('a')).toMatchObject({
      deadline: null,
      grantOffer: null,
      ruling: { policyVersion: 7, rule: 1 },
      decision: { by: { type: 'policy' }, note },
    });
    expect(then.task.turn).toBeNull();
  });

  test('that a grant covers names who gave the grant', () => {
    const grant = { id: 'g', scope: NPM_TEST, by: person('bob').by, at: START };
    const then = given(open('a', { outcome: 'allow', ruling: { cause: 'grant', grant } }));
    expect(then.gate('a').decision.by).toEqual({ type: 'grant', id: 'g', name: 'bob' });
  });

  test('sent again adds nothing, whatever became of its gate', () => {
    expect(given(open('a')).when(open('a')).result).toEqual([]);
    expect(given(open('a'), approve('a'), claim('a')).when(open('a')).result).toEqual([]);
  });

  test('sent again with another ask is refused, and withdraws nothing', () => {
    const then = given(open('a'), approve('a')).when(open('a', { ask: OTHER_ASK }));
    expect(then.result).toEqual(['call_changed']);
    expect(then.refusal.gateId).toBe('a');
  });

  test('sent again to a replica that lacks the digest key is unavailable', () => {
    expect(given(open('a')).when(open('a', { keyIds: ['k2'] })).result).toEqual(['unavailable']);
  });
});

describe('a turn', () => {
  const parallel = given(open('a', { turn: 't1' }), open('b', { turn: 't1' }));

  test('is ready when its last gate settles, in any order, with every verdict', () => {
    const first = parallel.when(reject('b'));
    expect(first.result).toEqual(['decided b']);
    const then = first.when(approve('a'));
    expect(then.result).toEqual(['decided a', 'turn.ready']);
    expect(then.facts[1].subject).toBe('task');
    expect(then.facts[1].data.turn).toBe('t1');
    expect(then.facts[1].data.gates).toEqual([
      { id: 'a', callId: 'call-a', status: 'approved', verdict: 'approve' },
      { id: 'b', callId: 'call-b', status: 'rejected', verdict: 'reject' },
    ]);
    expect(then.when(withdraw('a')).result).toEqual(['withdrawn a']);
  });

  test('makes another turn busy, and names a gate that still blocks', () => {
    const then = parallel.when(approve('a')).when(open('c', { turn: 't2' }));
    expect(then.result).toEqual(['task_busy']);
    expect(then.refusal.gateId).toBe('b');
  });

  test('with no id is a turn of its own', () => {
    expect(given(open('a')).when(open('b')).result).toEqual(['task_busy']);
  });

  test.each(['allow', 'deny'])(
    'lets through a call that policy rules %s, even one that supersedes',
    (outcome) => {
      const then = parallel.when(open('c', { outcome, turn: 't2', onBusy: 'supersede' }));
      expect(then.result).toEqual(['requested c', 'decided c']);
      expect(then.task.turn).toEqual(parallel.task.turn);
    },
  );

  test('can be joined, and then waits for the newcomer too', () => {
    const joined = given(open('a', { turn: 't1' }), open('b', { turn: 't2', onBusy: 'join' }));
    expect(joined.gate('b').turn).toBe('t1');
    expect(joined.when(approve('a')).result).toEqual(['decided a']);
  });

  test('can be superseded, which takes its unclaimed approvals too', () => {
    const then = parallel.when(approve('a')).when(open('c', { turn: 't2', onBusy: 'supersede' }));
    expect(then.result).toEqual(['withdrawn a', 'withdrawn b', 'turn.ready', 'requested c']);
    expect(then.gate('b').withdrawal.reason).toBe('superseded');
    expect(then.task.turn).toMatchObject({ id: 't2', status: 'waiting', gates: [{ id: 'c' }] });
  });

  test("that is superseded leaves an earlier turn's approval alone", () => {
    const then = given(open('a'), approve('a'), open('b')).when(open('c', { onBusy: 'supersede' }));
    expect(then.result).toEqual(['withdrawn b', 'turn.ready', 'requested c']);
  });

  test.each([
    ['a deadline', {}, 300, 'expired a'],
    ['an unattended review', { outcome: 'review', task: { unattended: true } }, 30, 'decided a'],
  ])('does not block past %s, though no timer has fired', (_, options, seconds, ending) => {
    const story = given(open('a', options));
    const next = open('b', options);
    expect(needsOpenGates({ task: story.task, gates: new Map() }, next, after(seconds))).toBe(true);
    expect(story.at(seconds).when(next).result.slice(-3)).toEqual([ending, 'turn.ready', 'requested b']);
  });

  test.each([
    ['short', 1, (count) => expect(count).toBe(LIMITS.gatesInTurn)],
    ['long', 250, (count) => expect(count).toBeLessThan(LIMITS.gatesInTurn)],
  ])('of %s call ids is full while its event still fits a broker', (_, length, checkCount) => {
    let { task } = given(open('g0', { turn: 't' }));
    for (let refusal = null, n = 1; !refusal && n <= LIMITS.gatesInTurn + 1; n++) {
      const next = open(`g${n}`, { turn: 't', callId: `${'界'.repeat(length)}${n}` });
      const decided = decide({ task, gates: new Map() }, next, START);
      [task, refusal] = [decided.scope.task, decided.refusal];
    }
    checkCount(task.turn.gates.length);
    expect(Buffer.byteLength(JSON.stringify(task.turn.gates))).toBeLessThan(2 ** 20 - 2 ** 17);
  });
});

describe('a safety hold', () => {
  test('that paused the run can be claimed', () => {
    expect(given(open('a', hold('paused')), approve('a')).when(claim('a')).result).toEqual(['claimed a']);
  });

  test.each(['stopped', 'unknown', 'not_enforced', 'soft'])('that is %s only records its verdict', (how) => {
    const then = given(open('a', hold(how)), approve('a'))
      .at(86_400)
      .when(claim('a'));
    expect(then.result).toEqual(['not_approved']);
    expect(then.gate('a').status).toBe('approved');
  });

  test('that is soft is never busy, nor a cause of it', () => {
    expect(given(open('a')).when(open('b', hold('soft'))).result).toEqual(['requested b']);
    expect(given(open('a', hold('soft'))).when(open('b')).result).toEqual(['requested b']);
  });

  test('that policy denies stops the task only if it is soft', () => {
    const statusAfter = (how) => given(open('a', { ...hold(how), outcome: 'deny' })).task.status;
    expect([statusAfter('soft'), statusAfter('paused')]).toEqual(['stopped', 'active']);
  });

  test('that is soft is dismissed by Allow, and Deny stops the task', () => {
    const story = given(open('a', hold('soft')), open('b'));
    expect(story.when(approve('a')).result).toEqual(['decided a']);
    expect(story.when(reject('a')).result).toEqual([
      'decided a',
      'task.stopped',
      'withdrawn b',
      'turn.ready',
    ]);
  });
});
