import type { History } from './history';

/** Nobody in a run decides a gate that revises another, so any approval of one is the offer's doing. */
export function* offersServeOnce(gates: History[]): Iterable<string> {
  const served = new Map<string, History[]>();
  for (const gate of gates) {
    const isApproved =
      gate.statuses.includes('approved') ||
      gate.sights.some(({ status }) => ['approved', 'claimed'].includes(status));
    const first = gate.revises;
    if (first && isApproved) served.set(first, [...(served.get(first) ?? []), gate]);
  }
  const byId = new Map(gates.map((gate) => [gate.id, gate]));
  for (const [id, approved] of served) {
    const offer = byId.get(id)?.decision;
    if (approved.length > 1) yield `The offer of gate ${id} served ${approved.length} times.`;
    for (const gate of approved) {
      const name = gate.decision?.by.name;
      if (!offer?.suggest) yield `Gate ${gate.id} was approved by an offer that gate ${id} never had.`;
      else if (name !== offer.by.name)
        yield `Gate ${gate.id} was approved as ${name}, by the offer of ${offer.by.name}.`;
      if (gate.operations.some(({ kind, isChangedCall }) => kind === 'open' && isChangedCall))
        yield `Gate ${gate.id} was approved for a call that nobody offered.`;
    }
  }
}
