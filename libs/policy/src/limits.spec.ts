import { readJson } from '@holdpoint/contracts';
import fc from 'fast-check';
import { grantOf, policy, tool, UNATTENDED } from './call.fixture';
import {
  chargesOf,
  checkPolicy,
  explain,
  grantOffer,
  millionths,
  otherVariants,
  ruleOn,
  totalsIn,
} from './index';

const limited = (limit?, more?) => ({
  tool: 'refund',
  ruling: 'allow',
  limit: { max: 5000, withinSeconds: 86_400, sum: 'args.amount', ...limit },
  ...more,
});
const refund = (amount, more?) => tool('refund', { amount, customer: 'c1' }, more);
const used = (amount) => () => millionths(amount);
const RULES = policy('manual', [limited()]);

describe('a limit', () => {
  test('allows a call that reaches it, asks about one that would pass it, and says how much is used', () => {
    expect(ruleOn(refund(50), RULES, [], used(4950))).toMatchObject({
      outcome: 'allow',
      reason: expect.stringContaining('5,000 of 5,000 used in the last 24 hours'),
    });
    expect(ruleOn(refund(50.01), RULES, [], used(4950))).toMatchObject({
      ...{ outcome: 'manual', cause: 'limit', rule: 1 },
      reason: 'The limit of rule 1 has no room for this call: 4,950 of 5,000 used in the last 24 hours.',
      limits: [{ used: 4950, max: 5000, hasRoom: false }],
    });
  });

  test.each([
    '-5000',
    '-1e-9',
    '"99"',
    'null',
    'true',
    '[1]',
    '1e300',
    '9007199254740993',
    '1.00000000000000000001',
  ])('does not allow the amount %s, and does not quote it', (json) => {
    const { outcome, reason } = ruleOn(tool('refund', readJson(`{"amount":${json}}`)), RULES, [], used(0));
    expect({ outcome, reason }).toEqual({
      outcome: 'manual',
      reason: expect.stringMatching(/^The limit of rule 1 cannot count this call: its sum \D+$/),
    });
  });

  test.each(['args.missing', 'args', '[args.customer, null]'])(
    'does not allow a call whose per is %s',
    (per) => {
      expect(ruleOn(refund(1), policy('allow', [limited({ per })]), [], used(0)).cause).toBe('limit');
    },
  );

  test.each([
    ['a default of allow', policy('allow', [limited()]), 'manual'],
    ['a later allow', policy('deny', [limited(), { tool: '*', ruling: 'allow' }]), 'manual'],
    ['a later review', policy('allow', [limited(), { tool: '*', ruling: 'review' }]), 'manual'],
    ['a later deny', policy('allow', [limited(), { tool: 'refund', ruling: 'deny' }]), 'deny'],
    ['a default of deny', policy('deny', [limited()]), 'deny'],
  ])('that is spent, before %s, ends as it should', (_, rules, outcome) => {
    expect(ruleOn(refund(1), rules, [], used(5000))).toMatchObject({
      outcome,
      reason: expect.stringContaining('5,000 of 5,000 used'),
    });
  });

  test('that is spent gives way to no grant, offers none, and denies in an unattended task', () => {
    const grant = grantOf(grantOffer(refund(1), ruleOn(refund(1), policy('manual'), [])));
    expect(ruleOn(refund(1), policy('manual'), [grant]).outcome).toBe('allow');
    expect(ruleOn(refund(1), RULES, [grant], used(5000)).outcome).toBe('manual');
    expect(grantOffer(refund(1), ruleOn(refund(1), RULES, [], used(5000)))).toBeNull();
    expect(ruleOn(refund(1, { task: UNATTENDED }), RULES, [], used(5000)).outcome).toBe('deny');
  });

  test('asks under its own terms and those of the later rule together', () => {
    const rules = [limited({}, { quorum: 2 }), { tool: 'refund', ruling: 'manual', approvers: ['finance'] }];
    const { ruling, trace } = explain(refund(1), policy('allow', rules), used(5000));
    expect(ruling.terms).toMatchObject({ quorum: 2, approvers: ['finance'] });
    expect(trace.map(({ result }) => result)).toEqual(['limited', 'matched']);
  });

  test('has no room where its total is not known', () => {
    expect(ruleOn(refund(1), RULES, []).cause).toBe('limit');
  });

  test('rules on a gate again with the total that the gate met', () => {
    const totals = totalsIn(ruleOn(refund(50), RULES, [], used(4950)).limits);
    const outcomeUnder = (limit) =>
      ruleOn(refund(50), policy('manual', [limited(limit)]), [], totals).outcome;
    expect([{}, { max: 4999 }, { per: 'args.customer' }].map(outcomeUnder)).toEqual([
      'allow',
      'manual',
      'manual',
    ]);
  });

  test('adds cents exactly, and counts an amount however small', () => {
    const cents = fc.integer({ min: 0, max: 1e11 });
    fc.assert(
      fc.property(cents, cents, (one, other) => {
        expect(millionths(one / 100) + millionths(other / 100)).toBe(BigInt(one + other) * 10_000n);
      }),
      { seed: 18 },
    );
    expect([0.1 * 3, 1e-30, 0.0000014, -0].map(millionths)).toEqual([300_000n, 1n, 2n, 0n]);
  });
});

