import {
  type Actor,
  type Gate,
  type OnBehalfOf,
  type Person,
  type Verdict,
  type Vote,
} from '@holdpoint/contracts';
import type { Covered } from './cover';
import { isKnownAs, mayApproveFor } from './roster';

/** Someone who would give a verdict, with their rights. */
export interface Voter {
  by: Actor;
  roles: readonly string[];
  agents: 'all' | string[];
  groups: readonly string[];
  email?: string;
  onBehalfOf?: OnBehalfOf;
  /** Whom that user may be here, perhaps under another of their names. */
  meant?: readonly Person[];
  /** Those who are away, and whom they cover. */
  covering?: readonly Covered[];
}

const isNamedIn = ({ approval: { approvers } }: Gate, name: string, groups: readonly string[]) =>
  approvers === null || [name, ...groups].some((each) => approvers.includes(each));

/** The sender of a verdict, and whomever they speak for. */
const behind = ({ by, email, onBehalfOf, meant = [] }: Voter) => [
  { ...by, email },
  ...(onBehalfOf ? [onBehalfOf] : []),
  ...meant,
];

/** Whose vote it is. */
const holderOf = ({ by, coverFor }: Vote) => (coverFor ?? by).id;

/** The absent person whose vote this verdict would be. Someone whom the gate names has only their own. */
export function seatOf(gate: Gate, owner: string, voter: Voter): Covered | undefined {
  if (isNamedIn(gate, voter.by.name, voter.groups) || !mayApproveFor(voter, gate.agent)) return undefined;
  const { votes, barOwner } = gate.approval;
  const seats = (voter.covering ?? []).filter(
    (away) => mayApproveFor(away, gate.agent) && isNamedIn(gate, away.name, away.groups),
  );
  const isFree = (away: Covered) =>
    !(barOwner && isKnownAs(away, owner)) &&
    votes.every((vote) => holderOf(vote) !== away.id || vote.by.id === voter.by.id);
  return seats.find(isFree) ?? seats[0];
}

/** Why they may not give this verdict, or null if they may. */
export function whyBarred(gate: Gate, owner: string, voter: Voter, verdict: Verdict): string | null {
  const { by, roles, agents, groups } = voter;
  const { approvers, barOwner } = gate.approval;
  // The second is the same rejection sent again, by when the gate is no longer stuck.
  const isRescue = gate.stuck !== null || (gate.status === 'rejected' && gate.decision?.by.id === by.id);
  if (verdict === 'reject' && isRescue && roles.includes('admin')) return null;

  if (!mayApproveFor({ roles, agents: 'all' }, gate.agent))
    return `${by.name} may read gates, but not decide them.`;
  if (!mayApproveFor(voter, gate.agent)) return whyOutOfReach(by.name, agents as string[]);
  const seat = seatOf(gate, owner, voter);
  if (approvers && !seat && !isNamedIn(gate, by.name, groups)) {
    const who = approvers.length > 0 ? `Only ${approvers.join(', ')}` : 'Nobody';
    return `${who} may decide this gate. An admin can reassign it.`;
  }
  const isOwner = behind(voter).some((each) => isKnownAs(each, owner));
  if (barOwner && isOwner && verdict === 'approve')
    return "The task's owner may not approve this gate. Ask another approver.";
  if (verdict === 'reject') return null;
  if (barOwner && seat && isKnownAs(seat, owner))
    return `${seat.name} is the task's owner, so their cover may not approve this gate. Ask another approver.`;
  const holder = seat ?? by;
  const cast = gate.approval.votes.find((vote) => holderOf(vote) === holder.id && vote.by.id !== by.id);
  return cast && gate.status === 'pending'
    ? `${cast.by.name} has approved already, and ${holder.name} shares one vote with their cover.`
    : null;
}

export const whyOutOfReach = (name: string, agents: readonly string[]) =>
  `${name} may act ${agents.length > 0 ? `only for the agents ${agents.join(', ')}` : 'for no agent'}. An admin can change that.`;

/** An application's users are told from the owner by their ids, so they need not make up for an owner who is unknown. */
export function votesNeeded(
  { quorum, raised }: Gate['approval'],
  votes: readonly Pick<Vote, 'onBehalfOf'>[],
): number {
  return raised && votes.every(({ onBehalfOf }) => onBehalfOf) ? quorum - 1 : quorum;
}
