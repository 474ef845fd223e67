import { rangesText } from '@holdpoint/contracts';
import { at, Log } from '../log.fixture';

/** Says that the positions were pruned, and hides those that an archive has not brought back. */
function prune(log, positions, { hidden = positions, ...fields } = {}) {
  for (const position of hidden) log.hide(position);
  const who = {
    by: { type: 'system', id: 'holdpoint', name: 'Holdpoint' },
    via: 'operator',
    account: 'ops@db',
  };
  const none = { gateIds: [], taskIds: [], endedGrantIds: [], usedGrants: [], archive: null };
  const data = { ...who, ...none, before: at(100), positions: rangesText(positions), ...fields };
  return log.add('content.pruned', 'default', data, at(1000));
}

const faultsOf = async (log) => (await log.verify()).faults.map(({ message }) => message);
const ALL = [1, 2, 3, 4];

describe('a pruned log', () => {
  it.each([
    ['by itself', ALL],
    ['with its archive', []],
    ['in an export that was under way', [3, 4]],
  ])('verifies %s, and against a checkpoint from before', async (_, hidden) => {
    const log = new Log().run('old');
    const kept = log.checkpoint(2);
    prune(log.run('kept'), ALL, { gateIds: ['old'], hidden });
    expect(await log.verify([log.checkpoint(), kept])).toMatchObject({
      faults: [],
      pruned: { gates: 1, events: 4, hidden: hidden.length, runs: [{ account: 'ops@db', ageSeconds: 900 }] },
    });
  });

  it('verifies with the archive of a task that was erased when only its gates had been pruned', async () => {
    const of = { agent: 'ci', task: { id: 't' } };
    const ruling = { outcome: 'allow', terms: { quorum: 1 } };
    const log = new Log()
      .add('task.started', 't', of)
      .add('gate.requested', 'old', { ...of, ask: {}, inspection: {}, ruling })
      .add('gate.expired', 'old');
    const by = { by: { type: 'person', id: 'ann', name: 'ann' }, via: 'cli', reason: 'Asked' };
    prune(log, [2, 3], { gateIds: ['old'], hidden: [] })
      .hide(1)
      .add('task.erased', 't', {
        ...by,
        taskId: 't',
        agent: 'ci',
        gateCount: 0,
        grantIds: [],
        positions: ['1'],
      });
    expect(await faultsOf(log)).toEqual([]);
  });

  it('cannot hide an event that it does not name', async () => {
    const log = prune(new Log().run('old').hide(4), [1, 2, 3]);
    expect(await faultsOf(log)).toEqual([expect.stringContaining('Position 4 is a tombstone')]);
  });

  it('cannot pass a recent event off as old', async () => {
    const log = new Log().request('gate').decide('gate', 'approve', at(100)).claim('gate', at(101));
    expect(await faultsOf(prune(log, [3]))).toEqual([expect.stringContaining('hides position 3')]);
  });

  it('shows, with its archive, that a gate was open', async () => {
    const log = prune(new Log().request('open'), [1], { gateIds: ['open'], hidden: [] });
    expect(await faultsOf(log)).toEqual([expect.stringContaining('gate open, which was open')]);
  });

  it('shows a pruned call that ran again', async () => {
    const log = prune(new Log().run('old'), ALL, { gateIds: ['old'] }).request('old');
    expect(await faultsOf(log)).toEqual([expect.stringContaining('after it was erased or pruned')]);
  });

  it.each([{ positions: '1-999999999999' }, { positions: '4,1' }, { before: 'never' }, { gateIds: null }])(
    'does not verify with %j',
    async (fields) => {
      const log = prune(new Log().run('old'), ALL, { ...fields, hidden: [] });
      expect(await faultsOf(log)).toContainEqual(expect.stringContaining('does not say who pruned what'));
    },
  );

  it.each([
    ['that had ended', true, []],
    ['that the log never ends', false, [expect.stringContaining('was never given')]],
  ])('accounts for the uses of a grant %s', async (_, isEnded, faults) => {
    const ruling = { outcome: 'allow', terms: { quorum: 1 }, grantIds: ['grant'] };
    const log = new Log()
      .run('old')
      .add('gate.requested', 'user', { ask: {}, inspection: {}, ruling, agent: 'ci' });
    if (isEnded) log.add('lasting-grant.ended', 'grant', { agent: 'ci', grantId: 'grant' });
    expect(await faultsOf(prune(log, ALL, { endedGrantIds: ['grant'] }))).toEqual(faults);
  });
});
