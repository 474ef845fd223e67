import { SEED } from '@holdpoint/testing';
import fc from 'fast-check';
import { after, approve, ASKS, claim, given, hold, open, reassign, reject, stop } from './story.fixture';

const POLICY = { answers: true, cardAfterSeconds: 5 };
const BOUND = { ...ASKS.tool, attachments: [{ path: 'run.sh', digest: '[masked:digest]', content: '' }] };
const atDesk = (options = {}, terminal = {}) => ({
  ...open('a', { terminal: true, ...options }),
  terminal: { policy: POLICY, isOwnersToDecide: true, ...terminal },
});
const answer = (verdict, result?) => ({
  type: 'answerAtTerminal',
  by: { type: 'agent', id: 'id-ci', name: 'ci' },
  via: 'api',
  gateId: 'a',
  verdict,
  outcome: result && { result },
});
const [YES, RAN, NO] = [answer('approve'), answer('approve', 'succeeded'), answer('reject')];

test.each(['tool', 'question', 'plan'])('a %s is offered at the terminal, and its cards wait', (kind) => {
  expect(given(atDesk({ ask: ASKS[kind] })).gate('a').terminal).toMatchObject({
    mayAnswer: true,
    cardAt: after(5),
  });
});

test.each([
  ['a policy with no such part', open('a', { terminal: true })],
  ['a policy that only keeps the checks', atDesk({}, { policy: { keepChecks: true } })],
  ['a runner with no dialog', atDesk({ terminal: undefined })],
  ["approvers among whom the agent's owner is not", atDesk({}, { isOwnersToDecide: false })],
  ['danger', { ...atDesk(), risk: { level: 'danger', reasons: [], findings: [] } }],
  ['a quorum', atDesk({ terms: { quorum: 2 } })],
  ['a bar on the owner', atDesk({ terms: { barOwner: true } })],
  ['a bound file', atDesk({ ask: BOUND })],
  ['a safety hold', atDesk(hold('paused'))],
  ['a delegation', atDesk({ delegation: { fromAgent: 'planner' } })],
  ['a failed condition', atDesk({ ruling: { cause: 'condition_failed' } })],
  ['a rule of the workspace', atDesk({ ruling: { workspace: { version: 1, rule: 1 } } })],
  ['a limit that counts it', atDesk({ ruling: { limits: [{ hasRoom: true }] } })],
  ['a review', atDesk({ outcome: 'review' })],
  ['a workflow step', atDesk({ ask: ASKS.workflow })],
])('the terminal has no say, and no card waits, with %s', (_, command) => {
  const story = given(command);
  expect(story.gate('a').terminal?.cardAt ?? null).toBeNull();
  expect(story.when(YES).result).toEqual(['forbidden']);
});

test("the agent's own prompt about a call that policy allows is the terminal's, whatever it runs", () => {
  const prompt = atDesk({ ask: BOUND, ruling: { cause: 'own_check' } }, { policy: { keepChecks: true } });
  expect(given(prompt).gate('a').terminal.mayAnswer).toBe(true);
});

test('a yes withdraws the gate, and is nothing that can be claimed or decided again', () => {
  const story = given(atDesk()).when(YES);
  expect(story.events).toEqual(['withdrawn a', 'answered-at-terminal a', 'turn.ready']);
  expect(story.gate('a')).toMatchObject({ withdrawal: { reason: 'answered_at_terminal' }, decision: null });
  expect(story.when(claim('a')).result).toEqual(['not_approved']);
  expect(story.when(reject('a')).refusal.detail).toMatch(/was answered at the terminal/);
});

test('an approval that the terminal overtook can no longer be claimed', () => {
  expect(given(atDesk(), approve('a'), YES).when(claim('a')).result).toEqual(['not_approved']);
});

test.each([
  ['a rejection', (story) => story.when(reject('a')), 'rejected'],
  ['a stop', (story) => story.when(stop()), 'withdrawn'],
  ['its deadline', (story) => story.at(301), 'expired'],
])('a call that ran in spite of %s is put on record, and the ending stands', (_, end, status) => {
  const ended = end(given(atDesk()));
  expect(ended.when(RAN).gate('a')).toMatchObject({
    status,
    terminal: { answer: { verdict: 'approve', outcome: { result: 'succeeded' } } },
  });
  expect(ended.when(NO).gate('a').terminal.answer).toBeNull();
});

test('a no that came before the claim is its outcome', () => {
  const { claim: claimed } = given(atDesk(), approve('a'), claim('a'), NO).gate('a');
  expect(claimed.outcome).toMatchObject({ result: 'failed', summary: expect.stringMatching(/not run/) });
});

test('a gate whose dialog is open cannot be handed to others', () => {
  expect(given(atDesk()).when(reassign('a', ['bob'])).result).toEqual(['invalid_request']);
});

test('whatever the runner says, nothing is decided, claimed or granted, and a run is never unsaid', () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom(YES, RAN, NO, claim('a')), { maxLength: 12 }), (commands) => {
      const story = commands.reduce((before, command) => before.when(command), given(atDesk()));
      const gate = story.gate('a');
      expect([gate.decision, gate.claim, story.task.grants, story.task.mode]).toEqual([null, null, [], null]);
      expect(gate.version).toBeLessThanOrEqual(5);
      expect(Boolean(gate.terminal.answer?.outcome)).toBe(commands.includes(RAN));
    }),
    { seed: SEED, numRuns: 200 },
  );
});
