import { setTimeout as sleep } from 'node:timers/promises';
import { backOffMs } from '@holdpoint/contracts/back-off';

/** Waits longer after each failure. Ends early when `signal` aborts. */
export async function backOff(failures: number, signal: AbortSignal): Promise<void> {
  const waitMs = backOffMs(failures, { firstMs: 50, longestMs: 2000 });
  await sleep(waitMs, undefined, { signal }).catch(() => undefined);
}
