import { type Fact, ProblemError, readOwnJson, type TaskErasure } from '@holdpoint/contracts';
import { eraseStream, type NewEvent } from '@holdpoint/event-log';
import type { Origin } from '@holdpoint/gate';
import { dropChunks } from '../continuations';
import { notFound } from '../directory';
import { gateIdOfStream, gateIn, taskIn, taskStream } from '../gates';
import { endGrants } from '../grants';
import { dropImages } from '../images';
import { forgetUses } from '../limits';
import { dropFromSearch } from '../search';
import type { UnitOfWork } from '../store';

export async function eraseTask(
  unit: UnitOfWork,
  origin: Origin,
  taskId: string,
  reason: string,
): Promise<TaskErasure> {
  const task = await taskIn(unit, taskId);
  if (!task) throw notFound('task');
  if (task.status === 'active')
    throw new ProblemError('not_settled', 'The task has not ended. Stop it, then erase it.');
  return removeTask(unit, origin, { taskId, agent: task.agent, reason });
}

/**
 * Removes a task that has nothing open from the log and the tables, in one commit, so that no part of it is ever left.
 * The events have the relay and the notifiers do the same.
 */
export async function removeTask(
  unit: UnitOfWork,
  origin: Origin,
  { taskId, agent, reason }: Pick<TaskErasure, 'taskId' | 'agent' | 'reason'>,
): Promise<TaskErasure> {
  await unit.flush();
  const streams = await streamsOf(unit, taskId);
  const gates = streams.filter(({ stream }) => stream !== taskStream(taskId));
  const positions = streams.find(({ stream }) => stream === taskStream(taskId))?.positions ?? [];

  const grantIds = await lastingGrantsOf(unit, taskId);
  for (const id of grantIds) await endGrants(unit, origin, 'task_erased', { id });
  await forgetUses(unit, agent, taskId);
  await dropScreenshots(unit, taskId);
  await dropChunks(unit, taskId);

  const next = (stream: string, erased: string[], fact: Omit<Fact, 'time'>): NewEvent => ({
    fact: { ...fact, time: unit.now } as Fact,
    stream,
    version: erased.length + 1,
    agent,
    task: taskId,
  });
  const erasure = { taskId, agent, gateCount: gates.length, positions, grantIds, reason, ...origin };
  await unit.append([
    ...gates.map(({ stream, positions, requestedAt }) => {
      const gateId = gateIdOfStream(stream);
      const data = {
        gateId,
        agent,
        taskId,
        requestedAt: requestedAt?.toISOString(),
        positions,
        reason,
        ...origin,
      };
      return next(stream, positions, { type: 'holdpoint.content.erased.v1', subject: gateId, data });
    }),
    next(taskStream(taskId), positions, { type: 'holdpoint.task.erased.v1', subject: taskId, data: erasure }),
  ]);
  await eraseStream(unit.sql, unit.workspace, taskStream(taskId));
  await dropFromSearch(unit.sql, unit.workspace, [...positions, ...gates.map((gate) => gate.positions[0]!)]);
  await unit.flush();
  return erasure;
}

/** The task's own, and those of its gates that are not erased yet. From the log, so a damaged table hides none. */
function streamsOf({ sql, workspace }: UnitOfWork, taskId: string) {
  return sql.query<{ stream: string; positions: string[]; requestedAt: Date | null }>(
    `SELECT stream, array_agg(position::text ORDER BY position) AS positions,
       (SELECT requested_at FROM gate.gates WHERE workspace = $1 AND id = split_part(stream, '-', 2)) AS "requestedAt"
     FROM gate.events WHERE workspace = $1 AND task = $2 AND (stream = $3 OR type LIKE 'holdpoint.gate.%')
     GROUP BY stream ORDER BY min(position)`,
    [workspace, taskId, taskStream(taskId)],
  );
}

async function lastingGrantsOf({ sql, workspace }: UnitOfWork, taskId: string): Promise<string[]> {
  const rows = await sql.query<{ body: string }>(
    `SELECT body FROM gate.events WHERE workspace = $1 AND task = $2 AND type = 'holdpoint.lasting-grant.given.v1'`,
    [workspace, taskId],
  );
  return rows.map(({ body }) => readOwnJson<Fact<'holdpoint.lasting-grant.given.v1'>>(body).data.grant.id);
}

async function dropScreenshots(unit: UnitOfWork, taskId: string): Promise<void> {
  const rows = await unit.sql.query<{ id: string }>(
    `SELECT id FROM gate.gates WHERE workspace = $1 AND task = $2 AND kind = 'visual'`,
    [unit.workspace, taskId],
  );
  for (const { id } of rows) await dropImages(unit, (await gateIn(unit, id))!);
}
