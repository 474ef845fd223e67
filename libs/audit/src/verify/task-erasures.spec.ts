import { Log } from '../log.fixture';

const of = (id, agent = 'coder') => ({ agent, task: { id } });
const BY = { by: { type: 'person', id: 'ann', name: 'ann' }, via: 'cli', reason: 'Asked' };

const asks = (log, gate, task, ruling = {}, agent?) =>
  log.add('gate.requested', gate, {
    ...of(task, agent),
    ask: { kind: 'tool' },
    inspection: { boundaries: [], project: '/srv' },
    ruling: { outcome: 'allow', terms: { quorum: 1 }, ...ruling },
  });

/** Task `t` gives a lasting grant, at positions 1 and 2, and `u` starts. */
const started = () =>
  new Log()
    .add('task.started', 't', of('t'))
    .add('lasting-grant.given', 't', { ...of('t'), grant: { id: 'always', project: '/srv' } })
    .add('task.started', 'u', of('u'));
const withUse = (agent?) => asks(started(), 'g', 'u', { grantIds: ['always'] }, agent);

function erase(log, { hidden = [1, 2], positions = hidden, ...fields } = {}) {
  for (const position of hidden) log.hide(position);
  const erasure = { taskId: 't', agent: 'coder', gateCount: 0, grantIds: ['always'], ...BY };
  return log.add('task.erased', 't', { ...erasure, positions: positions.map(String), ...fields });
}

test('an erased task verifies, with the uses of its grant, also in an export that was under way', async () => {
  for (const log of [erase(withUse()), erase(withUse(), { hidden: [2], positions: [1, 2] })]) {
    const erasedTasks = { count: 1, newest: [{ taskId: 't', reason: 'Asked' }] };
    expect(await log.verify()).toMatchObject({ faults: [], erasedTasks });
  }
});

test.each([
  ['does not name exactly', erase(started(), { hidden: [1, 2, 3] })],
  ['does not name exactly', erase(started(), { hidden: [2] })],
  ['does not say who', erase(started(), { by: undefined })],
  ['already erased', erase(erase(started()), { hidden: [] })],
  ['and leaves its gates', erase(asks(started(), 'g', 't'))],
  ['after it was erased', asks(erase(started()), 'g', 't')],
  ['was never given', erase(withUse(), { grantIds: [] })],
  ['was never given', erase(withUse('other'))],
  ['which had ended', asks(erase(started()), 'g', 'u', { grantIds: ['always'] })],
  [
    'which had ended',
    erase(
      asks(started().add('lasting-grant.ended', 'coder', { grantId: 'always' }), 'g', 'u', {
        grantIds: ['always'],
      }),
    ),
  ],
])('an erasure does not excuse a log where something %s', async (words, log) => {
  expect((await log.verify()).faults.map(({ message }) => message)).toContainEqual(
    expect.stringContaining(words),
  );
});
