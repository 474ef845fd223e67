import { setTimeout as delay } from 'node:timers/promises';
import { ChatFailure } from '@holdpoint/cards';

const TRIES = 3;
const RETRY_MS = 500;
const LONGEST_WAIT_MS = 10_000;

export const isTransient = (error: unknown): error is ChatFailure =>
  error instanceof ChatFailure && (error.kind === 'rate_limited' || error.kind === 'outage');

/** A few tries for what, unlike a card, is not stored and so is not retried by the delivery loop. */
export async function patiently<T>(attempt: () => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await attempt();
    } catch (error) {
      if (!isTransient(error)) throw error;
      const waitMs = error.more.retryAfterMs ?? RETRY_MS * tries;
      if (tries === TRIES || waitMs > LONGEST_WAIT_MS) throw error;
      await delay(waitMs, undefined, { ref: false });
    }
  }
}
