import {
  type Absence,
  type ApprovalTerms,
  type Group,
  isSameName,
  type OnBehalfOf,
  type Person,
} from '@holdpoint/contracts';

/** A workspace's people and groups, as they stand. */
export interface Roster {
  people: readonly Person[];
  groups: readonly Group[];
  removed: readonly Person[];
  /** Some may be over. */
  absences: readonly Absence[];
}

export const mayApproveFor = (
  { roles, agents }: Pick<Person, 'agents'> & { roles: readonly string[] },
  agent: string,
) => (roles.includes('approver') || roles.includes('admin')) && (agents === 'all' || agents.includes(agent));

export const groupsOf = (groups: readonly Group[], person: string): string[] =>
  groups.flatMap(({ name, members }) => (members.includes(person) ? name : []));

export const isKnownAs = ({ id, name, email }: Pick<Person, 'id' | 'name' | 'email'>, owner: string) =>
  [id, name, email].some((each) => each !== undefined && isSameName(each, owner));

/** The people, present or gone, whom an application may mean by this user of its own. */
export const peopleMeantBy = ({ people, removed }: Roster, { id, name }: OnBehalfOf): Person[] =>
  [...people, ...removed].filter((person) => isKnownAs(person, id) || isKnownAs(person, name));

/** Those who may decide an agent's gate, out of these people and groups, or with null out of everyone. */
export function approversOf(roster: Roster, agent: string, names: readonly string[] | null): Person[] {
  const members = roster.groups.flatMap((group) => (names?.includes(group.name) ? group.members : []));
  const named = names && new Set([...names, ...members]);
  return roster.people.filter((person) => mayApproveFor(person, agent) && (named?.has(person.name) ?? true));
}

/** Why these terms cannot be met, or null if they can. */
export function whyUnmeetable(
  roster: Roster,
  agent: string,
  { approvers, quorum }: Pick<ApprovalTerms, 'approvers' | 'quorum'>,
  barredOwner?: string,
): string | null {
  const all = approversOf(roster, agent, approvers);
  const able = all.filter((person) => barredOwner === undefined || !isKnownAs(person, barredOwner));
  if (able.length >= quorum) return null;
  if (approvers?.length === 0) return 'The rules that may apply have no approver in common.';
  const among = approvers ? ` from ${approvers.join(', ')}` : '';
  const besides = able.length < all.length ? ", besides the task's owner," : '';
  const who =
    able.length > 0
      ? `only ${able.map(({ name }) => name).join(', ')}`
      : approvers
        ? 'no such person'
        : 'nobody';
  const needed = quorum > 1 ? `${quorum} approvals` : 'an approval';
  return `It takes ${needed}${among}, and ${who}${besides} may approve for the agent ${agent}.`;
}

/** The person with the rights that they have now, or undefined if they have gone. */
export function voterOf({ people, groups }: Roster, personId: string) {
  const person = people.find(({ id }) => id === personId);
  if (!person) return undefined;
  const { id, name, roles, agents, email } = person;
  return { by: { type: 'person' as const, id, name }, roles, agents, email, groups: groupsOf(groups, name) };
}
