import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { ASK, inParallel } from '../load';

/** One pause and resume. Resolves to the milliseconds from the decision's start to the runner's wake. */
export type Cycle = (id: string, ask: typeof ASK, think: () => Promise<void>) => Promise<number>;

export interface Round {
  concurrency: number;
  cycles: number;
  /** Between the start of the wait and the decision. */
  thinkMs: number;
}

export interface RoundResult {
  elapsedMs: number;
  wakeMs: number[];
}

export async function runRound(cycle: Cycle, { concurrency, cycles, thinkMs }: Round): Promise<RoundResult> {
  const think = () => (thinkMs > 0 ? sleep(thinkMs) : Promise.resolve());
  const startedAtMs = performance.now();
  const wakeMs = await inParallel(concurrency, cycles, () => cycle(randomUUID(), ASK, think));
  return { elapsedMs: performance.now() - startedAtMs, wakeMs };
}
