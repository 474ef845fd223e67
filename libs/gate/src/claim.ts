// What a runner does with its gate after asking: claim it, report on it, or give it up.
import type { ClaimGate, CommandOf, Refusal } from './commands';
import { type Draft, SYSTEM } from './draft';
import { isSame, missingKey, refuse, standingOf } from './refusals';
import { type GateState, isOpen } from './state';

export function claim(draft: Draft, command: ClaimGate): Refusal | void {
  const gate = draft.gate(command.gateId);
  if (gate.status === 'claimed') return claimAgain(draft, gate, command);
  if (!gate.claimable) {
    const isUnpaused = gate.safetyHold && gate.safetyHold.enforcement !== 'paused';
    const what = isUnpaused ? 'safety hold whose run is not paused' : `${gate.kind} gate`;
    return refuse('not_approved', `A ${what} cannot be claimed. Read its decision instead.`, gate);
  }
  if (gate.status !== 'approved') {
    return refuse('not_approved', `The gate ${standingOf(gate)}. Do not run the action.`, gate);
  }

  const same = isSame(gate.internal.digest, command.askDigests);
  if (same === undefined) return missingKey(gate.internal.digest);
  if (!same) {
    draft.withdraw(gate.id, 'call_changed', command);
    return refuse(
      'call_changed',
      'This is not the ask that was approved, so the approval is withdrawn. Ask again with a new callId.',
      gate,
    );
  }
  if (command.isRulingChanged) {
    draft.withdraw(gate.id, 'policy_changed', SYSTEM);
    return refuse(
      'not_approved',
      'Policy now rules otherwise on this call, so the approval is withdrawn. Ask again with a new callId.',
      gate,
    );
  }
  draft.onGate(gate.id, 'holdpoint.gate.claimed.v1', {
    claimKey: command.keyDigests[0],
    via: command.via,
    taskStops: draft.task.stops,
  });
}

/** Only the attempt that made the claim hears "yes" again, in case its reply was lost. */
function claimAgain(draft: Draft, gate: GateState, { keyDigests, askDigests }: ClaimGate): Refusal | void {
  const { claim, digest } = gate.internal;
  if (claim && !gate.claim?.outcome && claim.taskStops === draft.task.stops) {
    const [sameKey, sameAsk] = [isSame(claim.key, keyDigests), isSame(digest, askDigests)];
    if (sameKey === undefined) return missingKey(claim.key);
    if (sameKey && sameAsk === undefined) return missingKey(digest);
    if (sameKey && sameAsk) return;
  }
  return refuse(
    'already_claimed',
    'The approval has been used. Do not run the action; ask again with a new callId if it must run.',
    gate,
  );
}

export function complete(draft: Draft, { gateId, result, summary }: CommandOf<'complete'>): Refusal | void {
  const gate = draft.gate(gateId);
  if (!gate.claim) {
    return refuse('not_approved', `The gate ${standingOf(gate)}. Only a claimed gate has an outcome.`, gate);
  }
  const outcome = { result, summary: summary || null, at: draft.now };
  const known = gate.claim.outcome;
  if (!known) return draft.onGate(gateId, 'holdpoint.gate.completed.v1', { outcome });
  if (known.result !== outcome.result || known.summary !== outcome.summary) {
    return refuse('already_settled', 'The gate already has a different outcome, and that stands.', gate);
  }
}

export function withdraw(draft: Draft, command: CommandOf<'withdraw'>): Refusal | void {
  const gate = draft.gate(command.gateId);
  if (isOpen(gate) && !gate.offer) return draft.withdraw(gate.id, 'agent_ended', command, command.note);
  if (gate.status !== 'withdrawn') {
    return refuse('already_settled', `The gate ${standingOf(gate)}, so there is nothing to withdraw.`, gate);
  }
}

export function lapse(draft: Draft, { gateId }: CommandOf<'lapse'>): void {
  const gate = draft.gate(gateId);
  if (gate.status === 'pending' && gate.leaseSeconds !== null) draft.withdraw(gateId, 'runner_lost', SYSTEM);
}
