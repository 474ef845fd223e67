import { ChatFailure } from '@holdpoint/cards';

const LONGEST_WAIT_SECONDS = 3600;

/** What a push service's status means, as RFC 8030 and RFC 8292 have it. Undefined if it took the message. */
export function failureOf(status: number, retryAfter = ''): ChatFailure | undefined {
  if (status >= 200 && status < 300) return undefined;
  const answered = `The push service answered ${status}.`;
  const seconds = /^\d+$/.test(retryAfter)
    ? Number(retryAfter)
    : (Date.parse(retryAfter) - Date.now()) / 1000;
  const retryAfterMs = seconds > 0 ? Math.min(seconds, LONGEST_WAIT_SECONDS) * 1000 : undefined;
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
