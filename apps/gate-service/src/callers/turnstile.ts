import { ProblemError } from '@holdpoint/contracts';
import pLimit from 'p-limit';

const LONGEST_QUEUE = 500;

/**
 * Look-ups of secrets that anyone may have made up. They take turns on two database connections, so a flood of
 * them leaves the rest to known callers. A limit on their rate would let a trickle lock out every new token.
 */
export class Turnstile {
  private readonly limit = pLimit(2);
  private lastFailure: { error: unknown } | undefined;

  async pass<T>(lookUp: () => Promise<T>): Promise<T> {
    if (this.limit.pendingCount >= LONGEST_QUEUE)
      throw new ProblemError(
        'rate_limited',
        'Too many new tokens are being checked. Send this again shortly.',
      );
    const known = this.lastFailure;
    return this.limit(() => {
      // One that failed while this waited fails it too, or each would wait out the same time-out in turn.
      if (this.lastFailure !== known) throw this.lastFailure!.error;
      return lookUp().catch((error: unknown) => {
        this.lastFailure = { error };
        throw error;
      });
    });
  }
}
