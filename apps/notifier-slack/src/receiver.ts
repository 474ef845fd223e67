import { type Card, ChatFailure, formOf, type Inbox } from '@holdpoint/cards';
import type { Logger } from '@holdpoint/service';
import { modalOf } from './form';
import type { Inbound, Origin } from './inbound';
import { render } from './render';
import { TIMEOUT_MS, type WebApi } from './web-api';

const REMEMBERED_EVENTS = 5000;

/** Hands what people do to the inbox, and shows each of them alone what came of it. */
export class Receiver {
  private readonly seenEvents = new Set<string>();

  constructor(
    private readonly api: WebApi,
    private readonly logger: Logger,
  ) {}

  /** Never throws. */
  async take(inbound: Inbound, inbox: Inbox): Promise<void> {
    try {
      const cards = inbound.type === 'tap' ? await this.tap(inbound, inbox) : await this.say(inbound, inbox);
      for (const card of cards) await this.answer(inbound.origin, card);
    } catch (err) {
      this.logger.warn({ err, chat: inbound.origin.chat }, 'An answer could not be shown in Slack');
    }
  }

  private async tap({ tap, origin, trigger }: Inbound & { type: 'tap' }, inbox: Inbox): Promise<Card[]> {
    const form = tap.typed === undefined && formOf(tap.data);
    if (form) {
      const view = modalOf(form, { ...origin, ...tap });
      try {
        await this.api.call('modal', (client) => client.views.open({ trigger_id: trigger ?? '', view }));
        return [];
      } catch (err) {
        this.logger.warn({ err, chat: tap.chat }, 'A form could not be opened in Slack');
        return [notice('Slack did not open the form. Tap the button again.')];
      }
    }
    const { kind, text } = await inbox.tap(tap);
    // What is done shows on the card, but a command's answer is never edited.
    return kind === 'done' && !origin.responseUrl ? [] : [notice(text)];
  }

  private async say({ said, eventId, isCommand }: Inbound & { type: 'said' }, inbox: Inbox): Promise<Card[]> {
    if (eventId && this.isRepeat(eventId)) return [];
    const cards = await inbox.say(said);
    // `/holdpoint` takes any word, and the inbox takes one that it does not know for other people's talk.
    return isCommand && cards.length === 0 ? inbox.say({ ...said, text: '/help' }) : cards;
  }

  /** Slack sends an event again if it missed the acknowledgement, and a second "yes" would answer the next card. */
  private isRepeat(eventId: string): boolean {
    if (this.seenEvents.has(eventId)) return true;
    this.seenEvents.add(eventId);
    const [oldest = ''] = this.seenEvents;
    if (this.seenEvents.size > REMEMBERED_EVENTS) this.seenEvents.delete(oldest);
    return false;
  }

  /** Waits out short 429s, and tries once more after an outage, or as plain text. */
  private async answer(origin: Origin, card: Card): Promise<void> {
    if (origin.responseUrl && (await respond(origin.responseUrl, card))) return;
    const { chat: channel, user, thread: thread_ts } = origin;
    const post = (shown: Card) =>
      this.api.callPatiently('answer', (client) =>
        client.chat.postEphemeral({ ...render(shown), channel, user, thread_ts }),
      );
    try {
      await post(card);
    } catch (error) {
      if (!(error instanceof ChatFailure) || error.kind === 'unreachable' || error.more.retryAfterMs)
        throw error;
      await post({ ...card, isPlain: error.kind === 'refused' });
    }
  }
}

const notice = (text: string): Card => ({
  summary: text,
  tone: 'neutral',
  blocks: [{ type: 'text', lines: [[{ text }]] }],
  buttons: [],
});

/** Resolves to whether it worked. The address is its own credential, so it gets no token and is never logged. */
async function respond(responseUrl: string, card: Card): Promise<boolean> {
  const options = {
    response_type: 'ephemeral',
    replace_original: false,
    unfurl_links: false,
    unfurl_media: false,
  };
  try {
    const response = await fetch(responseUrl, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ ...render(card), ...options }),
      redirect: 'error',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    await response.body?.cancel();
    return response.ok;
  } catch {
    return false;
  }
}
