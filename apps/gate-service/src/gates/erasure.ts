import { type Erasure, ProblemError } from '@holdpoint/contracts';
import { readStreams } from '@holdpoint/event-log';
import { gateView, isOpen, type Origin } from '@holdpoint/gate';
import { notFound } from '../access/caller';
import { dropImages } from '../images/image-table';
import type { Batch } from '../store/batch';
import { gateStream } from '../store/ids';

/** Removes a settled gate's content from the log and the tables. The event has the relay and the notifiers do the same. */
export async function eraseGate(
  batch: Batch,
  origin: Origin,
  gateId: string,
  reason: string,
): Promise<Erasure> {
  const gate = await batch.gate(gateId);
  if (!gate) throw notFound('gate');
  await batch.run(gate.task.id, { type: 'tick', gateId });
  if (isOpen((await batch.gate(gateId))!)) {
    const detail = 'The gate is still open. Reject it or stop its task, then erase it.';
    throw new ProblemError('not_settled', detail, { gate: gateView(gate) });
  }

  await batch.flush();
  const { streams } = await readStreams(batch.sql, batch.workspace, [gateStream(gateId)]);
  const positions = streams.get(gateStream(gateId))!.map(({ position }) => String(position));
  const { agent, task, requestedAt } = gate;
  const erasure = { gateId, agent, taskId: task.id, requestedAt, positions, reason, ...origin };
  // The append comes first, since it may be refused.
  await batch.record('holdpoint.content.erased.v1', gateId, erasure, gateStream(gateId), {
    agent,
    task: task.id,
  });
  await batch.erase(gate);
  await dropImages(batch.sql, batch.workspace, gate);
  return erasure;
}
