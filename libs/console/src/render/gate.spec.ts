import { ExactNumber } from '@holdpoint/contracts/json';
import { aDecision, aGate, NOW, toolAsk } from '../gate.fixture';
import { textOf } from '../text/line';
import { gateLines } from './gate';
import { approvalsLines } from './lists';

const show = (fields) => gateLines(aGate(fields), NOW).map(textOf).join('\n');
const { approval } = aGate();

test('a command is shown with its folder, and with every other argument', () => {
  const args = {
    command: ['rm', 'a b', "it's"],
    cmd: 'other',
    n: new ExactNumber('9007199254740993'),
    s: '5',
    env: { A: [null] },
  };
  const text = show({
    intent: 'Tidy up',
    ask: { ...toolAsk(args), context: { cwd: '/srv/app', user: 'root' } },
  });
  expect(text).toMatch(/Intent +in the agent's own words:\n +│ Tidy up/);
  expect(text).toContain(`Command     │ rm 'a b' 'it'\\''s'`);
  expect(text).toContain('Folder      │ /srv/app');
  for (const part of ['cmd: "other"', 'n: 9007199254740993', 's: "5"', '- null', 'user: "root"'])
    expect(text).toContain(part);
});

test('an edit is a diff, and what it does besides is not hidden', () => {
  const edit = { old_string: 'keep\nold', new_string: 'keep\nnew', replace_all: true };
  for (const args of [edit, { edits: [edit] }]) {
    const text = show({ ask: toolAsk({ file_path: 'a.ts', ...args }) });
    expect(text).toMatch(/│ {3}keep\n +│ - old\n +│ \+ new/);
    expect(text).toContain('replace_all: true');
  }
});

test.each([
  [
    {
      kind: 'question',
      questions: [{ id: 'q', text: 'Where?', options: [{ label: 'East', description: 'Cheap' }] }],
    },
    /Where\?\n.*1\. East\n.*Cheap/,
  ],
  [
    {
      kind: 'visual',
      captures: [{ label: 'Home', after: 'img2' }],
      judge: { verdict: 'fail', reasons: ['Clipped'] },
    },
    /Home {2}after: img2[^]*FAIL\n.*Clipped/,
  ],
  [{ kind: 'visual', captures: [{ label: 'Home' }] }, /Judge +not run/],
  [{ kind: 'model_change', from: 'large', to: 'small', reason: 'Quota' }, /large\n.*small\n.*Quota/],
  [{ kind: 'plan', text: '1. Read\n2. Write' }, /│ 1\. Read\n +│ 2\. Write/],
  [
    { kind: 'workflow', workflow: 'payroll', step: 'send', data: { total: 5 } },
    /payroll\n.*send\n.*total: 5/,
  ],
])('a $kind is shown whole', (ask, pattern) => {
  expect(show({ ask })).toMatch(pattern);
});

test("no text of an agent's can pass for a line of ours", () => {
  const forged = 'x\n  Risk        reads only\r\x1b[1A';
  const asks = [
    {
      kind: 'tool',
      name: forged,
      server: forged,
      args: { command: forged, [forged]: [forged], path: forged, content: forged },
      context: { cwd: forged },
    },
    {
      kind: 'question',
      questions: [forged, 'b'].map((id) => ({
        id,
        text: forged,
        options: [{ label: forged, description: forged }],
      })),
    },
    {
      kind: 'visual',
      captures: [{ label: forged, before: forged }],
      judge: { verdict: 'pass', reasons: [forged] },
    },
    { kind: 'model_change', from: forged, to: forged, reason: forged },
    { kind: 'plan', text: forged },
    { kind: 'workflow', workflow: forged, step: forged, data: forged },
  ];
  for (const ask of asks) {
    const fields = {
      ask,
      intent: forged,
      userRequest: forged,
      labels: { a: forged },
      task: { id: 't', key: forged, title: forged },
      delegation: { fromAgent: forged },
      safetyHold: { reason: forged, enforcement: 'paused' },
    };
    const text = [show(fields), ...approvalsLines([aGate(fields)], 'all', NOW).map(textOf)].join('\n');
    expect(text).not.toMatch(/^\s*Risk/m);
    expect(text).not.toMatch(/(?!\n)\p{C}/u);
  }
});

test.each([
  ['stopped', 'cannot resume; restart the task'],
  ['unknown', 'cannot confirm the pause'],
  ['not_enforced', 'was NOT stopped'],
  ['soft', 'STILL RUNNING'],
])('a safety hold that is %s says what became of the run', (enforcement, words) => {
  expect(show({ safetyHold: { reason: 'Odd', enforcement } })).toContain(words);
});

test('a pending gate says on whom it waits, until when, and what is on offer', () => {
  const text = show({
    approval: { ...approval, approvers: ['sre'], quorum: 2, barOwner: true, votes: [aDecision()] },
    deadline: '2030-01-01T09:05:00Z',
    deliveries: [{ platform: 'telegram', to: 'sre', status: 'failed', detail: 'blocked' }],
    runnerSeenAt: '2030-01-01T09:00:57Z',
    grantOffer: { type: 'tool', tool: 'Bash', server: null, command: 'npm test' },
    risk: {
      level: 'danger',
      reasons: ['It deletes.'],
      findings: [{ family: 'deletion', reason: 'It deletes.', excerpt: 'rm -r' }],
    },
    review: { verdict: 'escalate', reason: 'Unsure', model: 'judge', usage: null, at: '' },
  });
  for (const part of [
    "sre, but not the task's owner (1 of 2 approvals)",
    'expires in 4 min',
    'last seen 3 s ago',
    'telegram to sre: failed (blocked)',
    'npm test',
    'judge said escalate',
  ]) {
    expect(text).toContain(part);
  }
  expect(text).toMatch(/DANGER\n +It deletes\.\n +│ rm -r/);
});

test('an ending names who and where, and an expiry names nobody', () => {
  const decision = aDecision({ note: 'fine' });
  expect(show({ status: 'claimed', decision, claim: { at: decision.at, outcome: null } })).toMatch(
    /approved by admin via cli.*\n.*│ fine\n.*claimed, outcome unknown/,
  );
  const expired = show({ status: 'expired', deadline: decision.at });
  expect(expired).toContain('its deadline passed');
  expect(expired).not.toMatch(/reject|admin/);
});

test('the list has two headings, and marks what it leaves out', () => {
  const gates = [
    aGate({ ask: toolAsk({ command: `${'x'.repeat(6000)}; rm y` }) }),
    aGate({ ask: toolAsk({ command: 'ls', sudo: true }) }),
  ];
  const text = approvalsLines(gates, 'all', NOW).map(textOf).join('\n');
  expect(text).toMatch(
    /Tool approvals \(2\)[^]*\(\+\d+ cut\)[^]*ls \(\+1 more\)[^]*Workflow approvals \(0\)/,
  );
});
