import type { ContinuationFailure } from '@holdpoint/contracts';
import type { UIMessageChunk } from 'ai';
import type { ContinuationApi } from '../../../continuation-api';
import { ApiError } from '../../../errors';
import { WAIT_SECONDS } from '../../../guard/attempt';
import { persistFor } from '../../../retry';
import type { Seal } from './seal';

/** How long a caller is kept waiting for a Holdpoint that is away, or for a run that has not begun. */
export const PATIENCE_SECONDS = 60;

// These reach an application's users, so they name nothing of its insides.
const FAILURES: Record<ContinuationFailure | 'never_started' | 'unreadable', string> = {
  error: 'The answer failed.',
  too_large: 'The answer grew too large, and was stopped.',
  runner_lost: 'The answer was cut short, because the process that ran it is gone.',
  task_stopped: 'The answer was cut short, because its task was stopped.',
  erased: 'This answer is no longer kept.',
  restored: 'The answer was lost, because a backup was restored.',
  never_started: 'The answer has not been started.',
  unreadable: 'The answer could not be read.',
};

const errorChunk = (why: keyof typeof FAILURES): UIMessageChunk => ({
  type: 'error',
  // A newer server may know other failures.
  errorText: FAILURES[why] ?? FAILURES.error,
});

interface Reading {
  id: string;
  after: number;
  signal: AbortSignal;
  onError: (error: unknown) => void;
}

/** Every chunk past the first `after`. Unless the answer is whole, or the signal aborts, the last is an error. */
export async function* chunksOf(
  api: ContinuationApi,
  sealing: Promise<Seal>,
  { id, after, signal, onError }: Reading,
): AsyncGenerator<UIMessageChunk, void, void> {
  const startByMs = Date.now() + PATIENCE_SECONDS * 1000;
  let last: UIMessageChunk | undefined;
  try {
    const seal = await sealing;
    for (;;) {
      const read = () => api.readChunks(id, { after, waitSeconds: WAIT_SECONDS, signal });
      const { continuation, chunks } = await persistFor(PATIENCE_SECONDS, read, signal);
      for (const sealed of chunks) yield (last = (await seal.open(after++, sealed)) as UIMessageChunk);
      const { status, failure, chunkCount } = continuation;
      if (status === 'ready' && Date.now() > startByMs) return yield errorChunk('never_started');
      if (status === 'ready' || status === 'running' || after < chunkCount) continue;
      if (failure && last?.type !== 'error') yield errorChunk(failure);
      return;
    }
  } catch (error) {
    if (signal.aborted) return;
    if (error instanceof ApiError && error.code === 'erased') return yield errorChunk('erased');
    onError(error);
    yield errorChunk('unreadable');
  }
}
