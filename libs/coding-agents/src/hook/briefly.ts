import type { Retry } from '@holdpoint/client';
import { type GateApi, persist } from '@holdpoint/client/runner';
import type { Task } from '@holdpoint/contracts';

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

export const taskOf = async (api: GateApi, key: string): Promise<Task | undefined> =>
  (await briefly((signal) => api.listTasks({ key, signal }))).items[0];
