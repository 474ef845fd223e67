import { type ApiError, isTransient, type UnreachableError } from './errors';
import { pause } from './time';

const FIRST_DELAY_MS = 200;
// Short, so that a runner is back well within its lease once the server is.
const LONGEST_DELAY_MS = 5000;

/** A request failed in a way that may pass, and will be sent again. */
export interface Retry {
  error: ApiError | UnreachableError;
  /** Failures in a row, from 1. */
  failures: number;
  delayMs: number;
}

export interface RetryOptions {
  signal?: AbortSignal;
  /** It may throw, to give up. */
  onRetry?: (retry: Retry) => void;
}

/** Waits out a failure that may pass, and throws any other. The jitter keeps a fleet from returning at once. */
export async function backOff(error: unknown, failures: number, options: RetryOptions): Promise<void> {
  options.signal?.throwIfAborted();
  if (!isTransient(error)) throw error;
  const ceilingMs = Math.min(FIRST_DELAY_MS * 2 ** (failures - 1), LONGEST_DELAY_MS);
  const delayMs = Math.round((error.retryAfterSeconds ?? 0) * 1000 + (ceilingMs * (1 + Math.random())) / 2);
  options.onRetry?.({ error, failures, delayMs });
  await pause(delayMs, options.signal);
}

/** Sends a request, which must be safe to repeat, until it is answered or the signal aborts. */
export async function persist<T>(send: (failures: number) => Promise<T>, options: RetryOptions): Promise<T> {
  for (let failures = 0; ;) {
    options.signal?.throwIfAborted();
    try {
      return await send(failures);
    } catch (error) {
      await backOff(error, ++failures, options);
    }
  }
}
