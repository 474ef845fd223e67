// A decision and a message say whether they were masked. Elsewhere the note that was stored is compared with the one
// that was typed, since nothing but masking changes it.
import type { Gate, Me, Task } from '@holdpoint/client';

const differs = (typed: string | undefined, stored: string | null | undefined) =>
  !!typed && !!stored && stored !== typed;

export function wasVoteMasked({ approval }: Gate, me: Me, typed: string | undefined): boolean {
  return differs(typed, approval.votes.find(({ by }) => by.id === me.id)?.note);
}

/** For a task that has just been stopped or restarted. */
export const wasTaskNoteMasked = ({ restart, stop }: Task, typed: string | undefined): boolean =>
  differs(typed, (restart ?? stop)?.note);
