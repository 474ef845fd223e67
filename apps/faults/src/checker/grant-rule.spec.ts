import { grantsKeepTheirBounds } from './grant-rule';
import { historiesOf } from './history';

const during = (startedAtMs) => ({ result: 'succeeded', startedAtMs, endedAtMs: startedAtMs + 1 });
const asked = (subject, cwd = '/srv/shop') => ({
  type: 'holdpoint.gate.requested.v1',
  subject,
  data: { agent: 'coder', ask: { kind: 'tool', args: { command: 'npm test' }, context: { cwd } } },
});
const approved = (subject, by) => ({
  type: 'holdpoint.gate.decided.v1',
  subject,
  data: { decision: { verdict: 'approve', by } },
});
const GIFT = [
  asked('a'),
  approved('a', { type: 'person' }),
  { type: 'holdpoint.lasting-grant.given.v1', data: { grant: { id: 'a' } } },
  { kind: 'decide', gateId: 'a', grantId: 'a', ...during(10) },
];
const END = { type: 'holdpoint.lasting-grant.ended.v1', data: { grantId: 'a' } };
const REVOKE = { kind: 'revoke', grantId: 'a', ...during(30) };
const opened = (atMs, more?) => ({ kind: 'open', gateId: 'b', ...during(atMs), ...more });
const used = (cwd?) => [asked('b', cwd), approved('b', { type: 'grant', id: 'a' })];

function violationsOf(story) {
  const evidence = {
    log: story.filter(({ type }) => type).map((event) => JSON.stringify(event)),
    operations: story.filter(({ kind }) => kind),
  };
  return [...grantsKeepTheirBounds(evidence, historiesOf(evidence))];
}

it.each([
  ['nobody had given', [...used(), ...GIFT]],
  ['nobody had given', [...GIFT.slice(0, 3), ...used()]],
  ['after its end', [...GIFT, END, ...used()]],
  ['another call or project', [...GIFT, ...used('/srv/blog')]],
  ['lacks its end', [...GIFT, REVOKE]],
  ['after its revocation', [...GIFT, ...used(), END, REVOKE, opened(40)]],
  ['had to ask', [...GIFT, asked('b'), opened(20), END, REVOKE]],
])('the rule "grant" reports "%s"', (words, story) => {
  expect(violationsOf(story)).toEqual([expect.stringContaining(words)]);
});

it.each([
  ['a use while it lasts', [...GIFT, ...used(), opened(20), END, REVOKE]],
  ['a call that asks afterwards', [...GIFT, END, REVOKE, asked('b'), opened(40)]],
  ['a late repeat of a use', [...GIFT, ...used(), END, REVOKE, opened(40, { firstTriedAtMs: 20 })]],
  ['a late repeat of a call from before it', [asked('b'), ...GIFT, opened(20, { firstTriedAtMs: 5 })]],
])('the rule "grant" allows %s', (_, story) => {
  expect(violationsOf(story)).toEqual([]);
});
