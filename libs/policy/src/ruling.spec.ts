import fc from 'fast-check';
import { asking, DANGER, grantOf, HOLD, mcp, policy, shell, tool, UNATTENDED } from './call.fixture';
import { matchesGlob } from './glob';
import { explain, riskOf, ruleOn, rulingChanged } from './index';

const dangerous = shell('rm', { findings: [DANGER] });
const delegated = { delegation: { fromAgent: 'planner' }, impacts: ['financial'] };
const broken = { tool: '*', when: 'args.missing > 1', ruling: 'allow' };
const grants = [grantOf({ type: 'tool', tool: 'pay', server: null, command: null })];
const question = { kind: 'question', questions: [{ id: 'q', text: 'Which?' }] };

describe('precedence', () => {
  it('rejects a tool that the agent does not have before it looks at any rule', () => {
    const ruling = ruleOn(dangerous, policy('deny', [], { tools: ['Read'] }), []);
    expect(ruling).toMatchObject({ outcome: 'deny', cause: 'unknown_tool', rule: null });
  });

  it('puts deny before danger and safety holds', () => {
    const denying = policy('allow', [{ tool: '*', ruling: 'deny' }]);
    for (const call of [dangerous, tool('pay', {}, { safetyHold: HOLD })])
      expect(ruleOn(call, denying, grants)).toMatchObject({ outcome: 'deny', cause: 'rule', rule: 1 });
  });

  it("puts danger and safety holds before delegation, so the gate holds whatever the rule's timeout", () => {
    const timed = policy('allow', [{ tool: '*', ruling: 'review', timeout: { mode: 'expire', seconds: 5 } }]);
    const held = { outcome: 'manual', timeout: { mode: 'hold' } };
    expect(ruleOn({ ...dangerous, ...delegated }, timed, [])).toMatchObject({ ...held, cause: 'danger' });
    expect(ruleOn(tool('pay', {}, { ...delegated, safetyHold: HOLD }), timed, grants)).toMatchObject({
      ...held,
      cause: 'safety_hold',
    });
  });

  it('puts high-impact delegation before a failed condition', () => {
    const ruling = ruleOn(tool('pay', {}, delegated), policy('allow', [broken]), grants);
    expect(ruling).toMatchObject({ outcome: 'manual', cause: 'delegation' });
  });

  it('puts a failed condition before a grant', () => {
    const ruling = ruleOn(tool('pay'), policy('allow', [broken]), grants);
    expect(ruling).toMatchObject({ outcome: 'manual', cause: 'condition_failed', rule: 1, grant: null });
  });

  it.each(['manual', 'review'])('puts a grant before a rule that says %s', (ruling) => {
    expect(ruleOn(tool('pay'), policy('deny', [{ tool: 'pay', ruling }]), grants)).toMatchObject({
      outcome: 'allow',
      cause: 'grant',
      grant: grants[0],
    });
  });

  it('leaves delegation without impact, and impact without delegation, to the rules', () => {
    for (const half of [{ delegation: delegated.delegation }, { impacts: delegated.impacts }])
      expect(ruleOn(tool('pay', {}, half), policy('allow'), []).outcome).toBe('allow');
  });

  it("keeps the matching rule's terms on a dangerous call", () => {
    const rule = { tool: 'Bash', ruling: 'allow', approvers: ['ops'], quorum: 2 };
    expect(ruleOn(dangerous, policy('allow', [rule]), []).terms).toMatchObject({
      approvers: ['ops'],
      quorum: 2,
    });
  });

  it('does not hold for a danger family that is switched off', () => {
    const lenient = policy('allow', [], { ignoreDanger: ['deletion'] });
    expect(ruleOn(dangerous, lenient, []).outcome).toBe('allow');
    const deploy = { ...DANGER, family: 'deploy', reason: 'It deploys.' };
    const { inspection } = shell('x', { findings: [DANGER, deploy, deploy] });
    expect(riskOf(inspection, lenient)).toMatchObject({ level: 'danger', reasons: ['It deploys.'] });
  });
});

describe('a condition that fails', () => {
  it('does not lift a later deny, nor a default one', () => {
    const later = policy('allow', [broken, { tool: 'pay', ruling: 'deny' }]);
    expect(ruleOn(tool('pay'), later, [])).toMatchObject({ outcome: 'deny', rule: 2 });
    expect(ruleOn(tool('pay'), policy('deny', [broken]), [])).toMatchObject({
      outcome: 'deny',
      cause: 'default',
    });
  });

  it('sends the call to a person when it belongs to a deny', () => {
    expect(ruleOn(tool('pay'), policy('allow', [{ ...broken, ruling: 'deny' }]), []).outcome).toBe('manual');
  });

  it('never makes approval easier than any rule that might have been meant', () => {
    const strict = { tool: 'pay', ruling: 'manual', approvers: ['finance'], quorum: 2 };
    const barring = { ...broken, barOwner: true };
    for (const rules of [
      [barring, strict],
      [{ ...strict, when: broken.when }, barring],
    ]) {
      const { terms } = ruleOn(tool('pay'), policy('allow', rules), []);
      expect(terms).toMatchObject({ approvers: ['finance'], quorum: 2, barOwner: true });
    }
  });
});

