import { type LoggedEvent, PRUNING } from '@holdpoint/contracts';
import type { Evidence } from '../evidence';
import type { History } from './history';

/** The position at which each pruned gate was pruned. */
export function prunedGates({ log }: Evidence): Map<string, number> {
  const prunings = log
    .filter((line) => line.includes(PRUNING))
    .map((line) => JSON.parse(line) as LoggedEvent<typeof PRUNING>);
  // The first counts, should a gate have come back and been pruned again.
  return new Map(
    prunings.reverse().flatMap(({ position, data }) => data.gateIds.map((id) => [id, Number(position)])),
  );
}

export function* prunedStaysSpent(evidence: Evidence, gates: History[]): Iterable<string> {
  const lost = evidence.log.findIndex((line) => line.includes('"erasedLeafHash"'));
  if (lost >= 0) yield `Position ${lost + 1} was pruned, and is not in the archive.`;

  const pruned = prunedGates(evidence);
  for (const gate of gates) {
    const prunedAt = pruned.get(gate.id);
    if (prunedAt === undefined) {
      if (gate.operations.some(({ code }) => code === 'erased'))
        yield `Gate ${gate.id} was said to be gone, and the log does not say that it was pruned.`;
    } else if (gate.events.some(({ position }) => Number(position) > prunedAt))
      yield `Gate ${gate.id} was opened again after it had been pruned.`;
    else if (gate.status === 'pending' || gate.status === 'approved')
      yield `Gate ${gate.id} was pruned while it was ${gate.status}.`;
  }
}
