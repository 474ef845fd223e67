import fc from 'fast-check';
import { SEED } from '@holdpoint/testing';
import { aDecision, aGate } from '../gate.fixture';
import { following, settled } from './session.fixture';

const A = aGate({ id: 'k3f9aaaabbbbccccddddeeee' });
const B = aGate({ id: '7hq2xxxxbbbbccccddddeeee' });
const WHERE = { id: 'q', text: 'Where?', options: [{ label: 'East' }, { label: 'West' }] };
const asking = (...questions) => aGate({ id: A.id, ask: { kind: 'question', questions } });
const requests = ({ decideGate }) => decideGate.mock.calls.map(([, request]) => request);

test.each([
  ...[
    'approve 7hq2xxxx',
    'approve 7',
    'y 7h',
    'reject 7HQ2 no',
    'yes, 7hq2',
    'ok for #7hq2xxxx.',
    '/grant 7hq2',
  ],
  ...[
    'approve k3f9aaab',
    'approve 2',
    'approve kfxq',
    'approve k3f',
    'approve run-42',
    'approve 2 looks fine',
    'approve the second one',
    'yes --grant',
    'yes fine --mode=x',
    'yes /skip',
    '/skip 7hq2',
    '/aprove',
  ],
])('%j does nothing to the gate on offer', async (text) => {
  const live = await following([A, B]);
  await live.type(text);
  expect(requests(live)).toEqual([]);
  expect(live.seen.text).toContain('Nothing was decided or sent');
  expect(live.seen.prompt).toContain('k3f9aaaa');
});

test.each([
  ...[
    'approve 7hq2xxxx',
    'approve k3f9aaab',
    '7hq2xxxx',
    'show 7h',
    '/skp',
    '/aprove 7hq2',
    '\\skip',
    '3',
    '0',
  ],
  ...['approvals', 'tasks', 'skip', 'stop run-42 now', 'holdpoint approve x', '--answer 2'],
])('%j is no answer', async (text) => {
  const live = await following([asking(WHERE), B]);
  await live.type(text);
  expect(requests(live)).toEqual([]);
  expect(live.seen.text).toContain('Nothing was decided or sent');
});

test.each([
  ['approve k3f9aaaa', A, { verdict: 'approve' }],
  ['no k3f9 use --dry-run', A, { verdict: 'reject', note: 'use --dry-run' }],
  ['yes 2 at a time, from a1b2c3d4', A, { note: '2 at a time, from a1b2c3d4' }],
  ['/approve k3f9 -- as with 7hq2xxxx', A, { note: 'as with 7hq2xxxx' }],
  ['/approve k3f9 --answer 2', asking(WHERE), { answers: { q: ['West'] } }],
  ...['stop the import', 'a1b2c3d4', '/etc/app.conf'].map((text) => [
    text,
    asking(WHERE),
    { answers: { q: [text] } },
  ]),
  ...['3', '/tmp', 'skip'].map((text) => [`"${text}"`, asking(WHERE), { answers: { q: [text] } }]),
  ['skip', asking({ ...WHERE, options: [{ label: 'Skip' }] }), { answers: { q: ['Skip'] } }],
])('%j goes through', async (text, gate, request) => {
  const live = await following([gate, B]);
  await live.type(text);
  expect(live.decideGate.mock.calls).toMatchObject([[A.id, request]]);
  expect(requests(live)[0].note).toBe(request.note);
});

test('a command with two ids decides neither', async () => {
  const live = await following([A, B]);
  await live.type('/reject k3f9 7hq2');
  expect(requests(live)).toEqual([]);
  expect(live.seen.text).toContain('one gate at a time');
});

