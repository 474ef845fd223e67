// Makes the directory say what the provider says.
import { isDeepStrictEqual } from 'node:util';
import { isSameName, type Person, ProblemError } from '@holdpoint/contracts';
import { isKnownAs, SYSTEM } from '@holdpoint/gate';
import { endPassesOf } from '../../callers';
import { directoryIn } from '../../directory';
import { recheckPendingGates } from '../../gates';
import { assertNotLastAdmin, createPerson, saveGroup } from '../../people';
import type { Settings } from '../../settings';
import type { UnitOfWork } from '../../store';
import { isOwnAdmin } from '../../tokens';
import { proofOf } from '../company-sign-in';
import { type Account, isOf, namesFor, type Standing, whoIs } from './standing';

const PROVIDER = { ...SYSTEM, via: 'oidc' };

export const SUSPENDED = {
  refused: 'The provider has disabled their account, or ended their sign-in.',
  noRole: 'None of their groups at the provider gives a role.',
  unconfirmed: 'The provider could not be asked about them in time.',
};

export const personOf = async (unit: UnitOfWork, account: Account) =>
  (await directoryIn(unit).all('person')).find((person) => isOf(person, account));

/** Sessions from before a suspension must not come back with the account: they may be why it was disabled. */
export const endSessionsOf = (unit: UnitOfWork, { name }: Person) =>
  endPassesOf(unit.sql, proofOf(unit.workspace, name));

/** The person that an account with a role signs in as. */
export async function admit(unit: UnitOfWork, standing: Standing): Promise<Person> {
  const directory = directoryIn(unit);
  const people = await directory.all('person');
  const removed = (await directory.roster()).removed.filter(
    ({ id }) => !people.some((each) => each.id === id),
  );
  const found = whoIs(standing, people, removed);
  if ('refusal' in found) throw new ProblemError('forbidden', found.refusal);
  if (found.person) {
    if (isOwnAdmin(found.person)) await assertMayDepend(unit, found.person);
    return found.person;
  }
  for (const name of namesFor(standing)) {
    if (!(await directory.holderOf(name, ['person', 'group'])))
      return createPerson(unit, PROVIDER, { name, roles: standing.roles, email: standing.email });
  }
  throw new ProblemError('name_taken', 'No name is free for you. An admin can add a person with your email.');
}

const assertMayDepend = (unit: UnitOfWork, person: Person) =>
  assertNotLastAdmin(unit, person).catch((error: unknown) => {
    if (!(error instanceof ProblemError) || error.code !== 'in_use') throw error;
    throw new ProblemError(
      'in_use',
      `Your email is that of ${person.name}, the only admin who could get in with the provider away. With their token, take the email off or add another admin. Then sign in again.`,
    );
  });

/** It logs only what has changed. */
export async function follow(
  unit: UnitOfWork,
  before: Person,
  standing: Standing,
  settings: Settings,
): Promise<void> {
  const { issuer, subject, groups, roles, email } = standing;
  const person: Person = { ...before, identity: { issuer, subject, groups } };
  if (roles.length > 0) {
    person.roles = roles;
    delete person.suspended;
  } else {
    person.suspended = SUSPENDED.noRole;
    await endSessionsOf(unit, person);
  }
  if (email && !isSameName(email, before.email ?? '')) {
    const people = await directoryIn(unit).all('person');
    if (!people.some((other) => other.id !== before.id && isKnownAs(other, email))) person.email = email;
  }

  const logged = unit.facts.length;
  if (!isDeepStrictEqual(person, before))
    await unit.record('holdpoint.person.changed.v1', person.id, { ...PROVIDER, person });
  // A group that is no longer mapped loses those whom the provider had put in it.
  const mapped = (settings.HOLDPOINT_OIDC_GROUPS ?? []).map(([, ours]) => ours);
  for (const group of new Set([...mapped, ...(before.identity?.groups ?? [])]))
    await setMembership(unit, group, person.name, groups.includes(group));
  if (unit.facts.length > logged) await recheckPendingGates(unit);
}

export async function suspend(unit: UnitOfWork, before: Person, why: string): Promise<void> {
  if (before.suspended === why) return;
  const person = { ...before, suspended: why };
  await unit.record('holdpoint.person.changed.v1', person.id, { ...PROVIDER, person });
  await recheckPendingGates(unit);
}

async function setMembership(
  unit: UnitOfWork,
  group: string,
  name: string,
  isMember: boolean,
): Promise<void> {
  const present = (await directoryIn(unit).find('group', group))?.members ?? [];
  if (present.includes(name) === isMember) return;
  const members = isMember ? [...present, name] : present.filter((member) => member !== name);
  await saveGroup(unit, PROVIDER, group, { members }).catch((error: unknown) => {
    if (!(error instanceof ProblemError) || error.code !== 'name_taken') throw error;
    throw new ProblemError(
      'name_taken',
      `HOLDPOINT_OIDC_GROUPS cannot fill the group ${group}. ${error.message}`,
    );
  });
}
