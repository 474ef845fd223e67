import { EVENTS, Gate, mergePatch } from '@holdpoint/contracts';
import { SEED } from '@holdpoint/testing';
import fc from 'fast-check';
import { decide, gateView } from './index';
import {
  after,
  approve,
  ASKS,
  changePolicy,
  claim,
  digests,
  end,
  fold,
  given,
  hold,
  open,
  OTHER_ASK,
  person,
  reject,
  restart,
  rosterOf,
  stop,
  tick,
  withdraw,
} from './story.fixture';

const SUGGEST = { n: 3 };
const OFFERED = { ...ASKS.tool, args: mergePatch(ASKS.tool.args, SUGGEST) };
const ROSTER = rosterOf('ann', 'bob', 'olga');
const DELETION = { family: 'deletion', reason: 'It deletes files.', excerpt: 'rm -rf a' };
const dangerous = (command, ...findings) => ({
  ...command,
  risk: { level: 'danger', reasons: [], findings },
});

const offer = (more?) => reject('a', { suggest: SUGGEST, note: 'Only three', ...more });
const offered = (more?) => given(open('a'), offer(more));

function revise(gateId, { ask = OFFERED, first = ASKS.tool, of = 'a', roster = ROSTER, ...options } = {}) {
  const revision = { gateId: of, firstDigests: digests(first), isPatchOfFirst: ask === OFFERED, roster };
  return { ...open(gateId, { ask, onBusy: 'join', ...options }), revision };
}

test('a rejection with an offer is a rejection: its call cannot be claimed', () => {
  expect(offered().gate('a')).toMatchObject({
    status: 'rejected',
    decision: { suggest: SUGGEST },
    offer: { status: 'open', takeBy: after(3600) },
  });
  expect(offered().when(claim('a')).result).toEqual(['not_approved']);
  expect(offered().when(claim('a', { ask: OFFERED })).result).toEqual(['not_approved']);
  expect(offered().when(withdraw('a')).result).toEqual(['already_settled']);
});

test.each([
  ['an approval', open('a'), approve('a', { suggest: SUGGEST })],
  ['a plan', open('a', { ask: ASKS.plan }), offer()],
  ['a hold whose run goes on', open('a', hold('soft')), offer()],
  ['a patch that changes nothing', open('a'), offer({ suggest: { n: 5, absent: null } })],
])('suggest does not fit %s', (_, request, verdict) => {
  expect(given(request).when(verdict).result).toEqual(['invalid_request']);
});

test('a plain "no" after an offer is not taken for a repeat of it, nor the other way round', () => {
  expect(offered().when(offer()).result).toEqual([]);
  expect(offered().when(reject('a', { who: 'bob' })).result).toEqual(['already_settled']);
  expect(given(open('a'), reject('a')).when(offer()).result).toEqual(['already_settled']);
});

test("the offered call has its author's approval, once, and waits in no turn", () => {
  const taken = offered()
    .when(open('other'))
    .when(revise('b', { onBusy: 'refuse' }));
  expect(taken.result).toEqual(['requested b', 'offer-taken a', 'decided b']);
  expect(taken.gate('a').offer).toMatchObject({ status: 'taken', takenBy: 'b' });
  expect(taken.gate('b')).toMatchObject({
    status: 'approved',
    revises: { gateId: 'a', whyNot: null },
    decision: { ...person('ann'), offer: 'a', note: null },
  });
  expect(taken.when(revise('b')).result).toEqual([]);
  expect(taken.when(claim('b', { ask: OFFERED })).result).toEqual(['claimed b']);
  expect(taken.when(revise('c')).gate('c')).toMatchObject({
    status: 'pending',
    revises: { whyNot: 'The offer has been used.' },
  });
});

test.each([
  ['another call', { ask: OTHER_ASK }],
  ['a first ask that was not the first', { first: OTHER_ASK }],
  ["another task's gate", { of: null }],
])('%s waits, and leaves the offer open', (_, options) => {
  const story = offered().when(revise('b', options));
  expect(story.result).toEqual(['requested b']);
  expect(story.when(revise('c')).gate('c').status).toBe('approved');
});

test.each([
  ['its time to claim passes', (story) => story.at(3600)],
  ['its task is stopped', (story) => story.when(stop()).when(restart())],
  ['its task ends', (story) => story.when(end())],
  ['policy changes for its gate', (story) => story.when(changePolicy(['a']))],
  ['a backup is restored', (story) => story.when({ type: 'restore', ...person('admin') })],
])('an offer lapses when %s', (_, then) => {
  const story = then(offered()).when(revise('b'));
  expect(story.gate('a')).toMatchObject({ status: 'rejected', offer: { status: 'withdrawn' } });
  expect(story.gate('b')).toMatchObject({ status: 'pending', revises: { whyNot: 'The offer has lapsed.' } });
});

test.each([
  ['has gone', { roster: rosterOf('bob') }],
  ['is an auditor now', { roster: { ...ROSTER, people: [{ ...ROSTER.people[0], roles: ['auditor'] }] } }],
  ['is not named by its rule', { terms: { approvers: ['bob'] } }],
])('the offered call waits if the author %s', (_, options) => {
  expect(offered().when(revise('b', options)).gate('b')).toMatchObject({
    status: 'pending',
    approval: { votes: [] },
    revises: { whyNot: expect.stringContaining('may not approve') },
  });
});

