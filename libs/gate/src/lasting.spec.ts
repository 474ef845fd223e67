import { evolveLastingGrant, isLive, lastingGrantIdsIn } from './index';
import { after, approve, given, NPM_TEST, open, START } from './story.fixture';

const DAY = 24 * 3600;
const offering = (lasting) => {
  const command = open('a', { grantOffer: { ...NPM_TEST, effects: [], lasting } });
  return { ...command, inspection: { ...command.inspection, project: 'shop' } };
};
const always = approve('a', { grant: 'project' });
const giving = () => given(offering(true)).when(always);

it('is given beside the decision, in place of a grant for the task', () => {
  expect(giving().events).toEqual(['decided a', 'lasting-grant.given', 'turn.ready']);
  expect(giving().facts[0].data.decision).toMatchObject({ grant: true, lasting: true });
});

it('is refused where it was not offered, and after a decision with another grant', () => {
  expect(given(offering(false)).when(always).refusal.code).toBe('invalid_request');
  expect(given(offering(true), approve('a', { grant: true })).when(always).refusal.code).toBe(
    'already_settled',
  );
});

it('counts its uses, and lapses 30 days after the last', () => {
  const use = given().when(open('b', { outcome: 'allow', ruling: { grantIds: ['a'] } })).facts[1];
  const facts = [
    { ...giving().facts[1], time: START },
    { ...use, time: after(20 * DAY) },
  ];
  expect(facts.map(lastingGrantIdsIn)).toEqual([['a'], ['a']]);
  const grant = facts.reduce(evolveLastingGrant, null);
  expect(grant).toMatchObject({ agent: 'ci', project: 'shop', uses: 1, lastUsedAt: after(20 * DAY) });
  expect([49, 50].map((days) => isLive(grant, after(days * DAY)))).toEqual([true, false]);
  expect(evolveLastingGrant(grant, { type: 'holdpoint.lasting-grant.ended.v1', time: START })).toBeNull();
});
