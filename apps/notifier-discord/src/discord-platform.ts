import type { APIApplication } from '@discordjs/core';
import type { Card, ChatPlatform, Inbox, Destination, Posted, SendOptions, Upload } from '@holdpoint/cards';
import type { Logger } from '@holdpoint/service';
import type { DiscordApi } from './discord-api';
import { isTransient } from './patiently';
import { fits, isOpenCardWith, MAX_ROWS, renderCaptions, renderCard } from './render';
import type { DiscordSettings } from './settings';

/** Discord's libraries are loaded by the first call that needs them, so that they do not slow a start. */
export class DiscordPlatform implements ChatPlatform {
  readonly buttonRows = MAX_ROWS;
  readonly hasThreads = false;
  /** Discord allows 50 calls in any second. */
  readonly pace = { everyMs: 25, burst: 8 };
  readonly fits = fits;
  private loading?: Promise<DiscordApi>;
  private application?: APIApplication;

  constructor(
    private readonly settings: DiscordSettings,
    private readonly logger: Logger,
  ) {}

  paceOf() {
    return { everyMs: 1000, burst: 5 };
  }

  async send({ chat }: Destination, card: Card, options: SendOptions): Promise<string> {
    return (await this.api()).send(chat, renderCard(card), options);
  }

  async edit(chat: string, message: string, card: Card): Promise<void> {
    return (await this.api()).edit(chat, message, renderCard(card));
  }

  async upload({ chat }: Destination, files: Upload[], options: SendOptions): Promise<string[]> {
    return [await (await this.api()).upload(chat, renderCaptions(files), files, options)];
  }

  async removeUpload(chat: string, id: string): Promise<void> {
    return (await this.api()).remove(chat, id);
  }

  /** Discord remembers a nonce for a few minutes only, so a send that is repeated later can leave a copy. */
  async findCopies({ chat, message }: Posted, gateTag: string, known: Posted[]): Promise<string[]> {
    const bot = await this.bot();
    const earlier = await (await this.api()).messagesBefore(chat, message).catch((error: unknown) => {
      if (isTransient(error)) throw error;
      // The card itself can be kept true without the right to read the chat.
      return [];
    });
    return earlier
      .filter((each) => each.author.id === bot.id && isOpenCardWith(gateTag, each))
      .map(({ id }) => id)
      .filter((id) => !known.some((post) => post.message === id));
  }

  async privateChat(accountId: string): Promise<string> {
    return (await this.api()).privateChat(accountId);
  }

  /** No Discord link can carry the code, so this one opens the bot's profile. */
  async describeBot(code: string) {
    const { id, name } = await this.bot();
    return { name, say: `/link ${code}`, url: `https://discord.com/users/${id}` };
  }

  async receive(inbox: Inbox, signal: AbortSignal): Promise<void> {
    const { receive } = await import('./inbound/receive');
    return receive(await this.api(), inbox, this.logger, signal);
  }

  private async bot(): Promise<{ id: string; name: string }> {
    const { id, name, bot } = (this.application ??= await (await this.api()).application());
    return { id: bot?.id ?? id, name: bot?.username ?? name };
  }

  private api(): Promise<DiscordApi> {
    return (this.loading ??= import('./discord-api').then(({ DiscordApi }) => new DiscordApi(this.settings)));
  }
}
