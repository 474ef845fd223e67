import { ProblemError } from '@holdpoint/contracts';
import { isOutage } from '@holdpoint/event-log';

/** Works on many gates at once. One that this replica may not touch is left out, so that it cannot hold up the rest. */
export async function forEachGate<Gate, T>(
  gates: readonly Gate[],
  work: (gate: Gate) => Promise<T>,
): Promise<T[]> {
  const leaveOut = (error: unknown) => {
    if (!(error instanceof ProblemError) || isOutage(error)) throw error;
    return [];
  };
  return (await Promise.all(gates.map((gate) => work(gate).then((result) => [result], leaveOut)))).flat();
}
