import type { UnitOfWork } from '../store';

/** The rows of gates and tasks whose events have been pruned. */
export async function dropGatesAndTasks(
  unit: UnitOfWork,
  gateIds: string[],
  taskIds: string[],
): Promise<void> {
  const { sql, workspace } = unit;
  await sql.query('DELETE FROM gate.gates WHERE workspace = $1 AND id = ANY($2)', [workspace, gateIds]);
  await sql.query('DELETE FROM gate.tasks WHERE workspace = $1 AND id = ANY($2)', [workspace, taskIds]);
}
