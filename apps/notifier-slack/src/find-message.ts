// Slack has no idempotent send. Each message carries its key instead, and is looked for before it is sent again.
import type { Destination } from '@holdpoint/cards';
import type { WebClient } from '@slack/web-api';
import { z } from 'zod';
import { errorCodeOf } from './failures';

const EVENT_TYPE = 'holdpoint_message';
const CLOCK_SKEW_SECONDS = 60;
const MAX_PAGES = 5;

export const tagOf = (key: string) => ({ event_type: EVENT_TYPE, event_payload: { key } });

const Tagged = z.object({
  ts: z.string(),
  user: z.string(),
  metadata: z.object({ event_type: z.literal(EVENT_TYPE), event_payload: z.object({ key: z.string() }) }),
});

/** Undefined also where Slack will not say. A duplicate card is better than none, and settles like the first. */
export async function findMessage(
  client: WebClient,
  { chat: channel, thread }: Destination,
  { key, since, bot }: { key: string; since: Date; bot: string },
): Promise<string | undefined> {
  const oldest = String(Math.floor(since.getTime() / 1000) - CLOCK_SKEW_SECONDS);
  let cursor: string | undefined;
  try {
    for (let page = 0; page === 0 || (cursor && page < MAX_PAGES); page++) {
      const query = { channel, oldest, cursor, limit: 200, include_all_metadata: true };
      const { messages = [], response_metadata: more } = await (thread
        ? client.conversations.replies({ ...query, ts: thread })
        : client.conversations.history(query));
      const found = messages
        .map((message) => Tagged.safeParse(message).data)
        .find((message) => message?.user === bot && message.metadata.event_payload.key === key);
      if (found) return found.ts;
      cursor = more?.next_cursor;
    }
  } catch (error) {
    if (!errorCodeOf(error)) throw error;
  }
  return undefined;
}
