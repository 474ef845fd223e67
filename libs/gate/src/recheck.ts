import { stillCounts } from './cover';
import type { Draft } from './draft';
import { isKnownAs, type Roster, whyUnmeetable } from './roster';
import type { GateState } from './state';

const UNKNOWN_OWNER =
  "The task's owner may not approve, and is nobody that Holdpoint knows. Any approver could be them, so it takes one more.";

/** Whether a change to people or groups can matter to the gate while its agent has any approver at all. */
export const dependsOnRoster = ({ status, approval, stuck }: GateState) =>
  status === 'pending' &&
  (approval.approvers !== null || approval.quorum > 1 || approval.barOwner || stuck !== null);

/** Brings a pending gate into line with who there is: whose votes count, how many it takes, and whether that can be had. */
export function recheck(draft: Draft, gateId: string, roster: Roster): void {
  const { status, awaiting, agent, approval, stuck } = draft.gate(gateId);
  if (status !== 'pending') return;
  const { owner } = draft.task;

  for (const vote of approval.votes) {
    const { by: voter, coverFor } = vote;
    if (!stillCounts(vote, draft.gate(gateId), roster))
      draft.onGate(gateId, 'holdpoint.gate.vote-dropped.v1', { voter, ...(coverFor && { coverFor }) });
  }

  const isKnown = (people: Roster['people']) => people.some((person) => isKnownAs(person, owner));
  if (approval.barOwner && !approval.raised && !isKnown(roster.people) && !isKnown(roster.removed)) {
    const raised = { quorum: approval.quorum + 1, reason: UNKNOWN_OWNER };
    draft.onGate(gateId, 'holdpoint.gate.quorum-raised.v1', raised);
  }

  const terms = draft.gate(gateId).approval;
  const reason =
    awaiting === 'person' ? whyUnmeetable(roster, agent, terms, terms.barOwner ? owner : undefined) : null;
  if (reason === stuck) return;
  if (reason) draft.onGate(gateId, 'holdpoint.gate.stuck.v1', { reason });
  else draft.onGate(gateId, 'holdpoint.gate.unstuck.v1', {});
}
