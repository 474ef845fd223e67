import { Log } from '../log.fixture';

const offered = (fields = {}, terms = {}) =>
  new Log().add('gate.requested', 'g', {
    ask: { kind: 'tool' },
    inspection: { boundaries: [] },
    risk: { level: 'other' },
    ruling: { outcome: 'manual', cause: 'default', terms: { quorum: 1, ...terms } },
    deadline: null,
    terminal: { mayAnswer: true },
    ...fields,
  });
const withdrawn = (log) => log.add('gate.withdrawn', 'g', { withdrawal: { reason: 'answered_at_terminal' } });
const answered = (log) => log.add('gate.answered-at-terminal', 'g', { answer: { verdict: 'approve' } });

test.each([
  ['first', answered(answered(withdrawn(offered())))],
  ['before a rejection that came too late', answered(offered().decide('g', 'reject'))],
])('an answer at the terminal that came %s breaks no promise', async (_, log) => {
  expect((await log.verify()).faults).toEqual([]);
});

test.each([
  ['where it may not be answered', offered({ risk: { level: 'danger' } })],
  ['where it may not be answered', offered({ ask: { kind: 'tool', attachments: [{}] } })],
  ['where it may not be answered', offered({}, { quorum: 2 })],
  ['where it may not be answered', offered({}, { barOwner: true })],
  ['where it was not offered', withdrawn(new Log().request('g'))],
  ['where it was not offered', answered(new Log().request('g').decide('g', 'reject'))],
  ['and left open', answered(offered())],
  ['with no approval in force', answered(withdrawn(offered())).claim('g')],
])('the terminal %s is a broken promise', async (words, log) => {
  expect((await log.verify()).faults).toMatchObject([
    { kind: 'broken_promise', position: log.lines.length, message: expect.stringContaining(words) },
  ]);
});
