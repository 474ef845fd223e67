import { type Actor, type Gate, type OnBehalfOf, type Verdict, type Vote } from '@holdpoint/contracts';
import { isKnownAs, mayApproveFor } from './roster';

/** Someone who would give a verdict, with their rights. */
export interface Voter {
  by: Actor;
  roles: readonly string[];
  agents: 'all' | string[];
  groups: readonly string[];
  email?: string;
  onBehalfOf?: OnBehalfOf;
}

/** Why they may not give this verdict, or null if they may. */
export function whyBarred(gate: Gate, owner: string, voter: Voter, verdict: Verdict): string | null {
  const { by, roles, agents, groups, onBehalfOf } = voter;
  const { approvers, barOwner } = gate.approval;
  // The second is the same rejection sent again, by when the gate is no longer stuck.
  const isRescue = gate.stuck !== null || (gate.status === 'rejected' && gate.decision?.by.id === by.id);
  if (verdict === 'reject' && isRescue && roles.includes('admin')) return null;

  if (!mayApproveFor({ roles, agents: 'all' }, gate.agent))
    return `${by.name} may read gates, but not decide them.`;
  if (!mayApproveFor(voter, gate.agent)) return whyOutOfReach(by.name, agents as string[]);
  if (approvers && ![by.name, ...groups].some((name) => approvers.includes(name))) {
    const who = approvers.length > 0 ? `Only ${approvers.join(', ')}` : 'Nobody';
    return `${who} may decide this gate. An admin can reassign it.`;
  }
  const isOwner =
    isKnownAs({ ...by, email: voter.email }, owner) || (onBehalfOf && isKnownAs(onBehalfOf, owner));
  if (barOwner && isOwner && verdict === 'approve')
    return "The task's owner may not approve this gate. Ask another approver.";
  return null;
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
