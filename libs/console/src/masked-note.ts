// A decision and a message say whether they were masked. Elsewhere the note that was stored is compared with the one
// that was typed, since nothing but masking changes it.
import type { Gate, Holdpoint, Me, Task } from '@holdpoint/client';

/** The restart is the task's newest event, unless its runner was very quick. */
const RECENT_EVENTS = 50;

const differs = (typed: string | undefined, stored: string | null | undefined) =>
  !!typed && !!stored && stored !== typed;

export function wasVoteMasked({ approval }: Gate, me: Me, typed: string | undefined): boolean {
  return differs(typed, approval.votes.find(({ by }) => by.id === me.id)?.note);
}

/** For a task that has just been stopped or restarted. */
export async function wasTaskNoteMasked(
  client: Holdpoint,
  task: Task,
  typed: string | undefined,
): Promise<boolean> {
  if (!typed || task.stop) return differs(typed, task.stop?.note);
  // The restart has happened, and must not look as if it had failed.
  const recent = await client.listTaskEvents(task.id, { limit: RECENT_EVENTS }).catch(() => null);
  const restart = recent?.items.find((event) => event.type === 'holdpoint.task.restarted.v1');
  return differs(typed, restart?.data.note);
}
