import { approversOf, type GateState, type Roster } from '@holdpoint/gate';
import { directoryIn } from '../directory';
import type { UnitOfWork } from '../store';
import { recheck } from './commands';
import { unlessNewer } from './each-gate';
import { gateIn, GateProjection } from './projections';

const GATES_AT_ONCE = 100;

/** After a change to people or groups, in its transaction: drops the votes that no longer count, and says which gates are stuck. */
export async function recheckPendingGates(unit: UnitOfWork): Promise<void> {
  for await (const { id } of gatesAtStake(unit, await directoryIn(unit).roster())) await recheck(unit, id);
}

/** The pending gates that name their approvers or their number, and all those of an agent that has no approver. */
export async function* gatesAtStake(unit: UnitOfWork, roster: Roster): AsyncGenerator<GateState> {
  await unit.flush();
  const agents = await directoryIn(unit).all('agent');
  const unstaffed = agents.flatMap(({ name }) => (approversOf(roster, name, null).length === 0 ? name : []));
  const rows = await unit.sql.query<{ id: string }>(
    `SELECT id FROM gate.gates
     WHERE workspace = $1 AND is_open AND status = 'pending' AND (is_narrow IS NOT false OR agent = ANY($2)) ORDER BY position`,
    [unit.workspace, unstaffed],
  );
  while (rows.length > 0) {
    const some = rows.splice(0, GATES_AT_ONCE);
    for (const { id } of some) unit.of(GateProjection).records.expect(id);
    for (const { id } of some) yield* await unlessNewer(gateIn(unit, id).then((gate) => gate!));
  }
}
