import { eventually } from '@holdpoint/testing';
import { countOf, type Installation } from '../installation';
import { inParallel } from '../load';
import { median, percentile } from '../measure';

const RUNNERS = 10_000;

/** Every runner holds a connection of its own, so `ulimit -n` must be above their number. */
export function benchWaiters(installation: Installation): Promise<void> {
  return installation.withServers(async ({ database }) => {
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
      const waiting = await countOf(database, 'gate.presence WHERE seen_until > now()');
      if (waiting < RUNNERS) throw new Error(`Only ${waiting} runners are waiting.`);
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
  });
}
