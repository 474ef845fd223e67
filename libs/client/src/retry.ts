import { backOffMs } from '@holdpoint/contracts/back-off';
import { type ApiError, isTransient, type UnreachableError } from './errors';
import { pause } from './time';

// Short, so that a runner is back well within its lease once the server is.
const BACK_OFF = { firstMs: 200, longestMs: 5000 };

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

/** Waits out a failure that may pass, and throws any other. */
export async function backOff(error: unknown, failures: number, options: RetryOptions): Promise<void> {
  options.signal?.throwIfAborted();
  if (!isTransient(error)) throw error;
  const delayMs = Math.round((error.retryAfterSeconds ?? 0) * 1000 + backOffMs(failures - 1, BACK_OFF));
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

/** The same, but it throws the last failure once they have gone on for `seconds`. */
export function persistFor<T>(seconds: number, send: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  let endMs: number | undefined;
  const onRetry = ({ error, delayMs }: Retry) => {
    endMs ??= Date.now() + seconds * 1000;
    if (Date.now() + delayMs > endMs) throw error;
  };
  return persist(send, { signal, onRetry });
}
