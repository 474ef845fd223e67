import type { EventData } from '@holdpoint/contracts';
import type { Transaction } from '@holdpoint/database';
import { LogWriter } from '@holdpoint/event-log';
import { OPERATOR } from '../access/workspaces';
import { Batch } from '../store/batch';
import { Memory } from '../store/memory';

// What a broker takes by default. The largest event here is a turn's, which is kept well below it.
const MAX_EVENT_BYTES = 1_000_000;
const TASKS_AT_ONCE = 100;

type Restored = Omit<EventData<'holdpoint.workspace.restored.v1'>, 'by' | 'via'>;

/** Runs a command inside the caller's transaction, so that it commits with the restore or not at all. */
export async function inBatch<T>(
  sql: Transaction,
  workspace: string,
  work: (batch: Batch) => Promise<T>,
): Promise<T> {
  const batch = await Batch.begin(new LogWriter(sql, workspace, MAX_EVENT_BYTES), new Memory(), []);
  const result = await work(batch);
  await batch.flush();
  return result;
}

/** Makes a log that has lost its end safe to run on: nothing that may have been spent since can be used again. */
export async function settleRestoredLog(sql: Transaction, workspace: string, restored: Restored) {
  await inBatch(sql, workspace, (batch) =>
    batch.record('holdpoint.workspace.restored.v1', workspace, { ...OPERATOR, ...restored }),
  );
  // Sign-in and link codes work once, and a session may have been ended.
  await sql.query('DELETE FROM gate.passes WHERE workspace = $1', [workspace]);

  const tasks = await sql.query<{ id: string }>(
    `SELECT task AS id FROM gate.gates WHERE workspace = $1 AND is_open
     UNION SELECT id FROM gate.tasks WHERE workspace = $1 AND has_grants`,
    [workspace],
  );
  const settled = { gatesWithdrawn: 0, grantsEnded: 0 };
  while (tasks.length > 0) {
    await inBatch(sql, workspace, async (batch) => {
      for (const { id } of tasks.splice(0, TASKS_AT_ONCE)) {
        for (const { type } of (await batch.run(id, { type: 'restore', ...OPERATOR })).facts) {
          if (type === 'holdpoint.gate.withdrawn.v1') settled.gatesWithdrawn++;
          if (type === 'holdpoint.grant.ended.v1') settled.grantsEnded++;
        }
      }
    });
  }
  return settled;
}
