import { aDecision, aGate, NOW } from '../gate.fixture';
import { textOf } from '../text/line';
import { eventLines } from './event';
import { standing } from './fate';
import { gateLines } from './gate';
import { approvalsLines } from './lists';

const printed = (lines) => lines.map(textOf).join('\n');
const { approval } = aGate();

test.each([
  ['stuck', { reason: 'sre is empty.' }, /is stuck: nobody can approve it\n.*sre is empty/],
  ['unstuck', {}, /is no longer stuck/],
  ['quorum-raised', { quorum: 2, reason: 'Unknown owner.' }, /needs 2 approvals\n.*Unknown owner/],
  ['vote-dropped', { voter: { type: 'person', name: 'on-call' } }, /lost the vote of on-call/],
])('the event gate.%s has words', (what, data, words) => {
  const event = { type: `holdpoint.gate.${what}.v1`, subject: 'k3f9', time: NOW.toISOString(), data };
  expect(printed(eventLines(event))).toMatch(words);
});

test('a gate shows its owner, why its quorum was raised, why it is stuck, and what bars the reader', () => {
  const gate = aGate({
    owner: 'lead@example.com',
    stuck: 'It takes two.',
    barred: { approve: 'Only sre may decide.', reject: null },
    approval: { ...approval, quorum: 2, raised: 'Unknown owner.' },
  });
  expect(printed(gateLines(gate, NOW))).toMatch(
    /STUCK[^]*Owner +│ lead@example.com[^]*Unknown owner[^]*Stuck +It takes two[^]*Only sre may decide/,
  );
  expect(printed(approvalsLines([gate], 'all', NOW))).toContain('STUCK');
});

test("a quorum's approval names every voter, and its rejection only who rejected", () => {
  const votes = ['a', 'b', 'c'].map((name) => aDecision({ by: { type: 'person', id: name, name } }));
  const ended = (decision) => textOf(standing(aGate({ decision, approval: { ...approval, votes } })));
  expect(ended(votes[2])).toBe('approved by a via cli, by b via cli and by c via cli');
  expect(ended(aDecision({ verdict: 'reject' }))).toBe('rejected by admin via cli');
});
