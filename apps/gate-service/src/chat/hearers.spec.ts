import { aGate } from '@holdpoint/testing/chat';
import { hearersOf } from './hearers';

const person = (name, roles = ['approver'], agents = 'all') => ({ id: `id-${name}`, name, roles, agents });
const PEOPLE = [
  person('ana'),
  person('ben'),
  person('cy'),
  person('root', ['admin']),
  person('reader', ['auditor']),
  person('other', ['approver'], ['other']),
];
const EVERYONE = PEOPLE.map(({ name }) => name);
const keen = (name, off = []) => ({ person: name, gates: 'all', off });

/** Of a gate in a task of ana's. */
function heard({
  platform = 'email',
  called = ['ana'],
  approval = {},
  choices = [],
  absences = [],
  ...fields
}) {
  const gate = aGate({ ask: { kind: 'plan', text: 'x' }, ...fields });
  return hearersOf({
    platform,
    called: PEOPLE.filter(({ name }) => called.includes(name)),
    task: { agent: 'coder', owner: 'ana' },
    gate: { ...gate, approval: { ...gate.approval, ...approval } },
    roster: { people: PEOPLE, groups: [{ name: 'ops', members: ['ben', 'cy'] }], removed: [], absences },
    choices,
    now: '2030-01-01T00:00:00.000Z',
  })
    .map(({ name }) => name)
    .join(' ');
}

const OPS = { called: ['ana', 'ben', 'cy'], approval: { approvers: ['ops'] } };
const VOTED = { approvers: ['ops'], quorum: 2, votes: [{ by: { id: 'id-ben' } }] };
const covered = (until) => ({
  called: ['ben', 'cy'],
  approval: { approvers: ['ben'] },
  absences: [{ person: 'ben', cover: 'cy', until }],
});

test.each([
  ['the owner, of a gate that anyone may decide', {}, 'ana'],
  ['those whom a rule names, and not the owner whom it leaves out', OPS, 'ben cy'],
  ['nobody who may only read it, or not even that', { called: EVERYONE }, 'ana ben cy root'],
  ['the others, where the owner is barred', { approval: { barOwner: true } }, 'ben cy root'],
  ['the others too, where it takes two', { approval: { quorum: 2 } }, 'ana ben cy root'],
  ["nobody, where the owner is an application's user", { called: [] }, ''],
  ['not those who have voted', { ...OPS, approval: VOTED }, 'cy'],
  [
    'the admins, of a gate that is stuck',
    { called: ['ana', 'root'], approval: { approvers: [] }, stuck: 'Why' },
    'root',
  ],
  ['a cover', covered('2031'), 'ben cy'],
  ['not a cover whose time is over', covered('2029'), 'ben'],
  [
    'whoever asks for all gates, if they may decide it',
    { choices: EVERYONE.map((name) => keen(name)) },
    'ana ben cy root',
  ],
  ['not someone who asks for all gates and is not named', { ...OPS, choices: [keen('root')] }, 'ben cy'],
  [
    'not those who have turned it off',
    { ...OPS, choices: [keen('ben', ['email']), keen('cy', ['push'])] },
    'cy',
  ],
])('email goes to %s', (_, scene, names) => expect(heard(scene)).toBe(names));

test("a chat also shows an owner what they cannot decide, and heeds each person's choice", () => {
  expect(heard({ ...OPS, platform: 'slack' })).toBe('ana ben cy');
  const choices = [keen('ana', ['slack']), keen('cy'), keen('other')];
  expect(heard({ platform: 'slack', choices })).toBe('cy');
});
