import { ChatFailure } from '@holdpoint/cards';
import { retryAfterSeconds } from '@holdpoint/outbound';

/** What a push service's status means, as RFC 8030 and RFC 8292 have it. Undefined if it took the message. */
export function failureOf(status: number, retryAfter?: string): ChatFailure | undefined {
  if (status >= 200 && status < 300) return undefined;
  const answered = `The push service answered ${status}.`;
  const retryAfterMs = retryAfterSeconds(retryAfter) * 1000 || undefined;
  if (status === 429) return new ChatFailure('rate_limited', answered, { retryAfterMs });
  if (status >= 500) return new ChatFailure('outage', answered, { retryAfterMs });
  if (status === 404 || status === 410)
    return new ChatFailure('unreachable', 'The device has unsubscribed. Turn pushes on there again.', {
      isForGood: true,
    });
  const remedy =
    status === 401 || status === 403
      ? " Check this server's clock, and that HOLDPOINT_PUBLIC_URL is its https address."
      : '';
  return new ChatFailure('unreachable', answered + remedy);
}