describe('a total', () => {
  const chargeUnder = (...rules) => chargesOf(refund(1), policy('manual', rules))[0];

  test('is the same one after the rule is moved, or gets another max, window or description', () => {
    const edited = limited({ max: 9, withinSeconds: 5, sum: ' args.amount ' }, { description: 'New' });
    const { measure, variant } = chargeUnder(limited());
    expect(chargeUnder({ tool: 'other', ruling: 'deny' }, edited)).toMatchObject({ measure, variant });
  });

  test("takes in the calls of the rule's earlier conditions, but not those of another rule", () => {
    const [before, edited, other] = ['args.amount < 9', 'args.amount < 10', 'args.amount < 99'].map((when) =>
      limited({}, { when }),
    );
    expect(chargeUnder(edited).measure).toBe(chargeUnder(before).measure);
    const others = otherVariants(policy('manual', [edited, other]), chargeUnder(edited));
    expect(new Set(others)).toEqual(new Set([chargeUnder(other).variant]));
  });

  test('is one for a number and for its text', () => {
    const perOf = (id) =>
      chargesOf(tool('refund', { amount: 1, id }), policy('manual', [limited({ per: 'args.id' })]))[0].per;
    expect(perOf(5)).toBe(perOf('5'));
    expect(perOf(5)).not.toBe(perOf(6));
  });
});

describe('a save', () => {
  const errorsOf = (...rules) =>
    checkPolicy({ ...policy('manual', rules), unattended: { default: 'manual', rules: [] } }).map(
      ({ path, message }) => `${path.slice(2).join('.')} ${message}`,
    );

  test.each([
    [[limited({}, { ruling: 'manual' })], '0.limit counts only what a rule allows'],
    [[limited({ sum: undefined, max: 1.5 })], '0.limit.max counts calls'],
    [[limited({ sum: 'amount' })], '0.limit.sum names the unknown variable amount'],
    [[limited({ per: "'args.customer'" })], '0.limit.per is a plain value'],
    [[limited({ per: 'effect.target' })], '0.limit.per is worked out once'],
    [[limited(), limited({ max: 9 })], '1 repeats rule 1, and would allow nothing'],
  ])('refuses %j', (rules, words) => {
    expect(errorsOf(...rules)).toEqual([expect.stringContaining(words)]);
  });

  test('takes a rule for what is past a limit, and an argument that is called effect', () => {
    expect(errorsOf(limited({ per: 'args.effect' }), { tool: 'refund', ruling: 'deny' })).toEqual([]);
  });
});
