// People and groups. What company sign-in says of someone is the provider's, and no file changes it.
import { type GroupEntry, invalidFields, type Person, type PersonEntry } from '@holdpoint/contracts';
import { assertNamesExist, directoryIn, namesAt } from '../directory';
import { changePerson, createPerson, removeGroup, removePerson, saveGroup } from '../people';
import { type Applying, asSet, at, isSame, notIn } from './applying';

export const stateOfPerson = ({ email, roles = ['approver'], agents = 'all' }: PersonEntry) => ({
  email,
  roles: asSet(roles),
  agents: agents === 'all' ? agents : asSet(agents),
});

/** Those of whom the provider says whether they are in the group. */
function decidedByProvider(people: Person[], mapped: string[], group: string): Set<string> {
  const isDecided = ({ identity }: Person) =>
    identity && (mapped.includes(group) || identity.groups.includes(group));
  return new Set(people.filter(isDecided).map(({ name }) => name));
}

/** The members that a file has a say over. */
export function stateOfGroup(people: Person[], mapped: string[], { name, members = [] }: GroupEntry) {
  const decided = decidedByProvider(people, mapped, name);
  return { members: asSet(members.filter((member) => !decided.has(member))) };
}

/**
 * Whoever applies a file is an admin who can sign in, so as long as they stay one, nobody is locked out. An admin
 * whom the same file adds proves nothing: they have no token yet.
 */
export function assertCallerStays(
  { origin, prune }: Applying,
  people: Person[],
  entries: PersonEntry[],
): void {
  const { name, identity } = people.find(({ id }) => id === origin.by.id)!;
  const index = entries.findIndex((entry) => entry.name === name);
  if (identity || (index === -1 ? !prune : entries[index]!.roles?.includes('admin'))) return;
  const remedy = 'Keep them as an admin, or have another admin apply it';
  throw invalidFields([
    index === -1
      ? {
          path: ['people'],
          message: `leaves out ${name}, who is applying it and would be removed. ${remedy}`,
        }
      : { path: ['people', index, 'roles'], message: `lacks admin, and ${name} is applying it. ${remedy}` },
  ]);
}

export async function prunePeople(run: Applying, entries: PersonEntry[]): Promise<void> {
  const { unit, origin } = run;
  const leavers = new Set<string>();
  const unlisted = notIn(entries, await directoryIn(unit).all('person'));
  for (const person of unlisted) {
    const { name, identity } = person;
    if (!identity && run.prunes({ kind: 'person', name }, stateOfPerson(person))) leavers.add(name);
  }
  const kept = run.prune ? unlisted.length - leavers.size : 0;
  if (kept > 0)
    run.warnings.push(
      `Not in the file, and never pruned, since they use company sign-in: ${kept} ${kept > 1 ? 'people' : 'person'}.`,
    );
  // Once for each group, where each removal would log all its members again.
  for (const group of await directoryIn(unit).groups()) {
    const members = group.members.filter((member) => !leavers.has(member));
    if (members.length < group.members.length) await saveGroup(unit, origin, group.name, { members });
  }
  for (const name of leavers) await at(['people'], () => removePerson(unit, origin, name));
}

export async function applyPeople(run: Applying, entries: PersonEntry[]): Promise<void> {
  const { unit, origin } = run;
  const people = new Map((await directoryIn(unit).all('person')).map((person) => [person.name, person]));
  for (const [index, entry] of entries.entries()) {
    const { name } = entry;
    const person = people.get(name);
    const before = person ? stateOfPerson(person) : null;
    const wanted = stateOfPerson(entry);
    const after = person?.identity ? { ...before!, agents: wanted.agents } : wanted;
    if (entry.roles && !isSame(wanted.roles, after.roles))
      run.warnings.push(`${name} has the roles that company sign-in gives: ${after.roles.join(', ')}.`);
    if (!run.differs({ kind: 'person', name }, before, after)) continue;
    await at(['people', index], () => {
      // With the agents in the entry's own order, so that an error points at the right one.
      const fields = { ...after, agents: entry.agents ?? 'all' };
      if (!person) return createPerson(unit, origin, { name, ...fields });
      const change = person.identity ? { agents: fields.agents } : { ...fields, email: after.email ?? '' };
      return changePerson(unit, origin, name, change);
    });
  }
}

export async function pruneGroups(run: Applying, entries: GroupEntry[]): Promise<void> {
  const { unit, origin, mapped } = run;
  const people = await directoryIn(unit).all('person');
  for (const group of notIn(entries, await directoryIn(unit).groups())) {
    const { name } = group;
    if (mapped.includes(name) || decidedByProvider(people, mapped, name).size > 0) continue;
    if (run.prunes({ kind: 'group', name }, stateOfGroup(people, mapped, group)))
      await removeGroup(unit, origin, name);
  }
}

export async function applyGroups(run: Applying, entries: GroupEntry[]): Promise<void> {
  const { unit, origin, mapped } = run;
  const people = await directoryIn(unit).all('person');
  const groups = new Map((await directoryIn(unit).groups()).map((group) => [group.name, group]));
  for (const [index, entry] of entries.entries()) {
    const { name, members: listed = [] } = entry;
    const group = groups.get(name);
    const decided = decidedByProvider(people, mapped, name);
    const provided = group?.members.filter((member) => decided.has(member)) ?? [];
    for (const member of listed.filter((each) => decided.has(each) && !provided.includes(each)))
      run.warnings.push(`${member} is not in ${name}, because company sign-in fills that group.`);
    const before = group ? stateOfGroup(people, mapped, group) : null;
    if (!run.differs({ kind: 'group', name }, before, stateOfGroup(people, mapped, entry))) continue;
    const members = [...listed.filter((member) => !decided.has(member)), ...provided];
    await at(['groups', index], async () => {
      // On the entry's own list, so that an error points at the right name.
      await assertNamesExist(directoryIn(unit), ['person'], namesAt('members', listed));
      await saveGroup(unit, origin, name, { members });
    });
  }
}
