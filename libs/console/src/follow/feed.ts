import { type Holdpoint, isTransient, type Retry } from '@holdpoint/client';
import { notice } from '../render/event';
import { ReceiptFeed } from './receipts';
import type { FollowSession, Screen } from './session';

const RETRY_MS = 1000;
const RECEIPTS_EVERY_MS = 2000;

/** Feeds a session with events until the signal aborts, through any outage. */
export async function feedSession(
  client: Holdpoint,
  session: FollowSession,
  screen: Screen,
  { taskId, after, signal }: { taskId?: string; after?: string; signal: AbortSignal },
): Promise<void> {
  const stop = new AbortController();
  const ended = AbortSignal.any([signal, stop.signal]);
  let isDown = false;

  const persist = async (input: () => Promise<void>) => {
    while (!ended.aborted) {
      try {
        return await input();
      } catch (error) {
        if (!isTransient(error)) return stop.abort(error);
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
      }
    }
  };
  const onConnect = () => {
    if (isDown) screen.print([notice('Connected again. Nothing was missed.')]);
    isDown = false;
    void persist(() => session.catchUp());
  };
  const onRetry = ({ error }: Retry) => {
    const why = 'reason' in error ? error.reason : error.message;
    if (!isDown) screen.print([notice(`Lost touch with Holdpoint (${why}). Trying until it is back.`)]);
    isDown = true;
  };

  const receipts = taskId === undefined ? undefined : new ReceiptFeed(client, taskId, screen);
  let timer: ReturnType<typeof setTimeout> | undefined;
  const lookAtReceipts = async () => {
    // The events tell of an outage, and the next look makes up for this one.
    await receipts?.look(ended).catch(() => undefined);
    if (receipts && !ended.aborted) timer = setTimeout(() => void lookAtReceipts(), RECEIPTS_EVERY_MS);
  };
  void lookAtReceipts();

  try {
    for await (const event of client.events({ taskId, after, signal: ended, onConnect, onRetry })) {
      await persist(() => session.event(event));
    }
    stop.signal.throwIfAborted();
  } finally {
    stop.abort();
    clearTimeout(timer);
  }
}
