import { setTimeout as delay } from 'node:timers/promises';
import { type Account, BOT_COMMANDS, type Card, ChatFailure, type Inbox } from '@holdpoint/cards';
import type { Logger } from '@holdpoint/service';
import type { Api } from 'grammy';
import type { CallbackQuery, Message, Update, User } from 'grammy/types';
import { fail, says } from './failures';
import { render } from './render';

export const POLL_SECONDS = 25;
const CONFLICT_PAUSE_MS = 3000;
const WARN_EVERY_MS = 60_000;
const LONGEST_ANSWER_WAIT_MS = 5000;

type Signal = Parameters<Api['getMe']>[0];

const accountOf = ({ id, username, first_name }: User): Account => ({
  id: String(id),
  name: username ?? first_name,
});

/** Long polling. Not grammY's `Bot.start`, which would delete another program's webhook and take updates one by one. */
export class Receiver {
  private offset: number | undefined;
  private warnAtMs = 0;

  constructor(
    private readonly api: Api,
    private readonly logger: Logger,
  ) {}

  async run(inbox: Inbox, signal: AbortSignal): Promise<void> {
    const { username } = await this.api.getMe(signal as Signal).catch(fail);
    const commands = BOT_COMMANDS.map(({ name, description }) => ({ command: name, description }));
    await this.api
      .setMyCommands(commands, {}, signal as Signal)
      .catch(fail)
      .catch((err: unknown) => {
        if (!signal.aborted) this.logger.warn({ err }, "The bot's menu of commands could not be set");
      });
    this.logger.info({ bot: username }, 'Listening to Telegram');

    const handling = new Set<Promise<unknown>>();
    try {
      while (!signal.aborted) {
        const updates = await this.poll(signal);
        // Forgotten once it has been confirmed, because after an idle week the ids start again anywhere.
        if (updates) this.offset = updates.at(-1) && updates.at(-1)!.update_id + 1;
        for (const update of updates ?? []) {
          const handled = this.handle(update, inbox, username)
            .catch((err: unknown) =>
              this.logger.warn({ err }, 'An answer to a tap or a message was not delivered'),
            )
            .finally(() => handling.delete(handled));
          handling.add(handled);
        }
      }
    } finally {
      await Promise.all(handling);
    }
  }

  private async poll(signal: AbortSignal): Promise<Update[] | undefined> {
    try {
      return await this.api.getUpdates(
        { offset: this.offset, timeout: POLL_SECONDS, allowed_updates: ['message', 'callback_query'] },
        signal as Signal,
      );
    } catch (error) {
      if (!says(error, 'terminated by other getUpdates')) fail(error);
      if (performance.now() >= this.warnAtMs) {
        this.warnAtMs = performance.now() + WARN_EVERY_MS;
        this.logger.warn(
          {},
          'A second program is polling this Telegram bot, and takes some of its taps. Stop it, or give each a bot of its own.',
        );
      }
      await delay(CONFLICT_PAUSE_MS, undefined, { signal });
      return undefined;
    }
  }

  private async handle({ callback_query, message }: Update, inbox: Inbox, bot: string): Promise<void> {
    if (callback_query) await this.onTap(callback_query, inbox);
    if (message) await this.onMessage(message, inbox, bot);
  }

  private async onTap({ id, from, message, data = '' }: CallbackQuery, inbox: Inbox): Promise<void> {
    if (!message) return;
    const { text, kind } = await inbox.tap({
      account: accountOf(from),
      chat: String(message.chat.id),
      message: String(message.message_id),
      data,
    });
    await this.api
      .answerCallbackQuery(id, { text, show_alert: kind !== 'done' })
      .catch((error: unknown) => says(error, 'query is too old') || fail(error));
  }

  private async onMessage(message: Message, inbox: Inbox, bot: string): Promise<void> {
    const { from, chat, text, forward_origin, reply_to_message } = message;
    // Forwarded words are someone else's, and an anonymous admin is nobody in particular.
    if (!from || from.is_bot || forward_origin || text === undefined) return;
    const [addressed, command, target] = /^(\/\w{1,32})@(\w{1,32})/.exec(text) ?? [];
    if (target && target.toLowerCase() !== bot.toLowerCase()) return;
    const isPrivate = chat.type === 'private';
    const cards = await inbox.say({
      account: accountOf(from),
      chat: String(chat.id),
      isPrivate,
      text: addressed ? command + text.slice(addressed.length) : text,
      replyTo: reply_to_message && String(reply_to_message.message_id),
    });
    try {
      for (const card of cards) await this.tell(from.id, card);
    } catch (error) {
      if (isPrivate || !(error instanceof ChatFailure && error.kind === 'unreachable')) throw error;
      // A group has no private messages, and a bot cannot write first.
      await this.api
        .sendMessage(chat.id, 'I answer only in private. Open a chat with me and press Start.', {
          reply_parameters: { message_id: message.message_id, allow_sending_without_reply: true },
          disable_notification: true,
        })
        .catch(fail);
    }
  }

  private async tell(user: number, card: Card): Promise<void> {
    const { text, ...options } = render(card);
    const send = () => this.api.sendMessage(user, text, options).catch(fail);
    await send().catch(async (error: unknown) => {
      const waitMs = error instanceof ChatFailure ? error.more.retryAfterMs : undefined;
      if (waitMs === undefined || waitMs > LONGEST_ANSWER_WAIT_MS) throw error;
      await delay(waitMs).then(send);
    });
  }
}
