import {
  type APIChatInputApplicationCommandInteractionData,
  type APIInteraction,
  type APIMessageComponentInteraction,
  type APIModalSubmitInteraction,
  type APIUser,
  ApplicationCommandType,
  ComponentType,
  type GatewayMessageCreateDispatchData,
  InteractionType,
  MessageType,
} from '@discordjs/core';
import { type Account, formOf, type Inbox } from '@holdpoint/cards';
import type { Logger } from '@holdpoint/service';
import type { DiscordApi } from '../discord-api';
import { FLAG, NO_MENTIONS, renderCard, renderForm, renderLine } from '../render';
import type { Answers } from './answers';
import { commandLine } from './slash-commands';

const ACKNOWLEDGE_TIMEOUT_MS = 5_000;
const UNREADABLE =
  'Discord did not let me read your reply. In a channel, reply with the mention (@) left on, or use a button on the card.';

/** The user name, because anyone can take any display name. */
const accountOf = ({ id, username }: APIUser): Account => ({ id, name: username });

/** Turns what people do in Discord into the inbox's taps and words, and shows them its answers. */
export class Listener {
  constructor(
    private readonly botId: string,
    private readonly discord: DiscordApi,
    private readonly inbox: Inbox,
    private readonly answers: Answers,
    private readonly logger: Logger,
  ) {}

  async onInteraction(interaction: APIInteraction): Promise<void> {
    const user = interaction.member?.user ?? interaction.user;
    if (!user) return;
    const { id, token, type, data } = interaction;
    if (type === InteractionType.ApplicationCommand && data.type === ApplicationCommandType.ChatInput)
      return this.onCommand(interaction, user, data);
    if (type === InteractionType.ModalSubmit) return this.onTap(interaction, user, typedIn(interaction));
    if (type !== InteractionType.MessageComponent) return;
    const form = formOf(data.custom_id);
    if (!form) return this.onTap(interaction, user);
    const modal = renderForm(form, data.custom_id);
    await this.acknowledge((api, options) => api.interactions.createModal(id, token, modal, options));
  }

  async onMessage(message: GatewayMessageCreateDispatchData): Promise<void> {
    const { author, channel_id: chat, type = MessageType.Default } = message;
    // A pin or a forward points at a card too, and must not pass for a reply to it.
    if (author.bot || message.webhook_id || message.message_reference?.type) return;
    if (type !== MessageType.Default && type !== MessageType.Reply) return;
    const isPrivate = !message.guild_id;
    const mention = new RegExp(`<@!?${this.botId}>`, 'g');
    const isReply = message.referenced_message?.author.id === this.botId;
    if (!isPrivate && !isReply && !message.content.match(mention)) return;

    const text = message.content.replace(mention, '').trim();
    if (!text) {
      const isHidden = !isPrivate && isReply && !message.mentions.some(({ id }) => id === this.botId);
      return this.answers.toUser(author.id, isHidden ? [renderLine(UNREADABLE)] : []);
    }
    const replyTo = message.message_reference?.message_id;
    const cards = await this.inbox.say({ account: accountOf(author), chat, isPrivate, text, replyTo });
    const messages = cards.map(renderCard);
    // Only an interaction can be answered ephemerally.
    await (isPrivate ? this.answers.toChat(chat, messages) : this.answers.toUser(author.id, messages));
  }

  private async onTap(
    interaction: APIMessageComponentInteraction | APIModalSubmitInteraction,
    user: APIUser,
    typed?: string,
  ): Promise<void> {
    const { id, token, message, data } = interaction;
    if (!message) return;
    const tap = {
      account: accountOf(user),
      chat: message.channel_id,
      message: message.id,
      data: data.custom_id,
    };
    const [, answer] = await Promise.all([
      this.acknowledge((api, options) => api.interactions.deferMessageUpdate(id, token, {}, options)),
      this.inbox.tap({ ...tap, typed }),
    ]);
    // An ephemeral message is never edited, so only the answer can say that the tap worked.
    const isOnCard = answer.kind === 'done' && !((message.flags ?? 0) & FLAG.ephemeral);
    if (!isOnCard) await this.answers.toInteraction(interaction, user.id, [renderLine(answer.text)]);
  }

  private async onCommand(
    interaction: APIInteraction,
    user: APIUser,
    data: APIChatInputApplicationCommandInteractionData,
  ): Promise<void> {
    const { id, token, guild_id: server } = interaction;
    const chat = interaction.channel?.id ?? interaction.channel_id;
    if (!chat) return;
    const thinking = { flags: FLAG.ephemeral, ...NO_MENTIONS };
    const [, cards] = await Promise.all([
      this.acknowledge((api, options) => api.interactions.defer(id, token, thinking, options)),
      this.inbox.say({ account: accountOf(user), chat, isPrivate: !server, text: commandLine(data) }),
    ]);
    await this.answers.toInteraction(interaction, user.id, cards.map(renderCard), { isThinking: true });
  }

  /** Tried once, as Discord takes only one. What the person did counts whether or not it arrives. */
  private async acknowledge(request: Parameters<DiscordApi['call']>[0]): Promise<void> {
    try {
      await this.discord.call(request, ACKNOWLEDGE_TIMEOUT_MS);
    } catch (err) {
      this.logger.warn({ err }, 'An interaction could not be acknowledged');
    }
  }
}

function typedIn({ data }: APIModalSubmitInteraction): string {
  const input = data.components.find((each) => each.type === ComponentType.Label)?.component;
  return input?.type === ComponentType.TextInput ? input.value : '';
}
