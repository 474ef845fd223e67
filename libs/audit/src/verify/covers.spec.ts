import { at, Log } from '../log.fixture';

const actor = (name) => ({ type: 'person', id: name, name });
const person = (name, more?) => ({ person: { id: name, name, roles: ['approver'], agents: 'all', ...more } });

function team() {
  const log = new Log();
  for (const name of ['ana', 'ben', 'cho', 'dee']) log.add('person.added', 'access', person(name));
  return log.add('group.saved', 'access', { group: { name: 'finance', members: ['ana', 'cho'] } });
}
const away = (log = team(), { who = 'ana', cover = 'ben', until = at(100), by = who } = {}) =>
  log.add('absence.set', 'access', { by: actor(by), absence: { person: who, cover, until } });

const ask = (log, terms?, owner = 'dee') =>
  log.add('gate.requested', 'g', {
    ...{
      agent: 'payer',
      owner,
      ask: { kind: 'tool' },
      inspection: {},
      deadline: null,
      claimWithinSeconds: 60,
    },
    ruling: { outcome: 'manual', terms: { approvers: ['finance'], quorum: 1, ...terms } },
  });
const act = (name, coverFor) => ({ by: actor(name), at: at(1), coverFor: coverFor && actor(coverFor) });
const vote = (log, name, coverFor?) => log.add('gate.voted', 'g', { vote: act(name, coverFor) });
const decide = (log, name, coverFor?, verdict = 'approve') =>
  log.add('gate.decided', 'g', { decision: { verdict, ...act(name, coverFor) } });

const covered = (log, terms?, owner?) => decide(ask(log, terms, owner), 'ben', 'ana');
const changed = (name, more) => away().add('person.changed', 'access', person(name, more));
const ofTwo = (log = away()) => ask(log, { quorum: 2 });

test.each([
  ['no absence', covered(team()), 'who was not away'],
  ['an absence that is over', covered(away(team(), { until: at(1) })), 'who was not away'],
  [
    'an absence that was ended',
    covered(away().add('absence.ended', 'access', { person: 'ana' })),
    'not away',
  ],
  ['another cover', covered(away(away(), { cover: 'dee' })), 'whose cover was someone else'],
  ['an absence that the cover set', away(team(), { by: 'ben' }), 'neither that person nor an admin'],
  ['a cover for other agents', covered(changed('ben', { agents: ['other'] })), 'no approver for its agent'],
  ['a cover who is suspended', covered(changed('ben', { suspended: 'Left' })), 'no approver for its agent'],
  ['an absent auditor', covered(changed('ana', { roles: ['auditor'] })), 'could not have decided it'],
  ['someone whom the gate does not name', covered(away(), { approvers: ['cho'] }), 'could not have decided'],
  ['an absent owner', covered(away(), { barOwner: true }, 'ana'), "is the task's owner"],
  ['a cover who is the owner', covered(away(), { barOwner: true }, 'Ben'), "is the task's owner"],
  ['a vote with no absence', vote(ofTwo(team()), 'ben', 'ana'), 'who was not away'],
  ['a rejection with no absence', decide(ask(team()), 'ben', 'ana', 'reject'), 'who was not away'],
  ['a cover that is left out', decide(ask(away()), 'ben'), 'whom it does not name'],
  ['one vote given by both', decide(vote(ofTwo(), 'ana'), 'ben', 'ana'), 'fewer people than its quorum'],
  [
    'two votes of one cover',
    decide(vote(ofTwo(away(away(), { who: 'cho' })), 'ben', 'cho'), 'ben', 'ana'),
    'fewer people than its quorum',
  ],
])('a forged cover is a broken promise: %s', async (_, log, words) => {
  expect((await log.verify()).faults).toMatchObject([
    { kind: 'broken_promise', position: log.lines.length, message: expect.stringContaining(words) },
  ]);
});

test.each([
  ['alone', covered(away())],
  ['on a gate that was open before', decide(away(ask(team())), 'ben', 'ana')],
  ['in a quorum', decide(vote(ofTwo(), 'ben', 'ana'), 'cho')],
  ['to reject for the owner', decide(ask(away(), { barOwner: true }, 'ana'), 'ben', 'ana', 'reject')],
])('a true cover verifies: %s', async (_, log) => {
  expect((await log.verify()).faults).toEqual([]);
});
