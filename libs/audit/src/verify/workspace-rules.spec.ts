import { Log } from '../log.fixture';

const RULES = [
  { tool: 'pay', ruling: 'manual', approvers: ['finance'], quorum: 2, barOwner: true },
  { tool: 'drop', ruling: 'deny' },
  { when: 'args.amount > 5', ruling: 'deny' },
];
const TERMS = { approvers: ['finance'], quorum: 2, barOwner: true };

function asked(name, outcome, rule, { version = 2, ...terms } = {}) {
  const log = new Log()
    .add('rules.saved', 'default', { version: 1, rules: [RULES[1]] })
    .add('rules.saved', 'default', { version: 2, rules: RULES });
  return log.add('gate.requested', 'g', {
    ask: { kind: 'tool', name },
    inspection: { boundaries: [] },
    ruling: { outcome, terms: { ...TERMS, ...terms }, workspace: version ? { version, rule } : undefined },
  });
}

test.each([
  ['is not ruled under version 2', asked('read', 'allow', null, { version: 0 })],
  ['is not ruled under version 2', asked('read', 'allow', null, { version: 1 })],
  ['passes by workspace rule 1', asked('pay', 'allow', null)],
  ['more loosely than workspace rule 1', asked('pay', 'review', 1)],
  ['more loosely than workspace rule 1', asked('pay', 'manual', 1, { quorum: 1 })],
  ['more loosely than workspace rule 1', asked('pay', 'manual', 1, { barOwner: false })],
  ['more loosely than workspace rule 1', asked('pay', 'manual', 1, { approvers: null })],
  ['more loosely than workspace rule 1', asked('pay', 'manual', 1, { approvers: ['finance', 'eve'] })],
  ['more loosely than workspace rule 2', asked('drop', 'manual', 2)],
  ['more loosely than workspace rule 3', asked('read', 'allow', 3)],
  ['lacks the fields', asked('read', 'allow', 4)],
])('a gate is a broken promise: %s (%#)', async (words, log) => {
  expect((await log.verify()).faults).toMatchObject([
    { kind: 'broken_promise', position: 3, message: expect.stringContaining(words) },
  ]);
});

test('a gate may be as strict or stricter, and a failed condition asks a person', async () => {
  for (const log of [
    asked('read', 'allow', null),
    asked('pay', 'manual', 1, { quorum: 3 }),
    asked('pay', 'deny', 1, { quorum: 1 }),
    asked('read', 'manual', 3),
  ])
    expect((await log.verify()).faults).toEqual([]);
});
