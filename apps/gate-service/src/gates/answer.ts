import { type Gate, ProblemError } from '@holdpoint/contracts';
import { type Decided, gateView } from '@holdpoint/gate';
import type { Batch } from '../store/batch';

/** A refusal is returned from the transaction, not thrown in it, because its events must be committed too. */
export type Answer<T> = T | ProblemError;

export async function refusalOf(batch: Batch, { refusal }: Decided): Promise<ProblemError | undefined> {
  if (!refusal) return undefined;
  const gate = refusal.gateId === undefined ? undefined : await batch.gate(refusal.gateId);
  return new ProblemError(refusal.code, refusal.detail, { gate: gate && gateView(gate) });
}

export async function gateAfter(batch: Batch, gateId: string, decided: Decided): Promise<Answer<Gate>> {
  return (await refusalOf(batch, decided)) ?? gateView((await batch.gate(gateId))!);
}

export function orThrow<T>(answer: Answer<T>): T {
  if (answer instanceof ProblemError) throw answer;
  return answer;
}
