import type { Card, ChatPlatform, Inbox, Destination, Posted, SendOptions, Upload } from '@holdpoint/cards';
import type { Logger } from '@holdpoint/service';
import { Api } from 'grammy';
import { findCopies } from './copies';
import { fail, says } from './failures';
import { POLL_SECONDS, Receiver } from './receiver';
import { fits, render } from './render';
import type { TelegramSettings } from './settings';
import { removeUpload, upload } from './uploads';

const CALL_SECONDS = 15;
const UPLOAD_SECONDS = 120;

const deliveryOf = ({ replyTo, isUrgent }: SendOptions) => ({
  disable_notification: !isUrgent,
  reply_parameters: replyTo ? { message_id: Number(replyTo), allow_sending_without_reply: true } : undefined,
});

export class Telegram implements ChatPlatform {
  readonly buttonRows = 12;
  readonly hasThreads = false;
  // Telegram allows about 30 calls a second in all, one a second in a chat, and 20 a minute in a group.
  readonly pace = { everyMs: 40, burst: 5 };
  readonly fits = fits;
  private readonly api: Api;
  private readonly uploads: Api;
  private readonly receiver: Receiver;
  private username: string | undefined;

  constructor(settings: TelegramSettings, logger: Logger) {
    const apiOf = (timeoutSeconds: number) =>
      new Api(settings.HOLDPOINT_TELEGRAM_TOKEN, {
        apiRoot: settings.HOLDPOINT_TELEGRAM_API_URL,
        timeoutSeconds,
      });
    this.api = apiOf(CALL_SECONDS);
    this.uploads = apiOf(UPLOAD_SECONDS);
    this.receiver = new Receiver(apiOf(POLL_SECONDS + CALL_SECONDS), logger);
  }

  paceOf(chat: string) {
    return chat.startsWith('-') ? { everyMs: 3500, burst: 3 } : { everyMs: 1000, burst: 3 };
  }

  async send({ chat }: Destination, card: Card, options: SendOptions): Promise<string> {
    const { text, reply_markup, ...rendered } = render(card);
    // In a group it would open everyone's keyboard.
    const markup =
      options.wantsReply && !chat.startsWith('-') ? ({ force_reply: true } as const) : reply_markup;
    const sent = await this.api
      .sendMessage(chat, text, { ...rendered, ...deliveryOf(options), reply_markup: markup })
      .catch(fail);
    return String(sent.message_id);
  }

  async edit(chat: string, message: string, card: Card): Promise<void> {
    const { text, reply_markup = { inline_keyboard: [] }, ...rendered } = render(card);
    await this.api
      .editMessageText(chat, Number(message), text, { ...rendered, reply_markup })
      .catch((error: unknown) => says(error, 'message is not modified') || fail(error));
  }

  upload({ chat }: Destination, files: Upload[], options: SendOptions): Promise<string[]> {
    return upload(this.uploads, chat, files, deliveryOf(options));
  }

  removeUpload(chat: string, id: string): Promise<void> {
    return removeUpload(this.api, chat, id);
  }

  findCopies(sent: Posted, gateTag: string, known: Posted[]): Promise<string[]> {
    return findCopies(this.api, sent, gateTag, known);
  }

  privateChat(accountId: string): Promise<string> {
    return Promise.resolve(accountId);
  }

  async describeBot(code: string) {
    const name = (this.username ??= (await this.api.getMe().catch(fail)).username);
    return {
      name: `@${name}`,
      say: `/start ${code}`,
      url: `https://t.me/${name}?start=${encodeURIComponent(code)}`,
    };
  }

  receive(inbox: Inbox, signal: AbortSignal): Promise<void> {
    return this.receiver.run(inbox, signal);
  }
}
