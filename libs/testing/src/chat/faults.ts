import type { FakeRequest } from './request';

export type Fault =
  /** The platform's 429. The call has no effect. */
  | { type: 'rate_limit'; retryAfterSeconds: number }
  /** A 5xx. The call has no effect. */
  | { type: 'server_error' }
  /** The platform's error for content that it does not take. It is no violation. */
  | { type: 'refuse' }
  /** The socket is destroyed, before the call has had its effect or after. */
  | { type: 'drop'; when: 'before' | 'after' }
  /** The call has its effect at once, and its answer waits for `until`. */
  | { type: 'hold'; until: Promise<unknown> };

type Rule = (request: FakeRequest) => Fault | undefined;

/** The faults that a test has ordered. A fake calls `take` once for each request, and acts out the result. */
export class Faults {
  private readonly rules = new Set<Rule>();

  /** Until the function that it returns is called. */
  add(rule: Rule): () => void {
    this.rules.add(rule);
    return () => void this.rules.delete(rule);
  }

  /** For the next `times` calls of that kind about that chat. */
  next({ kind, chat }: Pick<FakeRequest, 'kind' | 'chat'>, fault: Fault, times = 1): void {
    const remove = this.add((request) => {
      if (request.kind !== kind || request.chat !== chat) return undefined;
      if (--times === 0) remove();
      return fault;
    });
  }

  clear(): void {
    this.rules.clear();
  }

  take(request: FakeRequest): Fault | undefined {
    for (const rule of this.rules) {
      const fault = rule(request);
      if (fault) return fault;
    }
    return undefined;
  }
}
