import { ProblemError } from '@holdpoint/contracts';
import { isOutage } from '@holdpoint/event-log';

/** Leaves out a gate that this replica may not touch, so that it cannot hold up the rest. */
export function unlessNewer<T>(work: Promise<T>): Promise<T[]> {
  return work.then(
    (result) => [result],
    (error: unknown) => {
      if (!(error instanceof ProblemError) || isOutage(error)) throw error;
      return [];
    },
  );
}

/** Works on many gates at once. */
export async function forEachGate<Gate, T>(
  gates: readonly Gate[],
  work: (gate: Gate) => Promise<T>,
): Promise<T[]> {
  return (await Promise.all(gates.map((gate) => unlessNewer(work(gate))))).flat();
}