test('an owner who is barred cannot approve by way of an offer, under their name or their email', () => {
  const people = ROSTER.people.map((each) => ({ ...each, email: `${each.name}@example.com` }));
  for (const owner of ['ann', 'ann@example.com']) {
    const story = given(open('a', { task: { owner } }), offer());
    const barred = revise('b', { terms: { barOwner: true }, roster: { ...ROSTER, people } });
    expect(story.when(barred).gate('b')).toMatchObject({ status: 'pending', approval: { votes: [] } });
  }
});

test('an offer is one vote of a quorum, also of one that is raised for an unknown owner', () => {
  const voted = offered().when(revise('b', { terms: { quorum: 2 } }));
  expect(voted.when(approve('b')).gate('b').status).toBe('pending');
  expect(voted.when(approve('b', { who: 'bob' })).gate('b')).toMatchObject({
    status: 'approved',
    approval: { votes: [{ by: { name: 'ann' }, offer: 'a' }, { by: { name: 'bob' } }] },
  });
  const unknown = given(open('a', { task: { owner: 'who@example.com' } }), offer());
  expect(unknown.when(revise('b', { terms: { barOwner: true } })).gate('b').status).toBe('pending');
});

test('policy rules on the offered call as on any, and what it allows uses the offer up', () => {
  expect(
    offered()
      .when(revise('b', { outcome: 'deny' }))
      .gate('b').status,
  ).toBe('rejected');
  const allowed = offered().when(revise('b', { outcome: 'allow' }));
  expect(allowed.gate('b').decision.by.type).toBe('policy');
  expect(allowed.when(revise('c')).gate('c').status).toBe('pending');
  expect(
    offered()
      .when(revise('b', { outcome: 'review' }))
      .gate('b').decision.by.name,
  ).toBe('ann');
});

test('only danger that the first gate showed is approved', () => {
  const statusOf = (story, request) => story.when(request).gate('b').status;
  const warned = given(dangerous(open('a'), DELETION), offer());
  const other = { ...DELETION, reason: 'It deletes a whole disk.' };
  expect(statusOf(warned, dangerous(revise('b'), { ...DELETION, excerpt: 'rm -rf a/b' }))).toBe('approved');
  expect(statusOf(warned, dangerous(revise('b'), DELETION, other))).toBe('pending');
  expect(statusOf(offered(), dangerous(revise('b'), DELETION))).toBe('pending');
  expect(statusOf(offered(), revise('b', hold('paused')))).toBe('pending');
  expect(statusOf(offered(), revise('b', { impacts: ['financial'] }))).toBe('pending');
});

test('a request that is refused leaves the offer open, and one that supersedes its turn still takes it', () => {
  const busy = given(open('a', { turn: 't' }), open('x', { turn: 't' }), offer());
  const quorum = (onBusy) => revise('b', { terms: { quorum: 2 }, onBusy });
  expect(busy.when(quorum('refuse')).result).toEqual(['task_busy']);
  expect(busy.when(quorum('supersede')).gate('b').approval.votes).toHaveLength(1);
});

test('in any order of commands an offer serves at most once and in time, and the log rebuilds the state', () => {
  const id = fc.constantFrom('b', 'c', 'd');
  const revision = fc.record({
    ask: fc.constantFrom(OFFERED, OFFERED, OTHER_ASK),
    outcome: fc.constantFrom('manual', 'manual', 'review', 'allow'),
    terms: fc.record({ quorum: fc.integer({ min: 1, max: 2 }) }),
    onBusy: fc.constantFrom('join', 'refuse', 'supersede'),
  });
  const command = fc.oneof(
    { weight: 4, arbitrary: fc.tuple(id, revision).map(([gateId, options]) => revise(gateId, options)) },
    fc.constantFrom(offer(), offer(), offer({ who: 'bob' }), stop(), restart(), end(), tick('a')),
  );
  let served = 0;
  const property = fc.property(fc.array(fc.tuple(command, fc.constantFrom(0, 0, 1, 3600))), (steps) => {
    const log = given(open('a', { timeout: { mode: 'hold' } })).facts;
    let [scope, seconds] = [fold(log), 0];
    for (const [each, wait] of steps) {
      const decided = decide(scope, each, after((seconds += wait)));
      scope = decided.scope;
      log.push(...decided.facts);
    }
    expect(fold(JSON.parse(JSON.stringify(log)))).toEqual(scope);
    for (const { type, data } of log) EVENTS[type].parse(data);
    for (const gate of scope.gates.values()) Gate.strict().parse(gateView(gate));
    const uses = log.filter(({ data }) => (data.vote ?? data.decision)?.offer);
    expect(uses.length).toBeLessThanOrEqual(1);
    for (const { subject, time } of uses) {
      expect(scope.gates.get(subject).ask).toEqual(OFFERED);
      expect(time < scope.gates.get('a').offer.takeBy).toBe(true);
      served++;
    }
  });
  fc.assert(property, { seed: SEED, numRuns: 300 });
  expect(served).toBeGreaterThan(0);
});
