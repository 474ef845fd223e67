import { retryAfterSeconds } from '@holdpoint/outbound';
import type { Posted } from './post';

export const GONE = 410;

/** How long to wait after an attempt that follows so many failures. Undefined if there is to be no other. */
export function retryInSeconds(
  schedule: readonly number[],
  failures: number,
  { attempt, retryAfter }: Posted,
): number | undefined {
  const scheduled = schedule[failures];
  if (!attempt.failure || attempt.responseStatus === GONE || scheduled === undefined) return undefined;
  // The jitter spreads out what failed together.
  return Math.max(scheduled, retryAfterSeconds(retryAfter)) * (1 + Math.random() / 10);
}
