import { ProblemError } from '@holdpoint/contracts';

const AT_ONCE = 2;
const LONGEST_QUEUE = 500;

/**
 * Look-ups of secrets that anyone may have made up. They take turns on a few database connections, so a flood of
 * them leaves the rest to known callers. A limit on their rate would let a trickle lock out every new token.
 */
export class Turnstile {
  private running = 0;
  private readonly queue: { resolve: () => void; reject: (error: unknown) => void }[] = [];

  async pass<T>(lookUp: () => Promise<T>): Promise<T> {
    if (this.running < AT_ONCE) this.running++;
    else if (this.queue.length < LONGEST_QUEUE)
      await new Promise<void>((resolve, reject) => this.queue.push({ resolve, reject }));
    else
      throw new ProblemError(
        'rate_limited',
        'Too many new tokens are being checked. Send this again shortly.',
      );
    try {
      return await lookUp();
    } catch (error) {
      // Or each would wait out the same time-out in turn.
      for (const { reject } of this.queue.splice(0)) reject(error);
      throw error;
    } finally {
      const next = this.queue.shift();
      if (next) next.resolve();
      else this.running--;
    }
  }
}
