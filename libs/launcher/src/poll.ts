import { setTimeout as delay } from 'node:timers/promises';

const INTERVAL_MS = 10;

/** Whether `condition` came true in time. */
export async function poll(condition: () => boolean | Promise<boolean>, timeoutMs: number): Promise<boolean> {
  const deadline = performance.now() + timeoutMs;
  while (!(await condition())) {
    if (performance.now() > deadline) return false;
    await delay(INTERVAL_MS);
  }
  return true;
}
