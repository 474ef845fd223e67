import type { LoggedEvent } from '@holdpoint/contracts';
import type { Evidence } from '../evidence';

/** By the log's order alone. Each person of a run has one token, and no name is used twice. */
export function* noDecisionAfterRevocation({ log }: Evidence): Iterable<string> {
  const gone = new Map<string, string>();
  for (const line of log) {
    const event = JSON.parse(line) as LoggedEvent;
    if (event.type === 'holdpoint.person.removed.v1') gone.set(event.data.name, 'removal');
    if (event.type === 'holdpoint.token.revoked.v1') gone.set(event.data.token.holder.name, 'revocation');
    if (event.type !== 'holdpoint.gate.decided.v1') continue;
    const { type, name } = event.data.decision.by;
    if (type === 'person' && gone.has(name))
      yield `Gate ${event.subject} was decided by ${name} after their ${gone.get(name)}.`;
  }
}
