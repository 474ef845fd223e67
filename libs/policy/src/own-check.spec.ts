import { DANGER, grantOf, policy, shell, tool } from './call.fixture';
import { changePolicy, grantOffer, initialPolicy, ruleOn } from './index';

const BACKSTOP = { ...initialPolicy('backstop'), version: 1 };
const dangerous = shell('rm', { findings: [DANGER] });

test('the backstop allows all but danger, and keeps the checks', () => {
  expect(ruleOn(tool('pay'), BACKSTOP, []).outcome).toBe('allow');
  expect(ruleOn(dangerous, BACKSTOP, [])).toMatchObject({ outcome: 'manual', cause: 'danger' });
  expect(BACKSTOP.terminal).toMatchObject({ keepChecks: true });
});

test("neither a rule nor a grant answers the agent's own prompt, and none is offered on it", () => {
  const call = tool('pay', {}, { ownCheck: 'ask' });
  const grants = [grantOf({ type: 'tool', tool: 'pay', server: null, command: null })];
  for (const each of [BACKSTOP, policy('manual'), policy('deny', [{ tool: 'pay', ruling: 'allow' }])]) {
    const ruling = ruleOn(call, each, grants);
    expect(ruling).toMatchObject({ outcome: 'manual', cause: 'own_check', grant: null });
    expect(grantOffer(call, ruling)).toBeNull();
  }
});

test("what the runner says of the agent's checks never loosens a ruling", () => {
  expect(ruleOn({ ...dangerous, ownCheck: 'ask' }, BACKSTOP, []).cause).toBe('danger');
  expect(ruleOn(tool('pay', {}, { ownCheck: 'ask' }), policy('deny'), []).outcome).toBe('deny');
  expect(ruleOn({ ...dangerous, ownCheck: 'deny' }, BACKSTOP, []).outcome).toBe('deny');
});

test('a save keeps the terminal part that it leaves out, and an empty one turns it off', () => {
  expect(changePolicy(BACKSTOP, { tools: 'all' }).terminal).toEqual(BACKSTOP.terminal);
  const answering = changePolicy(initialPolicy('coding'), { terminal: { answers: true } });
  expect(changePolicy(answering, { terminal: {} })).not.toHaveProperty('terminal');
});

test("the agent's own checks end only where a save says so, since the backstop would then allow all but danger", () => {
  for (const terminal of [{}, { answers: true, cardAfterSeconds: 30 }])
    expect(changePolicy(BACKSTOP, { terminal }).terminal).toEqual({ ...terminal, keepChecks: true });
  expect(changePolicy(BACKSTOP, { terminal: { keepChecks: false } })).not.toHaveProperty('terminal');
});
