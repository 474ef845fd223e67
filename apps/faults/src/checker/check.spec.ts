import { deriveSignerKey } from '@holdpoint/audit';
import type { Evidence } from '../evidence';
import { check, isClean, type Rule } from './check';
import { shortfallsOf } from './coverage';
import { at, checkpointOf, GATE, ms, seen, Story } from './evidence.fixture';

const approved = () => new Story().decided('approve');
const claimed = () => approved().event('claimed').did('claim', { claimKey: 'one' });
const expiring = () => new Story({ deadline: at(5) });
const APPROVED = '✅ Approved by approver via Slack';
const BUTTONS = ['Approve', 'Reject'];

type Case = Story | Evidence;
const checked = (each: Case) => check(each instanceof Story ? each.evidence() : each);

function rule(name: Rule, cases: { reports: [string, Case, string][]; allows: [string, Case][] }) {
  describe(`the rule "${name}"`, () => {
    it.each(cases.reports)('reports %s', async (_, each, words) => {
      expect((await checked(each))[name]).toContainEqual(expect.stringContaining(words));
    });
    it.each(cases.allows)('allows %s', async (_, each) => {
      expect(Object.values(await checked(each)).flat()).toEqual([]);
    });
  });
}

// prettier-ignore
rule('verdict', {
  reports: [
    ['a second verdict', approved().decided('reject'), 'settled more than once'],
    ['a verdict after an expiry', new Story().event('expired').decided('reject'), 'settled more than once'],
    ['a withdrawal after a rejection', new Story().decided('reject').event('withdrawn'), 'settled more than once'],
    ['two people who were told opposite things', approved().did('decide', { verdict: 'reject', by: 'rival' }), 'took reject from rival'],
    ['a runner who saw another verdict', approved().did('wait', seen('rejected', 'reject')), 'was shown as reject'],
    ['a runner who saw another approver', approved().did('wait', seen('approved', 'approve', 'rival')), 'was shown as approve by rival'],
    ['an approval that nobody gave', new Story().logged('approve'), 'never gave it'],
    ['an approval that was refused', new Story().logged('approve').did('decide', { verdict: 'approve', by: 'approver', result: 'failed' }), 'never gave it'],
  ],
  allows: [
    ['the same verdict from a second person', approved().did('decide', { verdict: 'approve', by: 'rival', ...seen('approved', 'approve') })],
    ['a verdict whose answer was lost', new Story().logged('approve').did('tap', { verdict: 'approve', by: 'approver', result: 'unknown' })],
    ['an approval that is withdrawn', approved().event('withdrawn').did('withdraw', seen('withdrawn', 'approve'))],
  ],
});

// prettier-ignore
rule('claim', {
  reports: [
    ['two attempts that were both told to run', claimed().did('claim', { claimKey: 'two' }), 'told 2 attempts'],
    ['a request that was told to run as well', claimed().did('open', { claimKey: 'two', ...seen('claimed', 'approve') }), 'told 2 attempts'],
    ['two claims in the log', claimed().event('claimed'), 'not claimed once'],
    ['a claim with no approval', new Story().event('claimed').did('claim'), 'not claimed once'],
    ['a changed call that was told to run', approved().event('claimed').did('claim', { isChangedCall: true }), 'nobody reviewed'],
    ['a changed call that claimed unheard', approved().event('claimed').did('claim', { isChangedCall: true, result: 'unknown' }), 'no claim of the reviewed call'],
  ],
  allows: [
    ['the same key again', claimed().did('claim', { claimKey: 'one' })],
    ['a rival that was refused', claimed().did('claim', { claimKey: 'two', result: 'failed' })],
    ['a claim whose answer was lost', approved().event('claimed').did('claim', { result: 'unknown' })],
  ],
});

// prettier-ignore
rule('consent', {
  reports: [
    ['a repeat that claimed', approved().event('claimed').did('open', { claimKey: 'one' }), 'claimed by a request'],
    ['a claim for a dead runner', approved().event('claimed').did('claim', { result: 'unknown', code: 'left' }), 'had left'],
  ],
  allows: [['the claim of a runner that was started again', claimed().did('claim', { isWaiting: true, result: 'unknown', code: 'left' })]],
});

