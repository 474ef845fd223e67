import { LIMITS } from '@holdpoint/contracts';
import {
  after,
  approve,
  ASKS,
  claim,
  given,
  NPM_TEST,
  open,
  person,
  reassign,
  reject,
  revoke,
  START,
  tick,
  withdraw,
} from './story.fixture';

describe.each(Object.keys(ASKS))('a %s gate', (kind) => {
  const pending = given(open('a', { ask: ASKS[kind] }));

  test.each([
    ['approved', approve, reject],
    ['rejected', reject, approve],
  ])('is %s once, with a name, a place and a note', (status, verdict, opposite) => {
    const then = pending.when(verdict('a', { note: 'Why.', via: 'cli' }));
    expect(then.result).toEqual(['decided a', 'turn.ready']);
    expect(then.gate('a')).toMatchObject({
      status,
      awaiting: null,
      decision: { by: { name: 'ann' }, via: 'cli', note: 'Why.', at: START },
    });
    expect(then.when(verdict('a', { who: 'bob', note: 'Another note.' })).result).toEqual([]);
    expect(then.when(opposite('a', { note: 'No.' })).result).toEqual(['already_settled']);
  });
});

describe('a decision', () => {
  test('is still a repeat after the claim, but not after a withdrawal', () => {
    expect(given(open('a'), approve('a'), claim('a')).when(approve('a')).result).toEqual([]);
    expect(given(open('a'), approve('a'), withdraw('a')).when(approve('a')).result).toEqual([
      'already_settled',
    ]);
  });

  test.each([
    ['tool', approve('a', { mode: 'ask_edits' }), 'mode'],
    ['tool', approve('a', { answers: { where: ['x'] } }), 'answers'],
    ['tool', approve('a', { grant: true }), 'grant'],
    ['tool', reject('a', { grant: true }), 'grant'],
    ['plan', reject('a', { mode: 'accept_edits' }), 'mode'],
    ['question', reject('a', { answers: { where: ['x'] } }), 'answers'],
    ['question', approve('a'), 'needs an answer'],
    ['question', approve('a', { note: ' \n', answers: { where: [] } }), 'needs an answer'],
    ['question', approve('a', { answers: { where: [' '] } }), 'needs an answer'],
    ['question', approve('a', { answers: { who: ['x'] } }), 'not asked'],
    ['question', approve('a', { answers: { where: ['x', 'y'] } }), 'takes one answer'],
  ])('that does not fit a %s is invalid (%#)', (kind, command, cause) => {
    const then = given(open('a', { ask: ASKS[kind] })).when(command);
    expect(then.result).toEqual(['invalid_request']);
    expect(then.refusal.detail).toContain(cause);
  });

  test('takes options and free text as answers, and other answers conflict', () => {
    const answers = { where: ['the moon'], checks: ['lint', 'unit'] };
    const then = given(open('a', { ask: ASKS.question }), approve('a', { answers }));
    expect(then.gate('a').decision.answers).toEqual(answers);
    const reordered = { checks: ['unit', 'lint'], where: ['the moon'] };
    expect(then.when(approve('a', { answers: reordered })).result).toEqual([]);
    expect(then.when(approve('a', { answers: { where: ['staging'] } })).result).toEqual(['already_settled']);
  });

  test('that rejects a delegate advises it', () => {
    const delegated = given(open('a', { delegation: { fromAgent: 'lead' } }));
    expect(delegated.when(reject('a')).gate('a').advice).toContain('less risky');
    expect(given(open('a'), reject('a')).gate('a').advice).toBeNull();
  });
});

describe('a deadline', () => {
  test('lets an approval through a millisecond before it', () => {
    expect(given(open('a')).at(299.999).when(approve('a')).gate('a').status).toBe('approved');
  });

  test.each([300, 301])('refuses an approval at %i s, and the expiry names no person', (seconds) => {
    const then = given(open('a')).at(seconds).when(approve('a'));
    expect(then.result).toEqual(['already_settled', 'expired a', 'turn.ready']);
    expect(then.gate('a')).toMatchObject({ status: 'expired', awaiting: null, decision: null });
    expect(JSON.stringify([then.facts, then.refusal])).not.toMatch(/ann|reject/);
  });

  test('never comes for a gate that holds', () => {
    const then = given(open('a', { timeout: { mode: 'hold' } })).at(7 * 86_400);
    expect(then.when(tick('a')).result).toEqual([]);
    expect(then.when(approve('a')).when(claim('a')).result).toEqual(['claimed a']);
  });
});

