import { type LoggedEvent, readOwnJson } from '@holdpoint/contracts';
import { secondsAfter } from '@holdpoint/gate';
import type { UnitOfWork } from '../store';

/**
 * Before a task is erased. What its calls added to limits goes with it, but for the uses that still count: those are
 * logged again with nothing of the task's, or an erasure would give the amount back.
 */
export async function forgetUses(unit: UnitOfWork, agent: string, taskId: string): Promise<void> {
  const rows = await unit.sql.query<{ body: string }>(
    `SELECT body FROM gate.events WHERE workspace = $1 AND task = $2 AND type = 'holdpoint.limit.used.v1' ORDER BY position`,
    [unit.workspace, taskId],
  );
  const uses = rows.map(({ body }) => {
    const { time, position, data } = readOwnJson<LoggedEvent<'holdpoint.limit.used.v1'>>(body);
    const { task: _task, gateId: _gateId, ...use } = data;
    return { ...use, usedAt: time, usedPosition: position };
  });
  const counts = (use: (typeof uses)[number]) => secondsAfter(use.usedAt, use.withinSeconds) > unit.now;

  const past = uses.filter((use) => !counts(use)).map(({ usedPosition }) => usedPosition);
  if (past.length > 0) {
    await unit.sql.query(
      'DELETE FROM gate.limit_uses WHERE workspace = $1 AND agent = $2 AND position = ANY($3)',
      [unit.workspace, agent, past],
    );
  }
  await unit.append(
    uses.filter(counts).map((data, index) => ({
      fact: { type: 'holdpoint.limit.kept.v1', subject: taskId, time: unit.now, data },
      stream: `limits-${taskId}`,
      version: index + 1,
      agent,
      task: null,
    })),
  );
}
