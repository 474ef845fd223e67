import { at, Log } from '../log.fixture';

const DAY = 86_400;
const OWN = { agent: 'coder', task: { id: 't' } };

const given = () =>
  new Log().add('lasting-grant.given', 't', { ...OWN, grant: { id: 'always', project: '/srv/app' } });
const forTask = () => new Log().add('grant.given', 't', { ...OWN, grant: { id: 'once' } });

function use(log, { gate = 'g', ids = ['always'], project = '/srv/app', day = 1, ...fields } = {}) {
  const ruling = { outcome: 'allow', terms: { quorum: 1 }, grant: { id: ids[0] }, grantIds: ids };
  const request = { ...OWN, ask: { kind: 'tool' }, inspection: { boundaries: [], project }, ruling };
  return log.add('gate.requested', gate, { ...request, ...fields }, at(day * DAY));
}

test.each([
  ['was never given', use(new Log())],
  ['was never given', use(given(), { ids: ['always', 'other'] })],
  ['which had ended', use(given().add('lasting-grant.ended', 'access', { grantId: 'always' }))],
  ['had lapsed', use(given(), { day: 31 })],
  ["is another agent's", use(given(), { agent: 'other' })],
  ['is for another project', use(given(), { project: '/srv/other' })],
  ["is another task's", use(forTask(), { ids: ['once'], task: { id: 'u' } })],
  ['or had ended', use(forTask().add('grant.ended', 't', { grantId: 'once' }), { ids: ['once'] })],
])('a call that passes under a grant that %s is a broken promise', async (words, log) => {
  expect((await log.verify()).faults).toMatchObject([
    { kind: 'broken_promise', position: log.lines.length, message: expect.stringContaining(words) },
  ]);
});

test('each use keeps a lasting grant alive, also one that was erased, but not for ever', async () => {
  const used = () => use(given(), { gate: 'first', day: 20 });
  const erased = () => use(used(), { gate: 'other', day: 21, ruling: { terms: {} } }).erase('first');
  expect((await use(used(), { day: 45 }).verify()).faults).toEqual([]);
  expect((await use(erased(), { day: 45 }).verify()).faults).toEqual([]);
  expect((await use(erased(), { day: 52 }).verify()).faults).toHaveLength(1);
  expect((await use(forTask(), { ids: ['once'] }).verify()).faults).toEqual([]);
});

test("the end of a lasting grant is in its agent's stream, so it leaves no gap there beside an erasure", async () => {
  const log = new Log().run('g').erase('g');
  for (const type of ['policy.saved', 'lasting-grant.ended', 'policy.saved'])
    log.add(type, 'coder', { agent: 'coder', grantId: 'always' });
  expect((await log.verify()).faults).toEqual([]);
});
