import {
  after,
  approve,
  given,
  open,
  reassign,
  recheck,
  reject,
  review,
  rosterOf,
  tick,
} from './story.fixture';

const under = (terms, more?) => given(open('a', { terms, timeout: { mode: 'hold' }, ...more }));
const EVERYONE = rosterOf('ann', 'bob', 'cho', 'olga');
const admin = { who: 'root', roles: ['admin'] };

describe('a recheck', () => {
  test('changes nothing while the terms can be met', () => {
    const story = under({ approvers: ['ann', 'bob'], quorum: 2, barOwner: true }).when(approve('a'));
    expect(story.when(recheck('a', EVERYONE)).result).toEqual([]);
  });

  test.each([
    ['is removed', () => undefined],
    ['is only an auditor', (ann) => ({ ...ann, roles: ['auditor'] })],
    ['is limited to other agents', (ann) => ({ ...ann, agents: ['other'] })],
  ])('drops the vote of someone who %s', (_, change) => {
    const people = EVERYONE.people.flatMap((each) => (each.name === 'ann' ? (change(each) ?? []) : each));
    const then = under({ quorum: 2 })
      .when(approve('a'))
      .when(recheck('a', { ...EVERYONE, people }));
    expect(then.result).toEqual(['vote-dropped a']);
    expect(then.when(approve('a', { who: 'bob' })).result).toEqual(['voted a']);
  });

  test('says once why nobody can approve, and takes it back when someone can', () => {
    const stuck = under({ approvers: ['bob', 'olga'], barOwner: true }).when(
      recheck('a', rosterOf('ann', 'olga')),
    );
    expect(stuck.gate('a').stuck).toBe(
      "It takes an approval from bob, olga, and no such person, besides the task's owner, may approve for the agent ci.",
    );
    expect(stuck.when(recheck('a', rosterOf('ann', 'olga'))).result).toEqual([]);
    expect(stuck.when(recheck('a', EVERYONE))).toMatchObject({ result: ['unstuck a'] });
  });

  test('does not call a gate stuck while a model has it', () => {
    const story = under({ approvers: ['gone'] }, { outcome: 'review' });
    expect(story.when(recheck('a', EVERYONE)).result).toEqual([]);
    expect(story.when(review('a', 'escalate')).when(recheck('a', EVERYONE)).result).toEqual(['stuck a']);
  });
});

describe('a stuck gate', () => {
  const story = under({ approvers: ['gone'] });
  const stuck = story.when(recheck('a', EVERYONE));

  test('may be rejected by an admin, twice over, and approved by nobody', () => {
    expect(story.when(reject('a', admin)).result).toEqual(['forbidden']);
    expect(stuck.when(approve('a', admin)).result).toEqual(['forbidden']);
    expect(stuck.when(reject('a')).result).toEqual(['forbidden']);
    const rejected = stuck.when(reject('a', admin));
    expect(rejected.gate('a')).toMatchObject({ status: 'rejected', stuck: null });
    expect(rejected.when(reject('a', admin)).result).toEqual([]);
  });

  test('is freed by a reassignment, unless that could not be met either', () => {
    expect(stuck.when(reassign('a', ['bob'])).result).toEqual(['reassigned a', 'unstuck a']);
    expect(stuck.when(reassign('a', ['bob'], 2)).result).toEqual(['invalid_request']);
  });
});

describe('an owner bar whose owner is nobody known', () => {
  const story = under({ barOwner: true }, { task: { owner: 'olga@example.com' } });
  const raised = story.when(recheck('a', EVERYONE));

  test('takes one more person, once, and says why', () => {
    expect(raised.gate('a').approval).toMatchObject({
      quorum: 2,
      raised: expect.stringContaining('one more'),
    });
    expect(raised.when(recheck('a', EVERYONE)).result).toEqual([]);
    expect(raised.when(approve('a')).result).toEqual(['voted a']);
    expect(
      raised
        .when(approve('a'))
        .when(approve('a', { who: 'bob' }))
        .gate('a').status,
    ).toBe('approved');
  });

  test("compares an application's user by id", () => {
    const forUser = (id) => approve('a', { who: 'app', onBehalfOf: { id, name: 'A user' } });
    expect(raised.when(forUser('olga@example.com')).result).toEqual(['forbidden']);
    expect(raised.when(forUser('ben@example.com')).gate('a').status).toBe('approved');
  });

  test('still takes one more after a reassignment', () => {
    expect(raised.when(reassign('a', ['ann', 'bob'])).gate('a').approval.quorum).toBe(2);
    expect(raised.when(reassign('a', ['ann'], 1)).result).toEqual(['invalid_request']);
  });

  test('is not one whose owner has been removed', () => {
    const roster = { ...rosterOf('ann'), removed: rosterOf('Olga@example.com').people };
    expect(story.when(recheck('a', roster)).result).toEqual([]);
  });
});

describe('a gate whose rule has timers and no timeout', () => {
  const escalate = { afterSeconds: 3600, to: ['sre'] };

  test.each([
    ['the default', {}, 3900],
    ["the runner's shorter time", { timeout: { mode: 'expire', seconds: 60 } }, 3660],
    ["the runner's longer time", { timeout: { mode: 'expire', seconds: 7200 } }, 7200],
    ["a model's time", { outcome: 'review' }, 3930],
  ])('lives to see the last of them, with %s', (_, more, seconds) => {
    const story = given(open('a', { terms: { remindAfterSeconds: 600, escalate }, ...more }));
    expect(story.gate('a').deadline).toBe(after(seconds));
    expect(story.at(30).when(tick('a')).at(3650).when(tick('a')).result).toContain('escalated a');
  });
});
