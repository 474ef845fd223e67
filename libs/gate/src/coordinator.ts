// The verdict of an agent that a rule names, on routine work that it has delegated.
import { whyNotForCoordinator } from '@holdpoint/contracts';
import type { CommandOf, Refusal } from './commands';
import type { Draft } from './draft';
import { refuse, standingOf } from './refusals';
import type { GateState } from './state';

/** Why this agent may not decide the gate as it now stands, or null if it may. */
export function whyNotCoordinated(gate: GateState, name: string): string | null {
  const { approval, ruling, internal } = gate;
  if (approval.escalatedAt) return 'it has been escalated to people';
  if (approval.coordinator !== name) return 'it is not left to that agent';
  if (
    ruling.outcome !== 'manual' ||
    ruling.cause !== 'rule' ||
    ruling.workspace?.rule ||
    ruling.limits?.length
  )
    return 'more than its own rule asks for a person';
  return whyNotForCoordinator(name, { ...gate, inspection: internal.inspection, terms: approval });
}

const FOR_PEOPLE = ['grant', 'suggest', 'onBehalfOf', 'mode', 'answers'] as const;

export function coordinate(draft: Draft, command: CommandOf<'coordinate'>): Refusal | void {
  const { verdict, note, masked, shownHash, by } = command;
  const gate = draft.gate(command.gateId);
  const barred = (why: string) =>
    refuse('forbidden', `${by.name} may not decide this gate: ${why}. Leave it to a person.`);
  const why = whyNotCoordinated(gate, by.name);
  if (why) return barred(why);
  const extra = FOR_PEOPLE.find((field) => command[field]);
  if (extra) return refuse('forbidden', `A coordinator gives only a verdict and a note. Leave out ${extra}.`);

  if (gate.status !== 'pending') {
    if (gate.status !== 'withdrawn' && gate.decision?.verdict === verdict) return;
    return refuse('already_settled', `The gate ${standingOf(gate)}, and that stands.`, gate);
  }
  if (command.obstacle) return barred(command.obstacle);
  draft.decide(gate.id, { verdict, ...draft.act(command, note), masked, ...(shownHash && { shownHash }) });
}
