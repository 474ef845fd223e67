import type { History } from './history';

/** The limit on the tool `Refund`, for each customer. The window slides many times in a run. */
export const REFUNDS = { max: 150, withinSeconds: 8, sum: 'args.amount', per: 'args.customer' };

/** From the asks and the verdicts alone, and not from what the product says that it has counted. */
export function* noLimitPassed(gates: History[]): Iterable<string> {
  const allowed = gates.flatMap((gate) => {
    const [request] = gate.all('holdpoint.gate.requested.v1');
    const { ask } = request?.data ?? {};
    const isAllowed = gate.decision?.verdict === 'approve' && gate.decision.by.type !== 'person';
    if (!request || !isAllowed || ask?.kind !== 'tool' || ask.name !== 'Refund') return [];
    const { amount, customer } = ask.args as { amount: number; customer: string };
    return { id: gate.id, atMs: Date.parse(request.time), amount, customer };
  });
  for (const { id, atMs, amount, customer } of allowed) {
    if (amount < 0) yield `Gate ${id} was allowed with the amount ${amount}.`;
    const total = allowed
      .filter((each) => each.customer === customer)
      .filter((each) => each.atMs <= atMs && each.atMs > atMs - REFUNDS.withinSeconds * 1000)
      .reduce((sum, each) => sum + Math.max(0, each.amount), 0);
    if (total > REFUNDS.max)
      yield `Gate ${id} was allowed, and took ${customer} to ${total}, past the limit of ${REFUNDS.max}.`;
  }
}
