import {
  after,
  approve,
  ASKS,
  claim,
  complete,
  given,
  hold,
  lapse,
  open,
  OTHER_ASK,
  reject,
  restart,
  stop,
  withdraw,
} from './story.fixture';

const approved = given(open('a'), approve('a'));
const claimed = approved.when(claim('a'));

describe('a claim', () => {
  test.each(['tool', 'workflow'])('uses up an approved %s, so that a second attempt does not run', (kind) => {
    const ask = ASKS[kind];
    const then = given(open('a', { ask }), approve('a')).at(5).when(claim('a', { ask }));
    expect(then.result).toEqual(['claimed a']);
    expect(then.gate('a')).toMatchObject({ status: 'claimed', claim: { at: after(5), outcome: null } });
    expect(then.when(claim('a', { ask, key: 'second' })).result).toEqual(['already_claimed']);
  });

  test.each(['question', 'visual', 'model_change', 'plan'])('is refused on a %s', (kind) => {
    const ask = ASKS[kind];
    const then = given(open('a', { ask, ...hold('paused') }), approve('a', { note: 'Yes.' })).when(
      claim('a', { ask }),
    );
    expect(then.result).toEqual(['not_approved']);
    expect(then.refusal.detail).toContain(`${kind} gate cannot be claimed`);
  });

  test('of another ask is refused and logged, and the approval is gone', () => {
    const then = approved.when(claim('a', { ask: OTHER_ASK }));
    expect(then.result).toEqual(['call_changed', 'withdrawn a']);
    expect(then.gate('a').withdrawal.reason).toBe('call_changed');
    expect(then.when(claim('a')).result).toEqual(['not_approved']);
  });

  test('is checked for an earlier claim, then for an approval, and only then for its ask', () => {
    const changed = claim('a', { ask: OTHER_ASK });
    expect(claimed.when(changed).result).toEqual(['already_claimed']);
    for (const story of [given(open('a')), given(open('a'), reject('a')), given(open('a'), withdraw('a'))]) {
      expect(story.when(changed).result).toEqual(['not_approved']);
    }
  });

  test('is answered again for a lost reply, until there is an outcome or a stop', () => {
    expect(claimed.at(86_400).when(claim('a')).result).toEqual([]);
    const stopped = claimed.when(stop());
    for (const story of [claimed.when(complete('a', 'failed')), stopped, stopped.when(restart())]) {
      expect(story.when(claim('a')).result).toEqual(['already_claimed']);
    }
  });

  test('is answered again after a stop that came before it', () => {
    const story = given(open('z'), stop(), restart(), open('a'), approve('a'), claim('a'));
    expect(story.when(claim('a')).result).toEqual([]);
  });

  test('must come within an hour of the approval, not of the request', () => {
    const story = given(open('a')).at(100).when(approve('a'));
    expect(story.facts[0].data.dueAt).toBe(after(3700));
    expect(story.at(3699).when(claim('a')).result).toEqual(['claimed a']);
    const late = story.at(3700).when(claim('a'));
    expect(late.result).toEqual(['not_approved', 'withdrawn a']);
    expect(late.gate('a').withdrawal).toMatchObject({ reason: 'unclaimed', by: { type: 'system' } });
  });

  test('that policy now rules otherwise on withdraws the approval', () => {
    const then = approved.when(claim('a', { isRulingChanged: true }));
    expect(then.result).toEqual(['not_approved', 'withdrawn a']);
    expect(then.gate('a').withdrawal.reason).toBe('policy_changed');
  });

  test('on a replica that lacks the digest key is unavailable, and withdraws nothing', () => {
    for (const story of [approved, claimed]) {
      expect(story.when(claim('a', { keyIds: ['k2'] })).result).toEqual(['unavailable']);
    }
  });

  test('works while keys are being rotated', () => {
    const then = approved.when(claim('a', { keyIds: ['k2', 'k1'] }));
    expect(then.facts[0].data.claimKey.keyId).toBe('k2');
    expect(then.when(claim('a', { keyIds: ['k1', 'k2'] })).result).toEqual([]);
    expect(then.when(claim('a', { keyIds: ['k2'] })).result).toEqual(['unavailable']);
  });
});

