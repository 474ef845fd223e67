import { type Gate, ProblemError } from '@holdpoint/contracts';
import { type Decided, gateView } from '@holdpoint/gate';
import type { UnitOfWork } from '../store';
import { gateIn } from './projections';

/** A refusal is returned from the transaction, not thrown in it, because its events must be committed too. */
type OrRefusal<T> = T | ProblemError;

export async function refusalOf(unit: UnitOfWork, { refusal }: Decided): Promise<ProblemError | undefined> {
  if (!refusal) return undefined;
  const gate = refusal.gateId === undefined ? undefined : await gateIn(unit, refusal.gateId);
  return new ProblemError(refusal.code, refusal.detail, { gate: gate && gateView(gate) });
}

export async function gateAfter(
  unit: UnitOfWork,
  gateId: string,
  decided: Decided,
): Promise<OrRefusal<Gate>> {
  return (await refusalOf(unit, decided)) ?? gateView((await gateIn(unit, gateId))!);
}

export function orThrow<T>(answer: OrRefusal<T>): T {
  if (answer instanceof ProblemError) throw answer;
  return answer;
}

/** For a `catch`, where what was erased is as good as absent. */
export function unlessErased(error: unknown): undefined {
  if (error instanceof ProblemError && error.code === 'erased') return undefined;
  throw error;
}
