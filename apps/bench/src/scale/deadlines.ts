import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '@holdpoint/testing';
import { countOf, type Installation } from '../installation';
import { inParallel } from '../load';

const GATES = 10_000;
const TIME_TO_OPEN_MS = 60_000;

/** Nobody reads these gates, since a read would settle them. It watches the database instead. */
export function benchDeadlines(installation: Installation): Promise<void> {
  return installation.withServers(async ({ database, drained }) => {
    const dueAtMs = Date.now() + TIME_TO_OPEN_MS;
    const deadlines = await inParallel(32, GATES, async () => {
      const seconds = Math.ceil((dueAtMs - Date.now()) / 1000);
      const { deadline } = await installation.open({ timeout: { mode: 'expire', seconds } });
      return Date.parse(deadline!);
    });
    await drained();
    const [firstMs, lastMs] = [Math.min(...deadlines), Math.max(...deadlines)];
    if (Date.now() > firstMs) throw new Error('The first deadline passed before every gate was open.');
    await sleep(firstMs - Date.now());
    const allExpired = async () => {
      const { rowCount } = await database.query(
        'SELECT FROM gate.gates WHERE due_at IS NOT NULL ORDER BY workspace DESC, due_at DESC LIMIT 1',
      );
      if (rowCount) throw new Error('Some gates are still pending.');
    };
    await eventually(allExpired, { timeoutMs: 120_000 });
    const doneMs = Date.now();
    const expired = await countOf(database, `gate.gates WHERE status = 'expired'`);
    console.log(
      `${expired} of ${GATES} deadlines, within ${lastMs - firstMs} ms, had fired ${doneMs - lastMs} ms after the last and ${doneMs - firstMs} ms after the first`,
    );
  });
}
