import type { EventData } from '@holdpoint/contracts';
import type { Transaction } from '@holdpoint/database';
import { LogWriter } from '@holdpoint/event-log';
import { endAbsences } from '../absences';
import { failContinuations } from '../continuations';
import { PROJECTIONS } from '../features';
import { runCommand } from '../gates';
import { endGrants } from '../grants';
import { UnitOfWork } from '../store';
import { OPERATOR } from './workspaces';

// What a broker takes by default. The largest event here is a turn's, which is kept well below it.
const MAX_EVENT_BYTES = 1_000_000;
const TASKS_AT_ONCE = 100;

type Restored = Omit<EventData<'holdpoint.workspace.restored.v1'>, 'by' | 'via'>;

/** Runs a command inside the caller's transaction, so that it commits with the restore or not at all. */
export async function inUnitOfWork<T>(
  sql: Transaction,
  workspace: string,
  work: (unit: UnitOfWork) => Promise<T>,
): Promise<T> {
  const unit = await UnitOfWork.begin(new LogWriter(sql, workspace, MAX_EVENT_BYTES), PROJECTIONS);
  const result = await work(unit);
  await unit.flush();
  return result;
}

/** Makes a log that has lost its end safe to run on: nothing that may have been spent since can be used again. */
export async function settleRestoredLog(sql: Transaction, workspace: string, restored: Restored) {
  await inUnitOfWork(sql, workspace, (unit) =>
    unit.record('holdpoint.workspace.restored.v1', workspace, { ...OPERATOR, ...restored }),
  );
  // Sign-in and link codes work once, and a session may have been ended.
  await sql.query('DELETE FROM gate.passes WHERE workspace = $1', [workspace]);
  await failContinuations(sql, workspace);

  const tasks = await sql.query<{ id: string }>(
    `SELECT task AS id FROM gate.gates WHERE workspace = $1 AND is_open
     UNION SELECT id FROM gate.tasks WHERE workspace = $1 AND has_grants`,
    [workspace],
  );
  const grantsEnded = await inUnitOfWork(sql, workspace, (unit) => endGrants(unit, OPERATOR, 'restored'));
  // One may have been ended since, or given to another cover.
  await inUnitOfWork(sql, workspace, (unit) => endAbsences(unit, OPERATOR));
  const settled = { gatesWithdrawn: 0, grantsEnded };
  while (tasks.length > 0) {
    await inUnitOfWork(sql, workspace, async (unit) => {
      for (const { id } of tasks.splice(0, TASKS_AT_ONCE)) {
        for (const { type } of (await runCommand(unit, id, { type: 'restore', ...OPERATOR })).facts) {
          if (type === 'holdpoint.gate.withdrawn.v1') settled.gatesWithdrawn++;
          if (type === 'holdpoint.grant.ended.v1') settled.grantsEnded++;
        }
      }
    });
  }
  return settled;
}
