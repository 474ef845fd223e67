import { ProblemError } from '@holdpoint/contracts';

const BURST_SECONDS = 2;

/** A token bucket for each person and agent, on this replica. It covers HTTP and NATS alike. */
export class RateLimit {
  private readonly buckets = new Map<string, { left: number; atMs: number }>();

  constructor(private readonly perSecond: number) {}

  spend(principalId: string, nowMs = performance.now()): void {
    const capacity = this.perSecond * BURST_SECONDS;
    const { left, atMs } = this.buckets.get(principalId) ?? { left: capacity, atMs: nowMs };
    const available = Math.min(capacity, left + ((nowMs - atMs) / 1000) * this.perSecond);
    if (available < 1) {
      throw new ProblemError(
        'rate_limited',
        `The limit is ${this.perSecond} requests a second. Wait a second and send it again.`,
      );
    }
    this.buckets.set(principalId, { left: available - 1, atMs: nowMs });
  }
}
