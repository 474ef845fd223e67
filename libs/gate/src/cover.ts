// Who decides for someone who is away.
import type { Absence, Gate, Person, Vote } from '@holdpoint/contracts';
import { approversOf, groupsOf, type Roster } from './roster';

/** Someone who is away, with the rights that their cover borrows. */
export interface Covered extends Person {
  groups: readonly string[];
}

/** Checked at each use, so no late or missing timer can keep a cover in force. */
export const isAway = ({ until }: Absence, now: string): boolean => now < until;

/** Those whom this person covers now. It does not chain: a cover's own cover gets nothing of theirs. */
export function coveredBy({ people, groups, absences }: Roster, cover: string, now: string): Covered[] {
  const away = absences.flatMap((each) => (each.cover === cover && isAway(each, now) ? each.person : []));
  return people
    .filter(({ name }) => away.includes(name))
    .map((person) => ({ ...person, groups: groupsOf(groups, person.name) }));
}

/**
 * Whether a vote still counts. A cover's outlasts the absence, but not the rights of either. Nor does it stay once the
 * cover has a vote of their own: they could not give that too, and a quorum of both could never be met.
 */
export function stillCounts({ by, coverFor }: Vote, { agent, approval }: Gate, roster: Roster): boolean {
  const isAmong = ({ id }: Vote['by'], names: readonly string[] | null) =>
    approversOf(roster, agent, names).some((person) => person.id === id);
  const isNamed = isAmong(by, approval.approvers);
  return coverFor ? !isNamed && isAmong(by, null) && isAmong(coverFor, approval.approvers) : isNamed;
}
