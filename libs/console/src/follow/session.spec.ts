import { ApiError } from '@holdpoint/client';
import { aDecision, aGate } from '../gate.fixture';
import { following, ME, settled } from './session.fixture';

const [A, B] = [aGate({ id: 'aaaa' }), aGate({ id: 'bbbb' })];

test('pending gates are offered one at a time, oldest first', async () => {
  const { seen, type, decideGate } = await following([A, B]);
  expect(seen.prompt).toContain('aaaa? (+1 waiting)');
  expect(seen.text).not.toContain('bbbb');
  await type('No use staging');
  expect(decideGate).toHaveBeenCalledWith('aaaa', { verdict: 'reject', note: 'use staging' });
  expect(seen.prompt).toContain('bbbb');
});

test('a line that is no verdict sends nothing, and the prompt comes back', async () => {
  const { seen, type, decideGate } = await following([A]);
  await type('yes, but wait');
  expect(decideGate).not.toHaveBeenCalled();
  expect(seen.text).toContain('Nothing was decided or sent');
  expect(seen.prompt).toContain('aaaa');
});

test('a line begun before a gate was shown never decides it', async () => {
  const { session, seen, happen, decideGate } = await following([]);
  const early = session.ticket();
  await happen('requested', A);
  await session.line('yes', early);
  expect(decideGate).not.toHaveBeenCalled();
  expect(seen.text).toContain('begun before this gate was shown');
});

test('two verdicts typed at once decide only the gate that was on the screen', async () => {
  const { type, decideGate } = await following([A, B]);
  await Promise.all([type('y'), type('y')]);
  expect(decideGate.mock.calls.map(([id]) => id)).toEqual(['aaaa']);
});

test('a gate settled elsewhere is announced, and a line meant for it does not reach the next', async () => {
  const { session, seen, screen, happen, decideGate } = await following([A, B]);
  const meantForA = session.ticket();
  await happen('decided', settled(A, { by: { type: 'person', id: 'x', name: 'on-call' }, via: 'slack' }));
  await session.line('yes', meantForA);
  expect(seen.text).toContain('gate aaaa approved by on-call via slack');
  expect(screen.linger).toHaveBeenCalledTimes(1);
  expect(seen.prompt).toContain('bbbb');
  expect(decideGate).not.toHaveBeenCalled();
});

test('an expiry is a System notice, and takes the prompt away', async () => {
  const { seen, happen } = await following([A]);
  await happen('expired', { ...A, status: 'expired', awaiting: null });
  expect(seen.text).toContain('System: gate aaaa expired');
  expect(seen.prompt).toBeNull();
});

test('several questions are answered in turn, and sent together', async () => {
  const questions = [
    { id: 'where', text: 'Where?', options: [{ label: 'East' }, { label: 'West' }] },
    { id: 'sure', text: 'Sure?' },
    { id: 'path', text: 'Which file?' },
  ];
  const { type, decideGate } = await following([aGate({ ask: { kind: 'question', questions } })]);
  for (const text of ['2', 'no', '/etc/app.conf']) await type(text);
  expect(decideGate.mock.calls.map(([, request]) => request)).toEqual([
    { verdict: 'approve', answers: { where: ['West'], sure: ['no'], path: ['/etc/app.conf'] } },
  ]);
});

test.each([
  ['a masked note', settled(A, { masked: true }), 'was masked'],
  [
    "another person's decision",
    settled(A, { by: { type: 'person', id: 'x', name: 'on-call' } }),
    'already approved by on-call',
  ],
  [
    'a vote short of its quorum',
    { ...A, approval: { ...A.approval, quorum: 2, votes: [aDecision()] } },
    'not approved yet',
  ],
])('%s is reported as that', async (_, answer, words) => {
  const { seen, type, decideGate } = await following([A]);
  decideGate.mockResolvedValue(answer);
  await type('yes');
  expect(seen.text).toContain(words);
  expect(seen.prompt).toBeNull();
});

test('a decision that did not get through leaves the gate on offer, unless it is forbidden', async () => {
  const { seen, type, decideGate } = await following([A, B]);
  decideGate.mockRejectedValueOnce(new ApiError({ status: 503, code: 'unavailable', detail: 'Down.' }));
  await type('yes');
  expect(seen.prompt).toContain('aaaa');
  decideGate.mockRejectedValueOnce(new ApiError({ status: 403, code: 'forbidden', detail: 'Not yours.' }));
  await type('yes');
  expect(seen.text).toContain('Not yours.');
  expect(seen.prompt).toContain('bbbb');
});

test('a skipped gate stays away until it is reassigned', async () => {
  const { session, seen, type, happen } = await following([A]);
  await type('/skip');
  await session.catchUp();
  expect(seen.prompt).toBeNull();
  await happen('reassigned', { ...A, approvers: ['admin'], ...aDecision() });
  expect(seen.prompt).toContain('aaaa');
});

test('/grant takes what is on offer, and decides nothing where nothing is', async () => {
  const offering = aGate({ id: 'cccc', grantOffer: { type: 'edits' } });
  const { type, decideGate } = await following([offering, aGate({ ask: { kind: 'plan', text: 'Read' } }), A]);
  for (const text of ['/grant fine', '/grant', '/grant']) await type(text);
  expect(decideGate.mock.calls.map(([, request]) => request)).toEqual([
    { verdict: 'approve', grant: true, note: 'fine' },
    { verdict: 'approve', mode: 'accept_edits' },
  ]);
});

test('a command typed at a question is not sent as its answer', async () => {
  const { seen, type, decideGate } = await following([
    aGate({ ask: { kind: 'question', questions: [{ id: 'q', text: '?' }] } }),
  ]);
  await type('/approvals');
  expect(seen.text).toContain('Tool approvals (1)');
  expect(decideGate).not.toHaveBeenCalled();
});

test('an auditor is offered nothing', async () => {
  const { seen } = await following([A], { ...ME, roles: ['auditor'] });
  expect(seen.prompt).toBeNull();
});