test('no line with the start of another id in it decides the gate on offer', async () => {
  const ids = fc.stringMatching(/^[0-9a-hjmnp-tv-z][0-9a-hjkmnp-tv-z]{23}$/);
  const prose = fc.array(fc.constantFrom('go', 'the', 'gate', 'on', 'k3f9aaaa', 'a'), { maxLength: 3 });
  const line = fc.record({
    verb: fc.constantFrom('approve', 'YES', 'y', 'ok', 'no', 'reject', 'deny', '/grant'),
    before: prose,
    after: prose,
    wrap: fc.constantFrom('%', '"%"', '(%)', '#%', '%,', '/gates/%'),
    length: fc.integer({ min: 1, max: 24 }),
  });
  await fc.assert(
    fc.asyncProperty(ids, line, fc.boolean(), fc.boolean(), async (id, typed, isQuestion, hasSettled) => {
      const { verb, before, after, wrap, length } = typed;
      const offered = isQuestion ? asking(WHERE) : { ...A, grantOffer: { type: 'edits' } };
      const live = await following([offered, hasSettled ? settled(aGate({ id })) : aGate({ id })]);
      // Alone after the verb, any start of an id counts. Within a sentence it takes enough to tell it from a word.
      const isAlone = before.length + after.length === 0 && !wrap.includes('/');
      const start = id.slice(0, Math.max(length, isAlone ? 1 : hasSettled ? 6 : 4));
      await live.type([verb, ...before, wrap.replace('%', start), ...after].join(' '));
      expect(requests(live)).toEqual([]);
    }),
    { seed: SEED, numRuns: 500 },
  );
});

test('no word after a slash is an answer', async () => {
  await fc.assert(
    fc.asyncProperty(fc.stringMatching(/^\/[a-zA-Z0-9_.?-]{0,9}( [a-z]{1,5})?$/), async (text) => {
      const live = await following([asking(WHERE)]);
      await live.type(text);
      expect(requests(live)).toEqual([]);
    }),
    { seed: SEED, numRuns: 300 },
  );
});

test('whatever happens while a line is typed, it decides only the gate and the terms that it was begun under', async () => {
  const change = fc.tuple(fc.constantFrom('decided', 'reassigned', 'requested'), fc.nat(2));
  await fc.assert(
    fc.asyncProperty(fc.array(change, { maxLength: 5 }), async (changes) => {
      const gates = [A, B, aGate({ id: 'cccc' })];
      const live = await following([A, B]);
      const ticket = live.session.ticket();
      let isSame = true;
      for (const [what, index] of changes) {
        const gate = gates[index];
        if (gate.status !== 'pending') continue;
        const approval = { ...gate.approval, quorum: gate.approval.quorum + 1 };
        if (what === 'decided') gates[index] = settled(gate);
        if (what === 'reassigned') gates[index] = { ...gate, approval, approvers: ['admin'], ...aDecision() };
        isSame &&= gates[0] === A;
        await live.happen(what, gates[index]);
      }
      await live.session.line('yes', ticket);
      expect(live.decideGate.mock.calls.map(([id]) => id)).toEqual(isSame ? [A.id] : []);
    }),
    { seed: SEED, numRuns: 300 },
  );
});

test('a gate that arrives just after the one on offer has gone still comes after a pause', async () => {
  const { happen, screen } = await following([A]);
  await happen('decided', settled(A));
  expect(screen.linger).toHaveBeenCalledTimes(1);
});

test('a line typed ahead of one that is held does not take its place', async () => {
  const live = await following([asking(WHERE, { id: 'sure', text: 'Sure?' })]);
  await Promise.all(['3', 'no'].map(live.type));
  expect(live.seen.prompt).toContain('question 1 of 2');
});

test('after /show, the gate above the prompt is the one that a reply decides', async () => {
  const live = await following([A, B, settled(aGate({ id: 'cccc' }))]);
  await live.type('/show cccc');
  expect(live.seen.text.match(/^Gate \w+/gm).at(-1)).toBe(`Gate ${A.id}`);
  await live.type('/show 7hq2');
  await live.type('yes');
  expect(live.decideGate.mock.calls.map(([id]) => id)).toEqual([B.id]);
  expect(live.seen.prompt).toContain('k3f9aaaa');
});

test('a verdict that is barred is not offered, nor a gate on which both are', async () => {
  const live = await following([
    { ...B, barred: { approve: 'Only sre.', reject: 'Only sre.' } },
    { ...A, barred: { approve: 'It is your own.', reject: null } },
  ]);
  expect(live.seen.prompt).toBe('Reject k3f9aaaa? [reject, or /skip] ');
  await live.type('yes');
  expect(live.seen.text).toContain('Nothing was decided or sent. It is your own.');
  await live.type('no');
  expect([requests(live), live.seen.prompt]).toEqual([[{ verdict: 'reject' }], null]);
});

test.each([[[]], [[A]]])('a command without its slash gets a hint', async (pending) => {
  const { type, seen } = await following(pending);
  await type('approvals');
  expect(seen.text).toContain('Commands start with a slash here: /approvals');
});