// prettier-ignore
rule('deadline', {
  reports: [
    ['an approval at the deadline', expiring().decided('approve', 5), 'after its deadline'],
    ['a late approval with an early date', expiring().logged('approve').did('decide', { verdict: 'approve', by: 'approver', startedAtMs: ms(6) }), 'was sent after'],
  ],
  allows: [['an approval just in time', expiring().decided('approve', 4.999)]],
});

// prettier-ignore
rule('durability', {
  reports: [
    ['a gate that is not in the log', new Story().did('open', { gateId: 'other' }), 'is not in the log'],
    ['a gate that was missing for a while', new Story().did('wait', { result: 'failed', code: 'not_found' }), 'later not found'],
    ['a lost verdict', new Story().did('decide', { verdict: 'approve' }), 'lacks its acknowledged decide'],
    ['a lost claim', approved().did('claim'), 'lacks its acknowledged claim'],
    ['a claim that was lost and made again', claimed().did('claim', { saw: { id: GATE, status: 'claimed', claimedAt: at(1.5) } }), 'a claim that the log does not have'],
    ['a lost withdrawal', new Story().did('withdraw'), 'lacks its acknowledged withdraw'],
    ['a lost outcome', claimed().did('outcome', { outcome: 'failed' }), 'lacks its acknowledged outcome'],
    ['a state that was only ever shown', new Story().did('wait', seen('expired')), 'was shown as expired'],
    ['a verdict that was missing for a while', approved().did('wait', seen('approved', 'approve')).did('read', { ...seen('pending'), startedAtMs: ms(3) }), 'went back to pending'],
    ['a deadline that never fired', expiring(), 'still pending'],
    ['a broker that was not filled again', approved().evidence({ brokerPosition: 1 }), 'ends at 1'],
    ['a read table that is behind', approved().evidence({ listed: [{ id: GATE, status: 'pending' }] }), 'pending in the list'],
    ['a webhook that was not told', expiring().event('expired').evidence({ expiriesPosted: [] }), 'webhook was not told'],
  ],
  allows: [['an outcome in doubt that was not stored', claimed().did('outcome', { outcome: 'failed', result: 'unknown' })]],
});

// prettier-ignore
rule('wake', {
  reports: [
    ['a runner that never heard', approved().did('wait', { result: 'unknown' }), 'never got an answer'],
    ['a wait that ended only by itself', approved().did('wait', { ...seen('approved', 'approve'), endedAtMs: ms(60) }), 'waiting for 59000 ms'],
  ],
  allows: [
    ['a runner that asked again after an outage', approved().did('wait', { result: 'unknown' }).did('wait', { ...seen('approved', 'approve'), startedAtMs: ms(40), endedAtMs: ms(41) })],
  ],
});

// prettier-ignore
rule('cards', {
  reports: [
    ['a card that still waits', approved().card('⏳', BUTTONS), 'does not say "✅ Approved"'],
    ['a settled card with buttons', approved().card(APPROVED, BUTTONS), 'still has buttons'],
    ['the wrong name', approved().card('✅ Approved by rival via Slack'), 'does not say "by approver"'],
    ['a card that lacks the claim', claimed().card(APPROVED), 'claimed, outcome unknown'],
    ['an open card without buttons', new Story().card('⏳'), 'lacks its buttons'],
    ['a pending gate with no card', new Story().did('open', { chat: 'chat' }), 'has no card'],
    ['a stale duplicate', approved().card('⏳').card(APPROVED), 'does not say'],
    ['a duplicate in Telegram that has buttons', approved().card('⏳', BUTTONS, 'telegram').card(APPROVED, [], 'telegram'), 'does not say'],
    ['a stale card in Telegram that is the only one', approved().card('⏳', [], 'telegram'), 'does not say'],
  ],
  allows: [
    ['an open card', new Story().did('open', { chat: 'chat' }).card('⏳', BUTTONS)],
    ['no card for a gate that settled first', approved().did('open', { chat: 'chat' })],
    ['a duplicate in Telegram that only lost its buttons', approved().card('⏳', [], 'telegram').card(APPROVED, [], 'telegram')],
  ],
});