describe('a plan', () => {
  const plan = (id) => open(id, { ask: ASKS.plan });
  const accepting = given(plan('a'), approve('a', { mode: 'accept_edits' }));

  test('asks before edits by default, and another mode conflicts', () => {
    const then = given(plan('a'), approve('a'));
    expect(then.gate('a').decision.mode).toBe('ask_edits');
    expect(then.task).toMatchObject({ mode: 'ask_edits', grants: [] });
    expect(then.when(approve('a', { mode: 'ask_edits' })).result).toEqual([]);
    expect(then.when(approve('a', { mode: 'accept_edits' })).result).toEqual(['already_settled']);
  });

  test('that accepts edits is a grant, until a later plan or a revocation ends it', () => {
    expect(accepting.task).toMatchObject({ mode: 'accept_edits', grants: [{ scope: { type: 'edits' } }] });
    for (const then of [accepting.when(plan('b')).when(approve('b')), accepting.when(revoke('a'))]) {
      expect(then.task).toMatchObject({ mode: 'ask_edits', grants: [] });
    }
  });

  test('that asks before edits ends a grant for an editing tool, and no other', () => {
    const granting = (id, grantOffer) => [open(id, { grantOffer }), approve(id, { grant: true })];
    const write = { type: 'tool', tool: 'Write', server: null, command: null };
    const { task } = given(...granting('w', write), ...granting('n', NPM_TEST), plan('a'), approve('a'));
    expect(task.grants.map(({ id }) => id)).toEqual(['n']);
  });

  test('that is rejected leaves the mode alone', () => {
    expect(accepting.when(plan('b')).when(reject('b')).task.mode).toBe('accept_edits');
  });
});

describe('a grant', () => {
  const offered = (id, more?) => open(id, { grantOffer: NPM_TEST, turn: 't', ...more });
  const granted = given(offered('a'), offered('b'), approve('a', { grant: true }));

  test('has the scope that was shown, and names who gave it', () => {
    expect(granted.task.grants).toEqual([{ id: 'a', scope: NPM_TEST, by: person('ann').by, at: START }]);
  });

  test('is part of the decision, and is kept once for each scope', () => {
    expect(granted.when(approve('a', { grant: true })).result).toEqual([]);
    expect(granted.when(approve('a')).result).toEqual(['already_settled']);
    expect(granted.when(approve('b', { grant: true })).result).toEqual(['decided b', 'turn.ready']);
  });

  test('is not offered where the runner says not to, or after a reassignment', () => {
    for (const story of [
      given(offered('a', { offerGrant: false })),
      given(offered('a'), reassign('a', ['ann'])),
    ]) {
      expect(story.when(approve('a', { grant: true })).result).toEqual(['invalid_request']);
    }
  });

  test('past the limit is refused, and the call can still be approved', () => {
    const asks = Array.from({ length: LIMITS.grantsInTask + 1 }, (_, n) =>
      offered(`g${n}`, { grantOffer: { ...NPM_TEST, command: `make ${n}` } }),
    );
    const full = given(...asks, ...asks.slice(1).map(({ gateId }) => approve(gateId, { grant: true })));
    expect(full.when(approve('g0', { grant: true })).result).toEqual(['invalid_request']);
    expect(full.when(approve('g0')).gate('g0').status).toBe('approved');
  });

  test('is revoked once', () => {
    const then = granted.when(revoke('a'));
    expect(then.result).toEqual(['grant.ended']);
    expect(then.when(revoke('a')).result).toEqual(['not_found']);
  });
});

