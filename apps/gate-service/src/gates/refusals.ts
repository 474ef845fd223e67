import type { LoggedEvent } from '@holdpoint/contracts';
import type { Origin } from '@holdpoint/gate';
import type { Batch } from '../store/batch';
import { ACCESS_STREAM, gateStream } from '../store/ids';

const REFUSED = 'holdpoint.decision.refused.v1';
/** Anyone can make chat accounts, while only an admin makes people and agents. */
const MOST_STRANGERS = 20;

/**
 * Logs a refused attempt to decide, unless that is no news. The log is for ever, so a repeat must not grow it.
 * What it already holds is read under the workspace's lock, so replicas and restarts share the bound.
 */
export async function logRefusal(
  batch: Batch,
  gateId: string,
  origin: Origin,
  reason: string,
): Promise<void> {
  await batch.flush();
  const rows = await batch.sql.query<{ body: string }>(
    `SELECT body FROM gate.events
     WHERE workspace = $1 AND stream = '${ACCESS_STREAM}' AND type = '${REFUSED}' AND strpos(body, $2) > 0
       AND position > (SELECT position FROM gate.events WHERE workspace = $1 AND stream = $3 AND version = 1)`,
    [batch.workspace, `"gateId":"${gateId}"`, gateStream(gateId)],
  );
  const earlier = rows.map(({ body }) => (JSON.parse(body) as LoggedEvent<typeof REFUSED>).data);
  const isStranger = ({ by }: Pick<Origin, 'by'>) => by.type === 'chat_account';
  if (earlier.some((each) => each.by.id === origin.by.id && each.reason === reason)) return;
  if (isStranger(origin) && earlier.filter(isStranger).length >= MOST_STRANGERS) return;
  await batch.record(REFUSED, gateId, { ...origin, gateId, reason });
}
