// From the asks, the log's order and the clients' clocks, and not from the effects that the product says a call has.
import type { LoggedEvent } from '@holdpoint/contracts';
import type { Evidence, Operation } from '../evidence';
import { groupBy, type History } from './history';

/** Who asks to run what, and where. Only the calls that grants are about have a folder. */
function callOf(gate: History | undefined): string | undefined {
  const { agent, ask } = gate?.all('holdpoint.gate.requested.v1')[0]?.data ?? {};
  return ask?.kind === 'tool' && ask.context ? JSON.stringify([agent, ask.args, ask.context]) : undefined;
}

const earliest = (operations: Operation[], time: 'startedAtMs' | 'endedAtMs') =>
  Math.min(...operations.map((each) => each[time]));

export function* grantsKeepTheirBounds({ log, operations }: Evidence, gates: History[]): Iterable<string> {
  const byId = new Map(gates.map((gate) => [gate.id, gate]));
  const [given, ended] = [new Set<string>(), new Set<string>()];
  for (const line of log.filter((each) => each.includes('grant'))) {
    const { type, subject, data } = JSON.parse(line) as LoggedEvent;
    if (type === 'holdpoint.lasting-grant.given.v1') given.add(data.grant.id);
    if (type === 'holdpoint.lasting-grant.ended.v1') ended.add(data.grantId);
    if (type !== 'holdpoint.gate.decided.v1' || data.decision.by.type !== 'grant') continue;
    const { id } = data.decision.by;
    const source = byId.get(id);
    const isAsked = source?.operations.some((each) => each.grantId === id && each.result !== 'failed');
    if (!given.has(id) || !isAsked || source?.decision?.verdict !== 'approve')
      yield `Gate ${subject} was allowed by the grant ${id}, which nobody had given.`;
    else if (ended.has(id)) yield `Gate ${subject} was allowed by the grant ${id} after its end.`;
    else if (callOf(byId.get(subject)) !== callOf(source))
      yield `Gate ${subject} was allowed by the grant ${id}, which is for another call or project.`;
  }

  const revocations = groupBy(operations, ({ kind, grantId }) => (kind === 'revoke' ? grantId : undefined));
  for (const sameCall of groupBy(gates, callOf).values()) {
    for (const source of sameCall) {
      const tries = revocations.get(source.id) ?? [];
      // A repeat of one whose reply was lost is told that the grant is gone.
      const revoked = tries.filter(({ result, code }) => result === 'succeeded' || code === 'not_found');
      if (revoked.length > 0 && !ended.has(source.id))
        yield `The grant ${source.id} was revoked, and the log lacks its end.`;
      const gifts = source.succeeded('decide').filter(({ grantId }) => grantId);
      if (gifts.length > 0) yield* whileItLasts(source.id, sameCall, { gifts, tries, revoked });
    }
  }
}

function* whileItLasts(
  id: string,
  sameCall: History[],
  { gifts, tries, revoked }: Record<'gifts' | 'tries' | 'revoked', Operation[]>,
): Iterable<string> {
  for (const gate of sameCall) {
    const [opened] = gate.succeeded('open');
    if (!opened) continue;
    const isAllowed = gate.decision?.by.type === 'grant';
    // An earlier try that got no answer may have opened it, and is not known by its gate.
    const askedAtMs = opened.firstTriedAtMs ?? opened.startedAtMs;
    if (isAllowed && askedAtMs > earliest(revoked, 'endedAtMs'))
      yield `Gate ${gate.id} was allowed by the grant ${id}, and was asked after its revocation.`;
    const isWithin =
      askedAtMs > earliest(gifts, 'endedAtMs') && opened.endedAtMs < earliest(tries, 'startedAtMs');
    if (isWithin && !isAllowed) yield `Gate ${gate.id} had to ask, while the grant ${id} was in force.`;
  }
}
