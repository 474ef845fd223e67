import { type Group, type GroupChange, ProblemError } from '@holdpoint/contracts';
import type { Origin } from '@holdpoint/gate';
import { assertNameFree, assertNamesExist, directoryIn, entryNamed, namesAt } from '../directory';
import type { UnitOfWork } from '../store';

export async function saveGroup(
  unit: UnitOfWork,
  origin: Origin,
  name: string,
  { members, replaces }: GroupChange,
): Promise<Group> {
  // Unlike a person, a removed group may come back: it is only a list that an admin keeps.
  const holder = await directoryIn(unit).holderOf(name, ['group']);
  if (holder?.name !== name) await assertNameFree(directoryIn(unit), name, ['person', 'group']);
  await assertNamesExist(directoryIn(unit), ['person'], namesAt('members', members));
  const present = (await directoryIn(unit).find('group', name))?.members ?? [];
  // A save that is sent again after a lost reply finds its own members.
  if (replaces && !isSameSet(present, replaces) && !isSameSet(present, members)) {
    const who = present.length > 0 ? `its members are now ${present.join(', ')}` : 'it has no members now';
    throw new ProblemError(
      'conflict',
      `Someone else has changed ${name}: ${who}. Make your change again from there.`,
    );
  }
  const group = { name, members: [...new Set(members)] };
  await unit.record('holdpoint.group.saved.v1', name, { ...origin, group });
  return group;
}

export async function removeGroup(unit: UnitOfWork, origin: Origin, name: string): Promise<void> {
  await entryNamed(directoryIn(unit), 'group', name);
  await unit.record('holdpoint.group.removed.v1', name, { ...origin, name });
}

/** Refuses to take someone out of a group that the company's provider would put them back in. */
export async function assertKeepsProviderMembers(
  unit: UnitOfWork,
  group: string,
  members: string[],
): Promise<void> {
  const dropped = (await directoryIn(unit).all('person')).find(
    ({ name, identity }) => identity?.groups.includes(group) && !members.includes(name),
  );
  if (!dropped) return;
  throw new ProblemError(
    'conflict',
    `The company's provider puts ${dropped.name} in ${group}. Change their groups there, or HOLDPOINT_OIDC_GROUPS.`,
  );
}

export const isSameSet = (one: string[], other: string[]) =>
  one.every((name) => other.includes(name)) && other.every((name) => one.includes(name));
