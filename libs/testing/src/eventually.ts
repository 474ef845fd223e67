import { setTimeout as delay } from 'node:timers/promises';

/** Repeats `attempt` until it stops throwing. When the time is up, throws its last error. */
export async function eventually<T>(
  attempt: () => T | Promise<T>,
  { timeoutMs = 20_000, longestPauseMs = 100 }: { timeoutMs?: number; longestPauseMs?: number } = {},
): Promise<T> {
  const deadline = performance.now() + timeoutMs;
  for (let pauseMs = 5; ; pauseMs = Math.min(pauseMs * 2, longestPauseMs)) {
    try {
      return await attempt();
    } catch (error) {
      if (performance.now() >= deadline) throw error;
    }
    await delay(pauseMs);
  }
}