describe('an unattended task', () => {
  const alone = (call) => ({ ...call, task: UNATTENDED });

  it('has its own policy', () => {
    const split = policy('deny', [], { unattended: { default: 'review', rules: [] } });
    expect(ruleOn(alone(tool('pay')), split, [])).toMatchObject({
      outcome: 'review',
      policy: 'unattended',
      policyVersion: 7,
    });
  });

  it('is refused whatever needs a person', () => {
    const needy = policy('allow', [
      { tool: 'pay', ruling: 'manual' },
      { ...broken, tool: 'odd' },
    ]);
    for (const call of [tool('pay'), tool('odd'), dangerous, tool('x', {}, delegated), asking(question)])
      expect(ruleOn(alone(call), needy, [])).toMatchObject({
        outcome: 'deny',
        cause: 'unattended',
        timeout: null,
      });
  });

  it('still waits on a safety hold, of any kind of ask', () => {
    for (const call of [tool('pay'), dangerous, asking(question)]) {
      const ruling = ruleOn({ ...alone(call), safetyHold: HOLD }, policy('allow'), []);
      expect(ruling).toMatchObject({ outcome: 'manual', timeout: { mode: 'hold' } });
    }
  });
});

describe('matching', () => {
  const step = asking({ kind: 'workflow', workflow: 'release', step: 'ship' });

  it.each([
    [{ tool: 'get_*' }, tool('get_weather'), true],
    [{ tool: 'get_*' }, tool('forget_all'), false],
    [{ tool: 'read' }, tool('Read'), false],
    [{ tool: '*' }, mcp('wiki', 'Read'), false],
    [{ server: 'wiki' }, mcp('wiki', 'anything'), true],
    [{ server: '*', tool: 'Read' }, tool('Read'), false],
    [{ server: 'wiki', tool: 'list' }, mcp('tracker', 'list'), false],
    [{ boundary: 'mcp' }, mcp('wiki', 'list'), true],
    [{ boundary: 'network', tool: 'Bash' }, shell('ls'), false],
    [{ tool: 'release/*' }, step, true],
  ])('matches %j only where it should (%#)', (rule, call, matches) => {
    expect(ruleOn(call, policy('manual', [{ ...rule, ruling: 'allow' }]), []).rule).toBe(matches ? 1 : null);
  });

  it('lets the default cover MCP tools, and never other kinds of ask', () => {
    expect(ruleOn(mcp('wiki', 'list'), policy('allow'), []).outcome).toBe('allow');
    for (const fallback of ['allow', 'deny'])
      expect(ruleOn(asking(question), policy(fallback), [])).toMatchObject({
        outcome: 'manual',
        cause: 'kind',
      });
  });

  it('finds an MCP tool in the tool list under its server, and does not look for workflows there', () => {
    const listed = policy('allow', [], { tools: ['Read', 'wiki/list'] });
    const outcomes = [mcp('wiki', 'list'), step, mcp('wiki', 'Read'), tool('list')].map(
      (call) => ruleOn(call, listed, []).outcome,
    );
    expect(outcomes).toEqual(['allow', 'allow', 'deny', 'deny']);
  });

  it('explains each rule up to the first that matches', () => {
    const rules = [
      { tool: 'Read', ruling: 'deny' },
      broken,
      { tool: 'p*', ruling: 'allow' },
      { tool: '*', ruling: 'deny' },
    ];
    expect(explain(tool('pay'), policy('deny', rules)).trace).toEqual([
      { rule: 1, result: 'skipped', why: 'it is for the tool Read' },
      { rule: 2, result: 'failed', why: 'its condition reads a field that the call does not have (missing)' },
      { rule: 3, result: 'matched', why: 'the tool matches p*' },
    ]);
  });

  it('says why server/name in a rule does not match an MCP tool', () => {
    const { trace } = explain(mcp('wiki', 'list'), policy('manual', [{ tool: 'wiki/list', ruling: 'deny' }]));
    expect(trace[0].why).toContain('goes in server');
  });

  it('reads a glob as the equivalent regular expression does', () => {
    const of = (...units) => fc.string({ unit: fc.constantFrom(...units), maxLength: 8 });
    fc.assert(
      fc.property(of('a', 'b', '😀', '*', '?'), of('a', 'b', '😀', '\n'), (glob, name) => {
        const expression = new RegExp(`^${glob.replaceAll('?', '.').replaceAll('*', '.*')}$`, 'su');
        return matchesGlob(glob, name) === expression.test(name);
      }),
      { seed: 3, numRuns: 5000 },
    );
  });
});

describe('a new version', () => {
  const rule = { tool: 'Bash', ruling: 'manual', approvers: ['ops', 'dba'] };
  const under = (...rules) => ruleOn(shell('ls'), policy('manual', rules), []);

  it.each([
    { ruling: 'allow' },
    { approvers: ['ops'] },
    { approvers: undefined },
    { quorum: 2 },
    { barOwner: true },
  ])('changes a ruling with %j', (change) =>
    expect(rulingChanged(under(rule), under({ ...rule, ...change }))).toBe(true),
  );

  it("does not change it with the rule's place, wording or timers", () => {
    const same = {
      ...rule,
      approvers: ['dba', 'ops'],
      description: 'New',
      timeout: { mode: 'hold' },
      remindAfterSeconds: 5,
    };
    expect(rulingChanged(under(rule), under({ tool: 'Read', ruling: 'allow' }, same))).toBe(false);
  });

  it('changes it when an escalation loses someone, but not when it gains one', () => {
    const escalating = (...to) => under({ ...rule, escalate: { afterSeconds: 5, to } });
    for (const after of [under(rule), escalating('others')])
      expect(rulingChanged(escalating('leads'), after)).toBe(true);
    expect(rulingChanged(under(rule), escalating('leads'))).toBe(false);
    expect(rulingChanged(escalating('leads'), escalating('others', 'leads'))).toBe(false);
  });

  it('changes it when danger appears, but not when it goes', () => {
    const ignored = ruleOn(dangerous, policy('manual', [], { ignoreDanger: ['deletion'] }), []);
    const held = ruleOn(dangerous, policy('manual'), []);
    expect([rulingChanged(ignored, held), rulingChanged(held, ignored)]).toEqual([true, false]);
  });
});
