import fc from 'fast-check';
import { asking, DANGER, grantOf, HOLD, mcp, policy, shell, tool, UNATTENDED } from './call.fixture';
import { checkWorkspaceRules, explain, grantOffer, initialPolicy, ruleOn } from './index';
import { STRICTNESS } from './strictness';

const under = (rules, own = policy('allow')) => ({ ...own, workspace: { version: 3, rules } });
const grants = [grantOf({ type: 'tool', tool: 'pay', server: null, command: null })];
const ASK = { tool: 'pay', ruling: 'manual' };

describe("a workspace's rules", () => {
  it('rule before the agent, and say so', () => {
    const rules = [ASK, { server: 'stripe', ruling: 'deny', description: 'No payments' }];
    expect(ruleOn(mcp('stripe', 'refund'), under(rules), [])).toMatchObject({
      outcome: 'deny',
      cause: 'workspace',
      reason: 'Workspace rule 2 denies this: No payments.',
      rule: null,
      workspace: { version: 3, rule: 2 },
    });
  });

  it('leave to the agent what they do not match, and are not mentioned where there are none', () => {
    expect(ruleOn(tool('read'), under([ASK]), [])).toMatchObject({
      outcome: 'allow',
      workspace: { version: 3, rule: null },
    });
    expect(ruleOn(tool('pay'), under([]), [])).toEqual(ruleOn(tool('pay'), policy('allow'), []));
    const plan = asking({ kind: 'plan', text: 'Pay' });
    expect(ruleOn(plan, under([{ when: 'true', ruling: 'deny' }]), []).cause).toBe('kind');
  });

  it.each(['manual', 'review'])('let no grant pass a call that they send to %s, and offer none', (ruling) => {
    const both = under([{ tool: 'pay', ruling }], policy('manual'));
    expect(ruleOn(tool('pay'), policy('manual'), grants).cause).toBe('grant');
    const ruled = ruleOn(tool('pay'), both, grants);
    expect(ruled).toMatchObject({ outcome: 'manual', grant: null });
    expect(grantOffer(tool('pay'), ruled)).toBeNull();
  });

  it('hold over a preset, for one effect of a call', () => {
    const coding = { ...initialPolicy('coding'), version: 1 };
    const rules = [{ when: "effect.kind == 'write'", ruling: 'manual' }];
    const run = (command) =>
      asking({ kind: 'tool', name: 'Bash', args: { command }, context: { cwd: '/srv/a' } });
    expect(ruleOn(run('cat a > b'), coding, []).outcome).toBe('allow');
    expect(ruleOn(run('cat a > b'), under(rules, coding), []).outcome).toBe('manual');
    expect(ruleOn(run('cat a'), under(rules, coding), []).outcome).toBe('allow');
  });

  it("do not let a model approve what the agent's limit would have counted", () => {
    const limited = policy('deny', [{ tool: 'pay', ruling: 'allow', limit: { max: 5, withinSeconds: 60 } }]);
    const unused = () => 0n;
    expect(ruleOn(tool('pay'), limited, [], unused).outcome).toBe('allow');
    expect(ruleOn(tool('pay'), under([{ ...ASK, ruling: 'review' }], limited), [], unused).outcome).toBe(
      'manual',
    );
  });

  it('see the danger that an agent ignores', () => {
    const careless = policy('allow', [], { ignoreDanger: ['deletion'] });
    const rules = [{ when: "risk.level == 'danger'", ruling: 'deny' }];
    expect(ruleOn(shell('rm', { findings: [DANGER] }), under(rules, careless), []).outcome).toBe('deny');
  });

  it('send a call to a person when a condition fails, unless a later one denies it', () => {
    const broken = { when: 'args.amount > 5', ruling: 'review', quorum: 2 };
    expect(ruleOn(tool('pay'), under([broken]), [])).toMatchObject({
      outcome: 'manual',
      reason: expect.stringMatching(/^The condition of workspace rule 1 reads a field/),
      terms: { quorum: 2 },
    });
    expect(ruleOn(tool('pay'), under([broken, { tool: 'pay', ruling: 'deny' }]), []).outcome).toBe('deny');
  });

  it("add their terms to the agent's", () => {
    const timeout = { mode: 'expire', seconds: 60 };
    const own = policy('deny', [{ ...ASK, approvers: ['ana', 'ben'], barOwner: true, timeout }]);
    const rules = [{ ...ASK, approvers: ['ana', 'ben', 'cho'], quorum: 2 }];
    expect(ruleOn(tool('pay'), under(rules, own), [])).toMatchObject({
      timeout,
      terms: { approvers: ['ana', 'ben'], quorum: 2, barOwner: true },
    });
  });

  it('come first in an explanation', () => {
    const { trace } = explain(tool('pay'), under([ASK], policy('deny', [ASK])));
    expect(trace.map(({ rule, workspace }) => [rule, workspace])).toEqual([
      [1, true],
      [1, undefined],
    ]);
  });

  it('cannot allow', () => {
    expect(checkWorkspaceRules([ASK, { tool: 'a', ruling: 'allow' }, ASK])).toEqual([
      { path: ['rules', 1, 'ruling'], message: expect.stringContaining('only tighten') },
      { path: ['rules', 2], message: expect.stringContaining('repeats rule 1') },
    ]);
  });

  it('never loosen an outcome, its approvers, its quorum or its owner bar', () => {
    const names = fc.subarray(['ana', 'ben', 'cho'], { minLength: 1 });
    const rules = (...rulings) =>
      fc.array(
        fc.record(
          {
            tool: fc.constantFrom('pay', 'read', '*'),
            when: fc.constantFrom('true', 'false', 'args.missing', "effect.kind != 'read'"),
            ruling: fc.constantFrom(...rulings),
            approvers: names,
            quorum: fc.integer({ min: 1, max: 3 }),
            barOwner: fc.boolean(),
            escalate: fc.record({ afterSeconds: fc.constant(5), to: names }),
          },
          { requiredKeys: ['tool', 'ruling'] },
        ),
        { maxLength: 3 },
      );
    const ALL = ['allow', 'review', 'manual', 'deny'];
    const calls = fc.constantFrom(
      tool('pay'),
      tool('read'),
      tool('pay', {}, { ownCheck: 'ask' }),
      tool('pay', {}, { task: UNATTENDED }),
      tool('pay', {}, { safetyHold: HOLD }),
      shell('rm', { findings: [DANGER] }),
    );
    const mayDecide = ({ approvers, escalate }) =>
      approvers ? [...approvers, ...(escalate?.to ?? [])] : ['ana', 'ben', 'cho'];
    const policies = fc.tuple(fc.constantFrom(...ALL), rules(...ALL)).map((parts) => policy(...parts));
    fc.assert(
      fc.property(calls, policies, rules(...ALL.slice(1)), fc.subarray(grants), (call, own, above, given) => {
        const [before, after] = [ruleOn(call, own, given), ruleOn(call, under(above, own), given)];
        expect(STRICTNESS[after.outcome]).toBeGreaterThanOrEqual(STRICTNESS[before.outcome]);
        if (before.outcome === 'allow' || after.outcome === 'deny') return;
        expect(after.terms.quorum).toBeGreaterThanOrEqual(before.terms.quorum);
        expect(after.terms.barOwner || !before.terms.barOwner).toBe(true);
        expect(mayDecide(before.terms)).toEqual(expect.arrayContaining(mayDecide(after.terms)));
        if (['danger', 'safety_hold'].includes(before.cause)) expect(after.timeout).toEqual(before.timeout);
      }),
      { seed: 18, numRuns: 1000 },
    );
  });
});
