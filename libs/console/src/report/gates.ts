import type { GateFilter, Holdpoint } from '@holdpoint/client';
import type { ErasedGate, Gate } from '@holdpoint/contracts';
import { moment, nameOf } from '../render/words';

/** Everyone whose approval counts, in their order, whatever became of the gate. */
export function approversOf({ approval, decision }: Gate): string[] {
  const approvals = [...approval.votes, ...(decision?.verdict === 'approve' ? [decision] : [])];
  const names = approvals.map(({ by, onBehalfOf, coverFor }) =>
    [nameOf(by), coverFor?.name, onBehalfOf?.name].filter((name) => name !== undefined).join(' for '),
  );
  return [...new Set(names)];
}

const isBefore = (one?: Date | string, other?: Date | string) =>
  one && other && new Date(one) < new Date(other);

/** What to tell the reader, if the filter may have matched gates that were pruned. Only their age can rule that out. */
export async function prunedNote(client: Holdpoint, filter: GateFilter): Promise<string | null> {
  const { since, decidedSince, signal } = filter;
  if (filter.status === 'pending' || filter.stuck) return null;
  const { prunedBefore } = await client.getRetention({ signal });
  return prunedBefore && [since, decidedSince].every((start) => !start || isBefore(start, prunedBefore))
    ? `Tasks from before ${moment(prunedBefore)} were pruned, so their gates are missing here.`
    : null;
}

/** The erased gates that a filter may have matched. Little is kept of them, and only that can rule one out. */
export async function* erasedAmong(client: Holdpoint, filter: GateFilter): AsyncGenerator<ErasedGate> {
  const { agent, since, until, signal, taskId, idPrefix = '', decidedSince, decidedUntil } = filter;
  if (filter.status === 'pending' || filter.stuck) return;
  for await (const erased of client.listErasedGates({ agent, since, until, signal, limit: 500 })) {
    const { requestedAt, erasedAt } = erased;
    // It was decided between those two. Where they are the same, the first was not kept.
    if (isBefore(erasedAt, decidedSince)) continue;
    if (requestedAt !== erasedAt && isBefore(decidedUntil, requestedAt)) continue;
    if ((taskId ?? erased.taskId) === erased.taskId && erased.gateId.startsWith(idPrefix)) yield erased;
  }
}
