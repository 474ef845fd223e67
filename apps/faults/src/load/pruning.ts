import { setTimeout as delay } from 'node:timers/promises';
import type { Pruner } from '../cluster/pruner';
import type { Random } from '../random';
import { Call, type Stage } from './call';
import { run } from './scenarios';

const TASKS = 16;
const TOOLS = ['Allowed', 'Allowed', 'Build', 'Refund'];

/**
 * Tasks run and end, and an operator prunes them: at times twice at once, or with a kill between the archive and the
 * commit. Some tasks are taken up again meanwhile. Then every request and claim is sent once more.
 */
export async function playPruning(stage: Stage, random: Random, key: string, pruner: Pruner): Promise<void> {
  const { recorder } = stage;
  const tasks = Array.from({ length: TASKS }, (_, n) => ({
    key: `${key}-${n}`,
    random: random.fork(`${n}`),
  }));
  const calls = await Promise.all(
    tasks.map(async (task) => {
      const call = new Call(stage, task.random, task.key, task.random.pick(TOOLS));
      const gate = await call.open();
      if (!gate) return [];
      await Promise.all([gate.status === 'pending' && call.decide(0), run(call, task.random)]);
      await call.endTask(gate.task.id);
      return [call];
    }),
  );

  const takeUp = async (task: (typeof tasks)[number]) => {
    await delay(task.random.between(0, 3000));
    const call = new Call(stage, task.random.fork('again'), task.key, 'Build');
    if (await call.open({ callId: 'again' })) await Promise.all([call.decide(0), run(call, task.random)]);
  };
  const prune = async (killAfterMs?: number) => {
    let isDone = await pruner.run(recorder.ended, killAfterMs);
    while (!isDone && !recorder.isEnded) isDone = await pruner.run(recorder.ended);
  };
  await Promise.all([
    ...tasks.slice(0, TASKS / 4).map(takeUp),
    prune(random.chance(30) ? random.between(0, 40) : undefined),
    random.chance(25) && prune(),
  ]);
  await Promise.all(calls.flat().map((call) => call.repeatLate()));
}
