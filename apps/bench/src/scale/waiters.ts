import { eventually } from '@holdpoint/testing';
import { Installation } from '../installation';
import { inParallel, median, percentile } from '../load';

const RUNNERS = 10_000;

/** Every runner holds a connection of its own, so `ulimit -n` must be above their number. */
export function benchWaiters(): Promise<void> {
  return Installation.with((installation) =>
    installation.withServers(async ({ database }) => {
      const wait = async (id: string): Promise<number> => {
        const { status } = await installation.send('agent', 'GET', `/v1/gates/${id}?wait=60`);
        if (status === 'pending') return wait(id);
        if (status !== 'approved') throw new Error(`A runner woke to a gate that is ${status}.`);
        return performance.now();
      };
      const runners = await inParallel(32, RUNNERS, async () => {
        const { id } = await installation.open();
        return { id, wokeAtMs: wait(id) };
      });
      await eventually(async () => {
        const { rows } = await database.query<{ count: number }>(
          'SELECT count(*)::int FROM gate.presence WHERE seen_until > now()',
        );
        if (rows[0]!.count < RUNNERS) throw new Error(`Only ${rows[0]!.count} runners are waiting.`);
      });
      console.log(`${RUNNERS} runners wait in ${installation.usage().megabytes} MB`);

      const wakeMs = await inParallel(32, RUNNERS, async (index) => {
        const [{ id, wokeAtMs }, decidedAtMs] = [runners[index]!, performance.now()];
        await installation.approve(id);
        return (await wokeAtMs) - decidedAtMs;
      });
      console.log(
        `${wakeMs.length} woke: p50 ${median(wakeMs).toFixed(0)} ms, slowest ${percentile(wakeMs, 1).toFixed(0)} ms; peak ${installation.usage().peakMegabytes} MB`,
      );
    }),
  );
}
