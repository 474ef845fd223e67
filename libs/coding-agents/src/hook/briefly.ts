import type { Retry } from '@holdpoint/client';
import { persist } from '@holdpoint/client/runner';

const PATIENCE_MS = 5000;
const TRIES = 3;

/** For the requests that guard nothing, and that the agent waits for all the same. */
export function briefly<T>(request: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const onRetry = ({ error, failures }: Retry) => {
    if (failures >= TRIES) throw error;
  };
  return persist(() => request(signal), { signal, onRetry });
}
