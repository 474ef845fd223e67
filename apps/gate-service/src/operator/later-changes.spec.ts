import { hasRole } from '../callers';
import { LaterChanges } from './later-changes';

const ROLES = ['approver', 'auditor', 'admin'];
const CREATED = { id: 'first', type: 'holdpoint.workspace.created.v1', subject: 'default', data: {} };
const changed = (person, id = 'later') => ({
  id,
  type: 'holdpoint.person.changed.v1',
  subject: 'p',
  data: { person },
});

const people = [1, 2, 3, 4, 5, 6, 7].flatMap((bits) =>
  ['all', [], ['a'], ['b'], ['a', 'b']].map((agents) => ({
    id: 'p',
    roles: ROLES.filter((_, index) => bits & (1 << index)),
    agents,
  })),
);
const rolesOf = (person) => ROLES.filter((role) => hasRole(person, role));
const reachOf = ({ agents }) => ['a', 'b', 'c'].filter((name) => agents === 'all' || agents.includes(name));

it('leaves a person what they had both in the backup and last, or their last roles if that is none', () => {
  for (const before of people) {
    for (const last of people) {
      const after = new LaterChanges([CREATED, changed(last)], [CREATED]).narrowed(before);
      const shared = rolesOf(before).filter((role) => hasRole(last, role));
      expect(rolesOf(after)).toEqual(shared.length > 0 ? shared : last.roles);
      expect(reachOf(after)).toEqual(reachOf(before).filter((name) => reachOf(last).includes(name)));
    }
  }
});

it('takes nothing away for a change that the backup has, and has since undone', () => {
  const [admin, auditor] = [['admin'], ['auditor']].map((roles) => ({ id: 'p', roles, agents: 'all' }));
  const older = [CREATED, changed(auditor)];
  expect(new LaterChanges(older, [...older, changed(admin, 'last')]).narrowed(admin)).toEqual(admin);
});

describe('a tie to the company', () => {
  const listed = { id: 'p', roles: ['approver'], agents: 'all' };
  const tiedTo = (subject) => ({
    ...listed,
    identity: { issuer: 'https://id.example', subject, groups: [] },
  });
  const restored = (before, last) => new LaterChanges([CREATED, changed(last)], [CREATED]).narrowed(before);

  it('suspends where the backup has no refresh token to ask about that account with', () => {
    for (const before of [listed, tiedTo('old')])
      expect(restored(before, tiedTo('new'))).toEqual({ ...tiedTo('new'), suspended: expect.any(String) });
    expect(restored(tiedTo('old'), tiedTo('old'))).toEqual(tiedTo('old'));
  });

  it('does not give a detached person back to their old account', () => {
    const detached = { ...listed, suspended: 'Detached' };
    expect(restored(tiedTo('stolen'), detached)).toEqual(detached);
  });
});
