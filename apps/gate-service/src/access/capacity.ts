import { ProblemError } from '@holdpoint/contracts';
import { Injectable } from '@nestjs/common';

/** What one replica takes on at once. Together they bound its memory. */
export const CAPACITY = {
  requests: 2000,
  /** Long polls and feeds, which cost little while they last. */
  waits: 20_000,
  bodyBytes: 32 * 2 ** 20,
} as const;

/** The rest is kept for others, so that a person can still stop an agent that has run away. */
const CALLERS_SHARE = 0.75;
/** The number of requests bounds these already, and a verdict must not queue behind uploads. */
export const SMALL_BODY_BYTES = 16 * 1024;

/** One request's hold on the replica. Each call throws `unavailable` or `rate_limited` if there is no room. */
export interface Place {
  /** Once the sender is known. */
  assignTo(callerId: string): void;
  /** Before the body grows to this size. */
  holdBody(bytes: number): void;
}

class Pool {
  private used = 0;
  private readonly byCaller = new Map<string, number>();

  constructor(
    private readonly size: number,
    private readonly what: string,
  ) {}

  /** Returns the function that gives it back. */
  take(amount: number): () => void {
    if (this.used + amount > this.size)
      throw new ProblemError('unavailable', `Holdpoint has too many ${this.what}. Send this again shortly.`);
    this.used += amount;
    return () => (this.used -= amount);
  }

  takeShare(callerId: string, amount: number): () => void {
    const held = (this.byCaller.get(callerId) ?? 0) + amount;
    if (held > this.size * CALLERS_SHARE)
      throw new ProblemError('rate_limited', `You have too many ${this.what}. Send this again shortly.`);
    this.byCaller.set(callerId, held);
    return () => {
      const left = this.byCaller.get(callerId)! - amount;
      if (left > 0) this.byCaller.set(callerId, left);
      else this.byCaller.delete(callerId);
    };
  }
}

/** Refuses what would not fit, and never queues it. It covers HTTP and NATS alike. */
@Injectable()
export class Capacity {
  private readonly request = new Pool(CAPACITY.requests, 'requests under way');
  private readonly wait = new Pool(CAPACITY.waits, 'waits open');
  private readonly bodies = new Pool(CAPACITY.bodyBytes, 'large requests under way');

  /** The place is held until `work` ends, even if the sender has gone: the work still has its memory. */
  async hold<T>(kind: 'request' | 'wait', work: (place: Place) => Promise<T>): Promise<T> {
    const releases = [this[kind].take(1)];
    let holder = '';
    let heldBytes = 0;
    try {
      return await work({
        assignTo: (callerId) => void releases.push(this[kind].takeShare((holder = callerId), 1)),
        holdBody: (bytes) => {
          if (bytes <= SMALL_BODY_BYTES) return;
          releases.push(this.bodies.takeShare(holder, bytes - heldBytes));
          releases.push(this.bodies.take(bytes - heldBytes));
          heldBytes = bytes;
        },
      });
    } finally {
      for (const release of releases) release();
    }
  }
}
