import { randomBytes } from 'node:crypto';
import type { APIInteraction } from '@discordjs/core';
import type { Logger } from '@holdpoint/service';
import type { DiscordApi } from '../discord-api';
import { FLAG, type Message } from '../render';
import { patiently } from '../patiently';

/** Gets an answer to the one person whom it is for. */
export class Answers {
  constructor(
    private readonly discord: DiscordApi,
    private readonly logger: Logger,
  ) {}

  /**
   * As ephemeral messages, of which the first takes the place of "thinking" if that is shown. If the interaction
   * takes no answers, as when its acknowledgement was lost, they go as direct messages.
   */
  async toInteraction(
    { application_id: application, token }: APIInteraction,
    user: string,
    messages: Message[],
    { isThinking = false } = {},
  ): Promise<void> {
    if (isThinking && messages.length === 0)
      await this.discord.call((api, options) =>
        api.interactions.deleteReply(application, token, undefined, options),
      );
    for (const [at, message] of messages.entries()) {
      const ephemeral = { ...message, flags: message.flags | FLAG.ephemeral };
      try {
        await patiently(() =>
          this.discord.call((api, options) =>
            isThinking && at === 0
              ? api.interactions.editReply(application, token, message, undefined, options)
              : api.interactions.followUp(application, token, ephemeral, options),
          ),
        );
      } catch (err) {
        this.logger.warn({ err }, 'An answer could not be shown in place, so it goes as a direct message');
        return this.toUser(user, messages.slice(at));
      }
    }
  }

  async toUser(user: string, messages: Message[]): Promise<void> {
    if (messages.length > 0)
      await this.toChat(await patiently(() => this.discord.privateChat(user)), messages);
  }

  async toChat(chat: string, messages: Message[]): Promise<void> {
    for (const message of messages) {
      const key = randomBytes(12).toString('hex');
      await patiently(() => this.discord.send(chat, message, { key, isUrgent: true }));
    }
  }
}
