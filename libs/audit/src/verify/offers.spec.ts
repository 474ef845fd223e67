import { at, Log } from '../log.fixture';

const MARIA = { by: { type: 'person', id: 'maria', name: 'maria' }, via: 'web', note: null, at: at(2) };
const DANGER = { risk: { findings: [{ family: 'deletion', reason: 'It deletes.' }] } };

function ask(log, gate, args, fields = {}) {
  return log.add('gate.requested', gate, {
    ...{ status: 'pending', task: { id: 't' }, risk: { findings: [] }, impacts: [], inspection: {} },
    ask: {
      kind: 'tool',
      name: 'refund',
      args: { why: 'a long text '.repeat(9), pin: '[masked:pin]', ...args },
    },
    ruling: { outcome: 'manual', terms: { quorum: 1 } },
    ...{ deadline: null, claimWithinSeconds: 60, ...fields },
  });
}
const decide = (log, gate, fields, time = at(2)) =>
  log.add('gate.decided', gate, { decision: { ...MARIA, verdict: 'approve', ...fields } }, time);
const offered = (log = new Log()) =>
  decide(ask(log, 'a', { amount: 900 }), 'a', { verdict: 'reject', suggest: { amount: 500 } });

function use(
  log,
  { gate = 'b', args = { amount: 500 }, takenBy = gate, time = at(3), request = {}, ...vote } = {},
) {
  ask(log, gate, args, { status: 'approved', revises: { gateId: 'a', whyNot: null }, ...request });
  if (takenBy) log.add('gate.offer-taken', 'a', { takenBy }, time);
  return decide(log, gate, { offer: 'a', ...vote }, time);
}
const withErasure = () => new Log().run('x').erase('x');

test.each([
  ['it is taken', use(offered()).claim('b')],
  ['it lapses', offered().add('gate.offer-withdrawn', 'a')],
  [
    'masking hides more of the second call',
    use(offered(), { args: { amount: 500, why: '[masked:name] too' } }),
  ],
  ['its gate is erased afterwards', use(offered()).erase('a')],
  ['the gate that it served is erased', use(offered()).erase('b')],
])('a log with an offer verifies if %s', async (_, log) => {
  expect((await log.verify()).faults).toEqual([]);
});

test.each([
  ['was never made', use(new Log(), { takenBy: null })],
  ['was never made', use(withErasure(), { takenBy: null })],
  ['was never made', use(ask(new Log(), 'a', {}).decide('a', 'reject'), { takenBy: null })],
  ['or had ended', use(offered().add('gate.offer-withdrawn', 'a'), { takenBy: null })],
  ['was not taken for it', use(offered(), { takenBy: 'c' })],
  ['had served already', use(use(offered()), { gate: 'c', takenBy: null })],
  ['had served already', use(use(offered()), { gate: 'c', takenBy: null }).erase('a')],
  ['someone else made', use(offered(), { by: { type: 'person', id: 'ben', name: 'ben' } })],
  ["is another task's", use(offered(), { request: { task: { id: 'u' } } })],
  ['was of another call', use(offered(), { args: { amount: 900 } })],
  ['was of another call', use(offered(), { args: { amount: 500, why: 'another text '.repeat(9) } })],
  ['was of another call', use(offered(), { args: { amount: 500, to: 'eve' } })],
  ['did not show its danger', use(offered(), { request: DANGER })],
  ['after it had run out', use(offered(), { time: at(62) })],
  ['has no offer to take', ask(new Log(), 'a', {}).add('gate.offer-taken', 'a')],
  ['changes after it was settled', offered().claim('a')],
])('a forged offer is a broken promise: %s', async (words, log) => {
  expect((await log.verify()).faults).toMatchObject([
    { kind: 'broken_promise', message: expect.stringContaining(words) },
  ]);
});

test('a verdict that came by a bridge needs a token that was one for that person then', async () => {
  const token = { id: 'k', holder: { name: 'irc' }, bridgeFor: ['maria'], expiresAt: at(9) };
  const issued = (fields?) => new Log().add('token.issued', 'p', { token: { ...token, ...fields } });
  const faultsOf = async (log) =>
    (await decide(ask(log, 'g', {}), 'g', { bridge: { tokenId: 'k', name: 'irc' } }).verify()).faults;

  expect(await faultsOf(issued())).toEqual([]);
  for (const log of [
    issued({ bridgeFor: undefined }),
    issued({ bridgeFor: ['ben'] }),
    issued({ expiresAt: at(2) }),
    issued().add('token.revoked', 'p', { token }),
  ])
    expect(await faultsOf(log)).toMatchObject([{ message: expect.stringContaining('was no bridge') }]);
});
