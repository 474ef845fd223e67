import {
  invalidFields,
  type NewPerson,
  type Person,
  type PersonChange,
  ProblemError,
  type WithToken,
} from '@holdpoint/contracts';
import { isKnownAs, type Origin } from '@holdpoint/gate';
import { endAbsences } from '../absences';
import { unlink } from '../chat';
import { assertNameFree, assertNamesExist, directoryIn, entryNamed, namesAt } from '../directory';
import { randomId, type UnitOfWork } from '../store';
import { assertWayIn, isOwnAdmin, issueToken, revokeTokensOf } from '../tokens';
import { isSameSet, saveGroup } from './groups';

/** Adds a person, and issues no token. */
export async function createPerson(
  unit: UnitOfWork,
  origin: Origin,
  { name, roles, agents = 'all', email }: NewPerson,
): Promise<Person> {
  await assertNameFree(directoryIn(unit), name, ['person', 'group']);
  await assertLimitFits(unit, { roles, agents });
  if (email) await assertEmailFree(unit, name, email);
  const person = {
    id: randomId(),
    name,
    roles: [...new Set(roles)],
    agents,
    ...(email && { email }),
    createdAt: unit.now,
  };
  await unit.record('holdpoint.person.added.v1', person.id, { ...origin, person });
  return person;
}

export async function addPerson(
  unit: UnitOfWork,
  origin: Origin,
  request: NewPerson,
): Promise<WithToken<Person>> {
  const person = await createPerson(unit, origin, request);
  const { token } = await issueToken(unit, origin, { holder: { type: 'person', name: person.name } });
  return { ...person, token };
}

export async function changePerson(
  unit: UnitOfWork,
  origin: Origin,
  name: string,
  change: PersonChange,
): Promise<Person> {
  const before = await entryNamed(directoryIn(unit), 'person', name);
  const { roles = before.roles, agents = before.agents } = change;
  if (before.identity && !isSameSet(roles, before.roles)) {
    throw new ProblemError(
      'conflict',
      `${name} uses company sign-in, so their roles come from their groups at the provider. Change those.`,
    );
  }
  if (!roles.includes('admin')) await assertNotLastAdmin(unit, before);
  if (change.agents) await assertLimitFits(unit, { roles, agents }, before.agents);
  if (change.email) await assertEmailFree(unit, name, change.email);
  const { email: oldEmail, ...rest } = before;
  const email = change.email ?? oldEmail;
  const person = { ...rest, roles: [...new Set(roles)], agents, ...(email && { email }) };
  await unit.record('holdpoint.person.changed.v1', person.id, { ...origin, person });
  return person;
}

export async function removePerson(unit: UnitOfWork, origin: Origin, name: string): Promise<void> {
  const person = await entryNamed(directoryIn(unit), 'person', name);
  await assertNotLastAdmin(unit, person);
  await revokeTokensOf(unit, origin, { type: 'person', name });
  await unlink(unit, origin, (link) => link.person === name);
  await endAbsences(unit, origin, ({ person: away, cover }) => away === name || cover === name);
  for (const group of await directoryIn(unit).all('group')) {
    const members = group.members.filter((member) => member !== name);
    if (members.length < group.members.length) await saveGroup(unit, origin, group.name, { members });
  }
  await unit.record('holdpoint.person.removed.v1', person.id, { ...origin, name });
}

/** Takes a removed agent off every limit. One that is left empty stays so: it must not come to mean all agents. */
export async function dropFromLimits(unit: UnitOfWork, origin: Origin, agent: string): Promise<void> {
  for (const before of await directoryIn(unit).all('person')) {
    if (before.agents === 'all' || !before.agents.includes(agent)) continue;
    const person = { ...before, agents: before.agents.filter((name) => name !== agent) };
    await unit.record('holdpoint.person.changed.v1', person.id, { ...origin, person });
  }
}

/** A task's owner may be given as an email, so one must mean one person. */
async function assertEmailFree(unit: UnitOfWork, name: string, email: string): Promise<void> {
  const people = await directoryIn(unit).all('person');
  const other = people.find((person) => person.name !== name && isKnownAs(person, email));
  if (other)
    throw new ProblemError(
      'name_taken',
      `${email} is the address of ${other.name}. Give each person their own.`,
    );
}

/** A name that the limit had already may stay, though its agent has gone. */
async function assertLimitFits(
  unit: UnitOfWork,
  { roles, agents }: Pick<Person, 'roles' | 'agents'>,
  before: Person['agents'] = 'all',
): Promise<void> {
  if (agents === 'all') return;
  if (roles.every((role) => role === 'auditor')) {
    const message =
      'cannot limit an auditor, who reads every agent; it limits only what an approver decides. Leave it out';
    throw invalidFields([{ path: ['agents'], message }]);
  }
  const added = namesAt('agents', agents).filter(({ name }) => before === 'all' || !before.includes(name));
  await assertNamesExist(directoryIn(unit), ['agent'], added);
}

export async function assertNotLastAdmin(unit: UnitOfWork, { id, name, roles }: Person): Promise<void> {
  if (!roles.includes('admin')) return;
  const admins = (await directoryIn(unit).all('person')).filter(({ roles }) => roles.includes('admin'));
  if (admins.filter(isOwnAdmin).every((admin) => admin.id === id)) {
    const why = admins.every(isOwnAdmin)
      ? `${name} is the only admin. Make someone else an admin first.`
      : `${name} is the only admin who could get in with the company's provider away. Add another, with a token, first.`;
    throw new ProblemError('in_use', why);
  }
  await assertWayIn(
    unit,
    ({ holder }) => holder.name === name,
    `${name} is the only admin whose token still works. Issue another admin a token first.`,
  );
}
