import type { Actor, Gate } from '@holdpoint/contracts';

/** What the people who approved a gate wrote, oldest first. Under a quorum the decision has only the last one's note. */
export function approvalNotes({ decision, approval }: Gate): { by: Actor; note: string }[] {
  if (decision?.verdict !== 'approve' || decision.by.type !== 'person') return [];
  const earlier = approval.votes.filter(({ by }) => by.id !== decision.by.id);
  return [...earlier, decision].flatMap(({ by, note }) => (note ? [{ by, note }] : []));
}