describe('approval terms', () => {
  const under = (terms, more?) => given(open('a', { terms, timeout: { mode: 'hold' }, ...more }));
  const user = (id) => ({ id, name: `User ${id}` });

  test('admit named people and groups, and nobody else', () => {
    const story = under({ approvers: ['bob', 'sre'] });
    for (const command of [
      approve('a'),
      reject('a'),
      approve('a', { onBehalfOf: { id: 'bob', name: 'bob' } }),
    ]) {
      expect(story.when(command).result).toEqual(['forbidden']);
    }
    expect(story.when(approve('a', { who: 'bob' })).gate('a').status).toBe('approved');
    expect(story.when(approve('a', { groups: ['sre'] })).gate('a').status).toBe('approved');
    expect(under({ approvers: [] }).when(approve('a')).result).toEqual(['forbidden']);
  });

  test('count distinct people to the quorum', () => {
    const one = under({ quorum: 2 }).when(approve('a'));
    expect(one.result).toEqual(['voted a']);
    expect(one.when(approve('a')).result).toEqual([]);
    expect(one.when(claim('a')).result).toEqual(['not_approved']);
    const both = one.when(approve('a', { who: 'bob' }));
    expect(both.result).toEqual(['decided a', 'turn.ready']);
    expect(both.gate('a').approval.votes.map(({ by }) => by.name)).toEqual(['ann', 'bob']);
    expect(one.when(reject('a', { who: 'bob' })).gate('a').status).toBe('rejected');
  });

  test('record what each voter was shown', () => {
    const [first, last] = ['1'.repeat(64), '2'.repeat(64)];
    const story = under({ quorum: 2 })
      .when(approve('a', { shownHash: first }))
      .when(approve('a', { who: 'bob', shownHash: last }));
    expect(story.gate('a').approval.votes[0].shownHash).toBe(first);
    expect(story.gate('a').decision.shownHash).toBe(last);
  });

  test('count a person once, in their own name and through an application', () => {
    const one = under({ quorum: 2 }).when(approve('a'));
    expect(one.when(approve('a', { who: 'app', onBehalfOf: { id: 'u7', name: 'Ann' } })).result).toEqual([]);
  });

  test('count a token once whoever it speaks for, and a user once whoever speaks for them', () => {
    const one = under({ quorum: 2 }).when(approve('a', { who: 'app', onBehalfOf: user('1') }));
    expect(one.gate('a').approval.votes).toMatchObject([{ by: { name: 'app' }, onBehalfOf: user('1') }]);
    expect(one.when(approve('a', { who: 'app', onBehalfOf: user('2') })).result).toEqual([]);
    expect(one.when(approve('a', { who: 'portal', onBehalfOf: user('1') })).result).toEqual([]);
    expect(one.when(approve('a', { who: 'portal', onBehalfOf: user('2') })).gate('a').status).toBe(
      'approved',
    );
  });

  test('bar the owner from approving, also through an application, but not from rejecting', () => {
    const story = under({ barOwner: true }, { task: { owner: 'Olga' } });
    expect(story.when(approve('a', { who: 'olga' })).result).toEqual(['forbidden']);
    expect(story.when(approve('a', { onBehalfOf: { id: '9', name: 'olga' } })).result).toEqual(['forbidden']);
    expect(story.when(reject('a', { who: 'olga' })).gate('a').status).toBe('rejected');
    expect(story.when(approve('a')).gate('a').status).toBe('approved');
  });

  test('remind once, then escalate once to a second group beside the first', () => {
    const story = under({
      approvers: ['bob'],
      remindAfterSeconds: 60,
      escalate: { afterSeconds: 90, to: ['sre'] },
    });
    const fromSre = approve('a', { groups: ['sre'] });
    expect(story.at(59).when(fromSre).result).toEqual(['forbidden']);
    const reminded = story.at(60).when(tick('a'));
    expect(reminded.result).toEqual(['reminded a']);
    expect(reminded.facts[0].data.dueAt).toBe(after(90));
    expect(reminded.at(90).when(fromSre).result).toEqual(['escalated a', 'decided a', 'turn.ready']);
    const escalated = reminded.at(90).when(tick('a'));
    expect(escalated.gate('a').approval.approvers).toEqual(['bob', 'sre']);
    expect(escalated.at(9999).when(tick('a')).result).toEqual([]);
  });

  test('remind nobody of a gate that has expired', () => {
    const story = given(open('a', { terms: { remindAfterSeconds: 60 } }));
    expect(story.at(300).when(tick('a')).result).toEqual(['expired a', 'turn.ready']);
  });

  test('are replaced by a reassignment, which drops the votes and keeps the quorum and owner bar', () => {
    const then = under({ quorum: 2, barOwner: true })
      .when(approve('a'))
      .when(reassign('a', ['bob', 'cho', 'olga']));
    expect(then.facts).toMatchObject([{ data: { reason: 'On leave.', by: { name: 'admin' } } }]);
    expect(then.when(approve('a')).result).toEqual(['forbidden']);
    expect(then.when(approve('a', { who: 'olga' })).result).toEqual(['forbidden']);
    expect(then.when(approve('a', { who: 'bob' })).result).toEqual(['voted a']);
    expect(given(open('a'), reject('a')).when(reassign('a', ['bob'])).result).toEqual(['already_settled']);
  });

  test.each(['question', 'plan'])('put no quorum on a %s, because a vote keeps no answer or mode', (kind) => {
    const story = given(open('a', { ask: ASKS[kind] }));
    expect(story.when(reassign('a', ['ann', 'bob'], 2)).result).toEqual(['invalid_request']);
    expect(story.when(reassign('a', ['ann', 'bob'], 1)).result).toEqual(['reassigned a']);
  });
});
