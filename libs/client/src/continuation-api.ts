import type * as api from '@holdpoint/contracts';
import type { CallOptions, WaitOptions } from './inputs';
import { RestartApi } from './restart-api';

/** Adds the routes of continuations. `Continuations`, in the AI SDK's adapter, is built on them. */
export class ContinuationApi extends RestartApi {
  /** The continuation of a task's last turn, which is made if that turn is ready. Safe to repeat. */
  findContinuation(taskId: string, options?: CallOptions): Promise<api.TaskContinuation> {
    return this.transport.send('POST /v1/tasks/{id}/continuation', { ...options, path: [taskId] });
  }

  /** Wins the one right to run it, or throws `already_claimed`. */
  runContinuation(id: string, body: api.RunRequest, options?: CallOptions): Promise<api.Continuation> {
    return this.transport.send('POST /v1/continuations/{id}/run', { ...options, path: [id], body });
  }

  /** Adds chunks that you have sealed, renews the lease, or ends it. Safe to repeat. */
  appendChunks(id: string, body: api.ChunksRequest, options?: CallOptions): Promise<api.Continuation> {
    return this.transport.send('POST /v1/continuations/{id}/chunks', { ...options, path: [id], body });
  }

  /** The sealed chunks that follow the first `after`. With `waitSeconds`, waits for one or for the end. */
  readChunks(
    id: string,
    { after, ...options }: WaitOptions & { after?: number } = {},
  ): Promise<api.ContinuationChunks> {
    return this.transport.send('GET /v1/continuations/{id}/chunks', {
      ...options,
      path: [id],
      query: { after },
    });
  }
}
