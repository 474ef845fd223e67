import type * as api from '@holdpoint/contracts';
import { DelegationApi } from './delegation-api';
import type { CallOptions, WaitOptions } from './inputs';
import { persist, type RetryOptions } from './retry';

const WAIT_SECONDS = 60;

export interface RestartOptions extends RetryOptions {
  /** The `position` of the last restart that you acted on; 0 is the start of the log. By default, start now. */
  after?: string | number;
}

/** Adds what a restart starts from, and hearing of one. */
export class RestartApi extends DelegationApi {
  /** The prompt that a restart would start from, with any masks. It is for showing, not running. */
  getTaskPrompt(id: string, options?: CallOptions): Promise<api.TaskPrompt> {
    return this.transport.send('GET /v1/tasks/{id}/prompt', { ...options, path: [id] });
  }

  /** The restarts that still stand, oldest first. With `waitSeconds`, waits for one. */
  listRestarts({
    after,
    ...options
  }: WaitOptions & Pick<RestartOptions, 'after'> = {}): Promise<api.Restarts> {
    return this.transport.send('GET /v1/restarts', { ...options, query: { after } });
  }

  /**
   * Each task as it is restarted, or handed to this agent, through any outage. An abort ends it without an error.
   *
   * @example
   * for await (const { key, restart } of holdpoint.restarts()) run(key, restart.prompt, restart.config);
   */
  async *restarts({ after, ...options }: RestartOptions = {}): AsyncGenerator<api.RestartedTask> {
    const { signal } = options;
    try {
      for (;;) {
        // The first answer says where "now" is. Were it a long wait that is lost, a restart would go with it.
        const request = { after, signal, waitSeconds: after === undefined ? 0 : WAIT_SECONDS };
        const { items, position } = await persist(() => this.listRestarts(request), options);
        yield* items;
        after = position;
      }
    } catch (error) {
      if (!signal?.aborted) throw error;
    }
  }
}
