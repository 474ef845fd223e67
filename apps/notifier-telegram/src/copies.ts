// Telegram has no idempotent send and lets no bot read a chat, so a card whose send lost its answer has an id
// that nobody knows. But ids count up, and taking the buttons off a message answers with its text.
import { setTimeout as delay } from 'node:timers/promises';
import { ChatFailure, type Posted } from '@holdpoint/cards';
import type { Api } from 'grammy';
import { fail } from './failures';

const MOST_PROBES = 60;
const PROBE_EVERY_MS = 50;
const MOST_TRIES = 5;

/** Private chats and small groups share one count. A supergroup or a channel has its own. */
const hasOwnCount = (chat: string) => chat.startsWith('-100');

/** Tries only ids that are not on record, between the chat's last known message and the one that was sent. */
export async function findCopies(
  api: Api,
  sent: Posted,
  gateTag: string,
  known: Posted[],
): Promise<string[]> {
  const isCounted = (chat: string) => chat === sent.chat || !(hasOwnCount(chat) || hasOwnCount(sent.chat));
  const chats = new Map(
    known.filter(({ chat }) => isCounted(chat)).map(({ chat, message }) => [Number(message), chat]),
  );
  const copies: string[] = [];
  for (let id = Number(sent.message) - 1, probes = 0; id > 0 && probes < MOST_PROBES; id--) {
    if (chats.get(id) === sent.chat) break;
    if (chats.has(id)) continue;
    probes++;
    if ((await textOfOpen(api, sent.chat, id))?.includes(gateTag)) copies.push(String(id));
  }
  return copies;
}

/** Undefined unless it is a message of the bot's that had buttons. */
async function textOfOpen(api: Api, chat: string, id: number): Promise<string | undefined> {
  for (let tries = 0, waitMs = PROBE_EVERY_MS; tries < MOST_TRIES; tries++) {
    await delay(waitMs);
    try {
      const message = await api.editMessageReplyMarkup(chat, id).catch(fail);
      return message === true ? undefined : message.text;
    } catch (error) {
      if (!(error instanceof ChatFailure)) throw error;
      if (error.kind !== 'rate_limited' && error.kind !== 'outage') return undefined;
      waitMs = error.more.retryAfterMs ?? waitMs * 2;
    }
  }
  return undefined;
}
