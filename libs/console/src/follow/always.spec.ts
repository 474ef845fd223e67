import { aGate } from '../gate.fixture';
import { parseLine } from '../grammar/command';
import { following } from './session.fixture';

const effect = (kind, target = '', detail = '', place = '') => ({
  kind,
  place,
  target,
  detail,
  grantable: 'project',
});
const EFFECTS = [effect('check', '', '', 'project'), effect('push', 'origin', 'feature')];
const offering = (effects, fields = {}) => {
  const gate = aGate({
    ask: { kind: 'tool', name: 'Bash', args: { command: 'make' } },
    project: '/srv/app',
    ...fields,
  });
  const grantOffer = { type: 'tool', tool: 'Bash', server: null, command: 'make', effects, lasting: true };
  return { ...gate, grantOffer, ruling: { ...gate.ruling, uncovered: effects } };
};

test('a gate says what is not covered and what each grant covers, and /always gives the lasting one', async () => {
  const { seen, type, decideGate } = await following([offering(EFFECTS)]);
  expect(seen.text).toMatch(/Not covered runs this project's tests.*; pushes feature to origin/);
  expect(seen.text).toMatch(/any call that runs .*; or pushes feature to origin\n.*in \/srv\/app, until/);
  expect(seen.prompt).toContain('/always');
  await type('/always fine');
  expect(decideGate.mock.calls).toEqual([
    [aGate().id, { verdict: 'approve', note: 'fine', grant: 'project' }],
  ]);
});

test.each([
  [
    offering(EFFECTS, { barred: { approve: null, reject: null, lasting: 'Only the owner.' } }),
    'Only the owner.',
  ],
  [aGate(), 'offers no grant for its project'],
])('/always is neither offered nor sent where it may not be given (%#)', async (gate, why) => {
  const { seen, type, decideGate } = await following([gate]);
  expect(seen.prompt).not.toContain('/always');
  await type('/always');
  await type('yes --always');
  expect([seen.text, decideGate.mock.calls]).toEqual([expect.stringContaining(why), []]);
});

test('approve takes --always, but not beside --grant', () => {
  expect(parseLine('approve k3f9 --always').extras).toEqual({ grant: 'project' });
  expect(() => parseLine('approve k3f9 --grant --always')).toThrow('not both');
});

test("an attachment's text is behind the bar, and a missing text is explained", async () => {
  const attachments = [
    { path: 'job.sh', digest: '[masked:digest]', content: 'echo one\n\x1b[2Jecho two' },
    { path: '.env', digest: '[masked:digest]', omitted: 'credential' },
  ];
  const { seen } = await following([aGate({ ask: { ...aGate().ask, attachments } })]);
  expect(seen.text).toMatch(
    /│ job.sh\n +│ echo one\n +│ ⟨.*echo two\n.*│ .env\n.*credentials. Only its digest/,
  );
});
