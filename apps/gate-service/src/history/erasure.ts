import { type Erasure, ProblemError } from '@holdpoint/contracts';
import { eraseStream, readStreams } from '@holdpoint/event-log';
import { gateView, isOpen, type Origin } from '@holdpoint/gate';
import { dropChunks } from '../continuations';
import { notFound } from '../directory';
import { gateIn, gateStream, runCommand } from '../gates';
import { dropImages } from '../images';
import { dropFromSearch } from '../search';
import type { UnitOfWork } from '../store';

/** Removes a settled gate's content from the log and the tables. The event has the relay and the notifiers do the same. */
export async function eraseGate(
  unit: UnitOfWork,
  origin: Origin,
  gateId: string,
  reason: string,
): Promise<Erasure> {
  const gate = await gateIn(unit, gateId);
  if (!gate) throw notFound('gate');
  await runCommand(unit, gate.task.id, { type: 'tick', gateId });
  // An offer that is still open goes with its gate.
  if (!gate.offer && isOpen((await gateIn(unit, gateId))!)) {
    const detail = 'The gate is still open. Reject it or stop its task, then erase it.';
    throw new ProblemError('not_settled', detail, { gate: gateView(gate) });
  }

  await unit.flush();
  const { streams } = await readStreams(unit.sql, unit.workspace, [gateStream(gateId)]);
  const positions = streams.get(gateStream(gateId))!.map(({ position }) => String(position));
  const { agent, task, requestedAt } = gate;
  const erasure = { gateId, agent, taskId: task.id, requestedAt, positions, reason, ...origin };
  // The append comes first, since it may be refused.
  await unit.record('holdpoint.content.erased.v1', gateId, erasure, gateStream(gateId), {
    agent,
    task: task.id,
  });
  await eraseStream(unit.sql, unit.workspace, gateStream(gateId));
  await dropFromSearch(unit.sql, unit.workspace, positions);
  await dropImages(unit, gate);
  await dropChunks(unit, task.id);
  await unit.flush();
  return erasure;
}