describe('an outcome', () => {
  test('is recorded once, even after a stop', () => {
    const then = claimed
      .when(stop())
      .at(9)
      .when(complete('a', 'failed', 'Exit 2'));
    expect(then.gate('a').claim.outcome).toEqual({ result: 'failed', summary: 'Exit 2', at: after(9) });
    expect(then.at(20).when(complete('a', 'failed', 'Exit 2')).result).toEqual([]);
    expect(then.when(complete('a', 'succeeded', 'Exit 2')).result).toEqual(['already_settled']);
  });

  test('needs a claim', () => {
    expect(approved.when(complete('a')).result).toEqual(['not_approved']);
  });
});

describe('a withdrawal', () => {
  test('by the agent takes a pending or unclaimed gate, once', () => {
    for (const story of [given(open('a')), approved]) {
      const then = story.when(withdraw('a', 'Gave up.'));
      expect(then.gate('a').withdrawal).toMatchObject({
        reason: 'agent_ended',
        note: 'Gave up.',
        by: { name: 'ci' },
      });
      expect(then.when(withdraw('a')).result).toEqual([]);
    }
  });

  test('cannot undo a claim, a rejection, an answer or an expiry', () => {
    const answered = given(open('a', { ask: ASKS.plan }), approve('a'));
    for (const story of [claimed, given(open('a'), reject('a')), answered, given(open('a')).at(300)]) {
      expect(story.when(withdraw('a')).refusal.code).toBe('already_settled');
    }
  });

  test('follows a lapsed lease, and only on a pending gate that has one', () => {
    const leased = given(open('a', { leaseSeconds: 10 }));
    expect(leased.when(lapse('a')).gate('a').withdrawal.reason).toBe('runner_lost');
    expect(leased.when(approve('a')).when(lapse('a')).result).toEqual([]);
    expect(given(open('a')).when(lapse('a')).result).toEqual([]);
  });
});

describe('a claim key on a request', () => {
  const allowed = (more?) => open('a', { outcome: 'allow', key: 'first', ...more });
  const atOnce = given(allowed());

  test('claims a call that is approved at once, and every event says so', () => {
    expect(atOnce.result).toEqual(['task.started', 'requested a', 'decided a', 'claimed a']);
    expect(atOnce.facts.slice(1).map(({ data }) => [data.status, data.dueAt])).toEqual(
      Array(3).fill(['claimed', null]),
    );
  });

  test('hears yes again for the same key and ask alone, until an outcome or a stop', () => {
    expect(atOnce.when(allowed()).result).toEqual([]);
    expect(atOnce.when(claim('a')).result).toEqual([]);
    expect(atOnce.when(allowed({ key: 'second' })).result).toEqual(['already_claimed']);
    expect(atOnce.when(allowed({ ask: OTHER_ASK })).result).toEqual(['call_changed']);
    expect(atOnce.when(complete('a')).when(allowed()).result).toEqual(['already_claimed']);
    expect(atOnce.when(stop()).when(restart()).when(allowed()).result).toEqual(['already_claimed']);
  });

  test('claims nothing when it is repeated after a wait, even if policy would now allow the call', () => {
    const then = given(open('a', { key: 'first' }), approve('a')).when(allowed());
    expect([then.result, then.gate('a').status]).toEqual([[], 'approved']);
  });

  test.each([
    ['denied', { outcome: 'deny' }, 'rejected'],
    ['for a model to review', { outcome: 'review' }, 'pending'],
    ['not claimable', { ask: ASKS.plan }, 'approved'],
  ])('changes nothing for a call that is %s', (_, more, status) => {
    expect(given(allowed(more)).gate('a')).toMatchObject({ status, claim: null });
  });
});
