import type { History } from './history';

export const COORDINATOR = 'lead';

/** By what each runner says that it asked, and not by the ruling, which is the product's own word. */
export function* coordinatorKeptInBounds(gate: History): Iterable<string> {
  const work = gate.operations.find((operation) => operation.work)?.work;
  const { decision } = gate;
  for (const { by, isByAgent, saw } of gate.operations) {
    if (isByAgent && saw && (work !== 'routine' || by !== COORDINATOR)) yield `was shown to the agent ${by}`;
  }
  if (decision?.by.type !== 'agent') return;
  const { name } = decision.by;
  if (name !== COORDINATOR) yield `was decided by the agent ${name}, which no rule names`;
  else if (work !== 'routine')
    yield `was decided by the coordinator, and needed a person: ${work ?? 'not delegated'}`;
  if (gate.causesOf(decision).length === 0)
    yield `has a verdict of ${name}, which never gave it or was refused`;
}
