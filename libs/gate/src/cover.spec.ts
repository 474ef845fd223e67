import fc from 'fast-check';
import { coveredBy } from './index';
import { after, approve, given, open, recheck, reject, rosterOf, START } from './story.fixture';

const NAMES = ['ann', 'bob', 'cho', 'dee', 'olga'];
const rosterWith = (covers, more?) => ({
  ...rosterOf(...NAMES),
  absences: Object.entries(covers).map(([person, cover]) => ({ person, cover, until: after(60) })),
  ...more,
});
const as = (who, roster, now = START) => ({ who, covering: coveredBy(roster, who, now) });
const under = (terms) => given(open('a', { terms, timeout: { mode: 'hold' } }));
const changing = (roster, name, change) => ({
  ...roster,
  people: roster.people.map((each) => (each.name === name ? { ...each, ...change } : each)),
});

const BOB_FOR_ANN = rosterWith({ ann: 'bob' });
const bob = as('bob', BOB_FOR_ANN);

describe('a cover', () => {
  test.each([approve, reject])(
    'decides for someone whom the gate names, and the log keeps both',
    (verdict) => {
      const { decision } = under({ approvers: ['ann'] })
        .when(verdict('a', bob))
        .gate('a');
      expect(decision).toMatchObject({ by: { name: 'bob' }, coverFor: { id: 'id-ann', name: 'ann' } });
    },
  );

  test("has the absent person's groups", () => {
    const roster = rosterWith({ ann: 'bob' }, { groups: [{ name: 'finance', members: ['ann'] }] });
    expect(
      under({ approvers: ['finance'] })
        .when(approve('a', as('bob', roster)))
        .gate('a').status,
    ).toBe('approved');
  });

  test.each([
    ['once the absence is over', as('bob', BOB_FOR_ANN, after(60))],
    ["as the cover's own cover", as('cho', rosterWith({ ann: 'bob', bob: 'cho' }))],
    ['for an agent that is not theirs', { ...bob, agents: ['other'] }],
    ['as an auditor', { ...bob, roles: ['auditor'] }],
    ['for someone who could not decide', as('bob', changing(BOB_FOR_ANN, 'ann', { agents: ['other'] }))],
  ])('may not decide %s', (_, voter) => {
    expect(under({ approvers: ['ann'] }).when(approve('a', voter)).result).toEqual(['forbidden']);
  });

  test.each([
    ['is away', 'bob', { olga: 'bob' }, ['olga', 'cho']],
    ['covers', 'olga', { ann: 'olga' }, ['ann']],
  ])('may reject but not approve where the barred owner %s', (_, who, covers, approvers) => {
    const [story, voter] = [under({ approvers, barOwner: true }), as(who, rosterWith(covers))];
    expect(story.when(approve('a', voter)).refusal.detail).toContain("task's owner");
    expect(story.when(reject('a', voter)).gate('a').status).toBe('rejected');
  });

  test('shares one vote with the absent person, whoever gives it, and may send it again', () => {
    const story = under({ approvers: ['ann', 'cho'], quorum: 2 });
    expect(story.when(approve('a')).when(approve('a', bob)).refusal.detail).toContain('shares one vote');
    const voted = story.when(approve('a', bob));
    expect(voted.when(approve('a')).refusal.detail).toContain('bob has approved already');
    expect(voted.when(approve('a', bob)).result).toEqual([]);
    expect(voted.when(approve('a', { who: 'cho' })).gate('a').status).toBe('approved');
  });

  test('is not counted beside an application that speaks for the absent person', () => {
    const voted = under({ approvers: ['ann', 'dee'], quorum: 2 }).when(approve('a', bob));
    expect(voted.when(approve('a', { who: 'dee', onBehalfOf: { id: 'u7', name: 'Ann' } })).result).toEqual(
      [],
    );
  });

  test('who is named too votes as themselves, and leaves the other vote to its holder', () => {
    const voted = under({ approvers: ['ann', 'bob'], quorum: 2 }).when(approve('a', bob));
    expect(voted.when(approve('a', bob)).result).toEqual([]);
    expect(voted.when(approve('a')).gate('a').status).toBe('approved');
  });

  test('of two people takes the vote that is still to be given', () => {
    const both = as('bob', rosterWith({ ann: 'bob', cho: 'bob' }));
    const { approval } = under({ approvers: ['ann', 'cho'], quorum: 2 })
      .when(approve('a'))
      .when(approve('a', both))
      .gate('a');
    expect(approval.votes.map(({ coverFor }) => coverFor?.name)).toEqual([undefined, 'cho']);
  });

  test.each([
    ['keeps their vote when the absence ends', rosterWith({}), []],
    [
      'loses it with their own rights',
      changing(BOB_FOR_ANN, 'bob', { roles: ['auditor'] }),
      ['vote-dropped a'],
    ],
    ["loses it with the other's", changing(BOB_FOR_ANN, 'ann', { roles: ['auditor'] }), ['vote-dropped a']],
    [
      'gives it back on getting one of their own',
      { ...BOB_FOR_ANN, groups: [{ name: 'finance', members: ['bob'] }] },
      ['vote-dropped a'],
    ],
  ])('%s', (_, roster, events) => {
    const voted = under({ approvers: ['ann', 'cho', 'dee', 'finance'], quorum: 2 }).when(approve('a', bob));
    expect(voted.when(recheck('a', roster)).result).toEqual(events);
  });

  test('never makes a quorum out of fewer people, or fewer named people, however covers change', () => {
    const name = fc.constantFrom(...NAMES);
    const steps = fc.array(fc.tuple(name, fc.dictionary(name, name)), { minLength: 4, maxLength: 12 });
    let approvedByCover = 0;
    fc.assert(
      fc.property(fc.subarray(NAMES, { minLength: 2 }), fc.boolean(), steps, (approvers, barOwner, moves) => {
        const { status, approval } = moves
          .reduce(
            (story, [who, covers]) => story.when(approve('a', as(who, rosterWith(covers)))),
            under({ approvers, quorum: 2, barOwner }),
          )
          .gate('a');
        const involved = approval.votes.flatMap(({ by, coverFor }) => (coverFor ? [by, coverFor] : [by]));
        expect(new Set(involved.map(({ id }) => id)).size).toBe(involved.length);
        for (const { by, coverFor = by } of approval.votes) expect(approvers).toContain(coverFor.name);
        if (barOwner) expect(involved.map((each) => each.name)).not.toContain('olga');
        expect(status === 'approved').toBe(approval.votes.length === 2);
        if (status === 'approved' && involved.length > 2) approvedByCover++;
      }),
      { seed: 18, numRuns: 300 },
    );
    expect(approvedByCover).toBeGreaterThan(10);
  });
});
