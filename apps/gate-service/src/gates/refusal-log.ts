import type { LoggedEvent } from '@holdpoint/contracts';
import type { Origin } from '@holdpoint/gate';
import { OWN_STREAM, type UnitOfWork } from '../store';
import { gateStream } from './ids';

const REFUSED = 'holdpoint.decision.refused.v1';
/** Anyone can make chat accounts, while only an admin makes people and agents. */
const MOST_STRANGERS = 20;

/**
 * Logs a refused attempt to decide, unless that is no news. The log is for ever, so a repeat must not grow it.
 * What it already holds is read under the workspace's lock, so replicas and restarts share the bound.
 */
export async function logRefusal(
  unit: UnitOfWork,
  gateId: string,
  origin: Origin,
  reason: string,
): Promise<void> {
  await unit.flush();
  const rows = await unit.sql.query<{ body: string }>(
    `SELECT body FROM gate.events
     WHERE workspace = $1 AND stream = '${OWN_STREAM}' AND type = '${REFUSED}' AND strpos(body, $2) > 0
       AND position > (SELECT position FROM gate.events WHERE workspace = $1 AND stream = $3 AND version = 1)`,
    [unit.workspace, `"gateId":"${gateId}"`, gateStream(gateId)],
  );
  const earlier = rows.map(({ body }) => (JSON.parse(body) as LoggedEvent<typeof REFUSED>).data);
  const isStranger = ({ by }: Pick<Origin, 'by'>) => by.type === 'chat_account';
  if (earlier.some((each) => each.by.id === origin.by.id && each.reason === reason)) return;
  if (isStranger(origin) && earlier.filter(isStranger).length >= MOST_STRANGERS) return;
  await unit.record(REFUSED, gateId, { ...origin, gateId, reason });
}
