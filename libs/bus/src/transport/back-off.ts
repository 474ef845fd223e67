import { setTimeout as sleep } from 'node:timers/promises';

const FIRST_WAIT_MS = 50;
const LONGEST_WAIT_MS = 2000;

/** Waits longer after each failure, with jitter so that replicas spread out. Ends early when `signal` aborts. */
export async function backOff(failures: number, signal: AbortSignal): Promise<void> {
  const waitMs = Math.min(FIRST_WAIT_MS * 2 ** failures, LONGEST_WAIT_MS) * (0.5 + Math.random() / 2);
  await sleep(waitMs, undefined, { signal }).catch(() => undefined);
}
