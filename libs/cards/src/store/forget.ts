import type { LoggedEvent, PRUNING } from '@holdpoint/contracts';
import type { Sql } from '@holdpoint/database';

/** One that is yet to be brought up to date stays, or its buttons would be left in the chat. */
const AT_REST = 'workspace = $1 AND due_at IS NULL';

/**
 * Drops what a notifier keeps of gates and tasks that were pruned. Their messages stay in the chats. A task may have
 * begun anew since, and a receipt is filed under another task than its gate's.
 */
export async function forgetPruned(
  sql: Sql,
  schema: string,
  { workspace, time, data: { gateIds, taskIds } }: LoggedEvent<typeof PRUNING>,
): Promise<void> {
  await sql.query(
    `WITH picks AS (DELETE FROM ${schema}.picks WHERE gate_id = ANY($2))
     DELETE FROM ${schema}.posts WHERE ${AT_REST} AND subject = ANY($2) AND NOT is_open`,
    [workspace, gateIds],
  );
  await sql.query(
    `WITH questions AS (
       DELETE FROM ${schema}.questions WHERE task_id = ANY($2)
         AND NOT EXISTS (SELECT FROM ${schema}.posts WHERE subject = id AND created_at > $3))
     DELETE FROM ${schema}.posts WHERE ${AT_REST} AND task_id = ANY($2) AND role IN ('thread', 'question', 'prompt') AND created_at <= $3`,
    [workspace, taskIds, time],
  );
}
