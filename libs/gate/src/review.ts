import type { Review, Ruling } from '@holdpoint/contracts';
import type { CommandOf, Origin } from './commands';
import { type Draft, SYSTEM } from './draft';
import type { TaskState } from './state';

const DENIAL_LIMIT = 3;

export const policyOrigin = ({ policyVersion }: Ruling): Origin => ({
  by: { type: 'policy', id: String(policyVersion), name: `policy version ${policyVersion}` },
  via: SYSTEM.via,
});

/** Why the model is asked no more, or undefined while it still is. */
export function denialLimitReached({ denials }: TaskState, turn: string | null): string | undefined {
  if (!denials.some((each) => each.turn === turn && each.count >= DENIAL_LIMIT)) return undefined;
  return `The model has denied ${DENIAL_LIMIT} calls ${turn === null ? 'in a row' : 'in this turn'}.`;
}

export function review(draft: Draft, { gateId, review }: CommandOf<'review'>): void {
  const gate = draft.gate(gateId);
  if (gate.awaiting !== 'model') return;

  // Parallel calls reach the model together, so the limit may have been reached since this one was sent.
  const limit = denialLimitReached(draft.task, gate.turn);
  if (limit) return refer(draft, gateId, { ...review, reason: `${review.reason} ${limit}` });
  if (review.verdict !== 'approve' && review.verdict !== 'deny') return refer(draft, gateId, review);

  draft.onGate(gateId, 'holdpoint.gate.reviewed.v1', { review: { ...review, at: draft.now } });
  const model = review.model ?? 'model';
  draft.decide(gateId, {
    verdict: review.verdict === 'approve' ? 'approve' : 'reject',
    ...draft.act({ by: { type: 'model', id: model, name: model }, via: 'review' }, review.reason),
  });
}

/** For a call that policy sent to review and that no model judged. */
export function passToPerson(draft: Draft, gateId: string, reason: string): void {
  refer(draft, gateId, { verdict: 'none', reason, model: null, usage: null });
}

function refer(draft: Draft, gateId: string, review: Omit<Review, 'at'>): void {
  draft.onGate(gateId, 'holdpoint.gate.reviewed.v1', { review: { ...review, at: draft.now } });
  if (!draft.task.unattended) return;
  const note = `${review.reason} That needs a person, and this task is unattended.`;
  draft.decide(gateId, {
    verdict: 'reject',
    ...draft.act(policyOrigin(draft.gate(gateId).internal.ruling), note),
  });
}
