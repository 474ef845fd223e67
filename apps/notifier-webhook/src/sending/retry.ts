import type { Posted } from './post';

export const GONE = 410;
const LONGEST_RETRY_AFTER_SECONDS = 3600;

/** How long to wait after an attempt that follows so many failures. Undefined if there is to be no other. */
export function retryInSeconds(
  schedule: readonly number[],
  failures: number,
  { attempt, retryAfter = '' }: Posted,
): number | undefined {
  const scheduled = schedule[failures];
  if (!attempt.failure || attempt.responseStatus === GONE || scheduled === undefined) return undefined;
  // The header is a number of seconds or a date.
  const asked = /^\d+$/.test(retryAfter) ? Number(retryAfter) : (Date.parse(retryAfter) - Date.now()) / 1000;
  // The jitter spreads out what failed together.
  return Math.max(scheduled, Math.min(asked || 0, LONGEST_RETRY_AFTER_SECONDS)) * (1 + Math.random() / 10);
}