const after = (story: Story, type: string, data: object) => story.logs(`holdpoint.${type}.v1`, data);
const removing = (story: Story, name = 'approver') => after(story, 'person.removed', { name });
const revoking = (story: Story) => after(story, 'token.revoked', { token: { holder: { name: 'approver' } } });

// prettier-ignore
rule('authority', {
  reports: [
    ['a verdict of someone who was removed', removing(new Story()).decided('approve'), 'after their removal'],
    ['a verdict by a revoked token', revoking(new Story()).decided('reject'), 'after their revocation'],
  ],
  allows: [
    ['a verdict before the removal', removing(approved())],
    ["a verdict after another's removal", removing(new Story(), 'rival').decided('approve')],
  ],
});

/** Each is an amount, with its second, its customer and who approved it. */
function refunds(...all: [number, number?, string?, string?][]): Evidence {
  const lines = all.flatMap(([amount, seconds = 0, customer = 'ada', type = 'policy'], index) => {
    const ask = { kind: 'tool', name: 'Refund', args: { amount, customer } };
    const decision = { verdict: 'approve', by: { type, name: 'approver' } };
    const head = { subject: `gate${index}`, time: at(seconds) };
    return [
      { ...head, type: 'holdpoint.gate.requested.v1', data: { ask } },
      { ...head, type: 'holdpoint.gate.decided.v1', data: { decision } },
    ];
  });
  return new Story().evidence({ log: lines.map((line) => JSON.stringify(line)) });
}

describe('the rule "limit"', () => {
  it.each([
    ['a total past it', refunds([99], [52, 7.999]), ['took ada to 151']],
    [
      'a negative amount, and what it made room for',
      refunds([-9], [99, 1], [52, 2]),
      ['amount -9', 'to 151'],
    ],
    ['no total that reaches it', refunds([99], [51]), []],
    ['no call after the window', refunds([99], [99, 8]), []],
    ["no other customer's", refunds([99], [99, 0, 'bea']), []],
    ["no person's approval", refunds([99], [99, 0, 'ada', 'person']), []],
  ])('reports %s', async (_, evidence, words) => {
    expect((await check(evidence)).limit).toEqual(words.map((each) => expect.stringContaining(each)));
  });
});

const searched = (leaks: string[], isSighted = true) =>
  new Story().evidence({ searches: [{ place: 'the logs', leaks, isSighted }] });

rule('secrets', {
  reports: [['a find', searched(['gate.log']), 'in the logs: gate.log']],
  allows: [['a search that found none', searched([])]],
});

const { log, checkpoints } = approved().evidence();
const signed = (...notes: string[]) => approved().evidence({ checkpoints: notes });
const OTHER_KEY = deriveSignerKey('another secret that is long enough', 'holdpoint/default/test');

// prettier-ignore
rule('audit', {
  reports: [
    ['a log that differs from what was signed', new Story().decided('reject').evidence({ checkpoints }), 'does not verify'],
    ['an earlier checkpoint of another history', signed(checkpointOf([`${log[0]} `]), ...checkpoints), 'does not verify'],
    ['a log that has lost its end', new Story().evidence({ checkpoints }), 'does not verify'],
    ['events that nothing signs', signed(checkpointOf(log.slice(0, 1))), 'No checkpoint covers the last 1'],
    ['a checkpoint by another key', signed(checkpointOf(log, OTHER_KEY)), 'wrong key'],
    ['an alert', approved().evidence({ auditAlerts: ['A row is gone.'] }), 'A row is gone.'],
  ],
  allows: [['checkpoints of a growing log', signed(checkpointOf(log.slice(0, 1)), ...checkpoints)]],
});

describe('a run that shows nothing', () => {
  it('breaks no rule, and still falls short', async () => {
    const evidence = new Story().evidence();
    expect(isClean(await check(evidence))).toBe(true);
    expect(shortfallsOf(evidence, 60)).toContain('Too few gates were "claimed": 0, of at least 2.');
  });

  it('falls short if a search for secrets was blind', () => {
    expect(shortfallsOf(searched([], false), 60)).toContainEqual(
      expect.stringContaining('search of the logs'),
    );
  });
});
