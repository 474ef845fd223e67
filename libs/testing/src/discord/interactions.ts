import { randomBytes } from 'node:crypto';
import { Callback, FLAGS, type MessageBody, type Modal, parse } from './bodies';
import type { Channels, Message } from './channels';
import type { Clock } from './clock';
import { demand, Refusal } from './errors';

const ACKNOWLEDGE_WITHIN_MS = 3_000;
const TOKEN_LIFE_MS = 15 * 60_000;

export const INTERACTION = { command: 2, tap: 3, form: 5 } as const;

export interface Interaction {
  id: string;
  token: string;
  type: (typeof INTERACTION)[keyof typeof INTERACTION];
  user: string;
  chat: string;
  atMs: number;
  /** The id of the message whose button began it. */
  source?: string;
  isAcknowledged?: boolean;
  /** The id of the message that `@original` names. */
  original?: string;
  /** The bot is shown as thinking, and its next message takes that place, and is as private as that was. */
  thinking?: { flags: number };
  modal?: Modal;
}

/** Taps, commands and submitted forms, and what the bot may answer to each. */
export class Interactions {
  readonly byToken = new Map<string, Interaction>();

  constructor(
    private readonly channels: Channels,
    private readonly clock: Clock,
  ) {}

  begin(fields: Pick<Interaction, 'type' | 'user' | 'chat' | 'source'>): Interaction {
    const token = randomBytes(24).toString('hex');
    const interaction = { ...fields, id: this.clock.snowflake(), token, atMs: this.clock.nowMs };
    this.byToken.set(token, interaction);
    return interaction;
  }

  acknowledge(id: string, token: string, body: unknown): void {
    const interaction = this.byToken.get(token);
    if (interaction?.id !== id) throw new Refusal(10062, 'there is no such interaction');
    if (interaction.isAcknowledged) throw new Refusal(40060, 'it was acknowledged twice');
    if (this.clock.nowMs - interaction.atMs > ACKNOWLEDGE_WITHIN_MS) throw new Refusal(10062);
    const callback = parse(Callback, body);
    switch (callback.type) {
      case 4:
        interaction.original = this.post(interaction, callback.data).id;
        break;
      case 5:
        interaction.thinking = { flags: callback.data?.flags ?? 0 };
        break;
      case 6:
      case 7:
        demand(interaction.source, 'a command has no message to update');
        interaction.original = interaction.source;
        if (callback.type === 7) this.channels.edit(this.originalOf(interaction), callback.data);
        break;
      case 9:
        demand(interaction.type !== INTERACTION.form, 'a modal cannot answer a modal');
        interaction.modal = callback.data;
    }
    interaction.isAcknowledged = true;
  }

  followUp(token: string, body: MessageBody): Message {
    const interaction = this.acknowledged(token);
    return interaction.thinking ? this.editOriginal(token, body) : this.post(interaction, body);
  }

  editOriginal(token: string, body: MessageBody): Message {
    const interaction = this.acknowledged(token);
    if (!interaction.thinking) return this.channels.edit(this.originalOf(interaction), body);
    const flags = ((body.flags ?? 0) & ~FLAGS.ephemeral) | interaction.thinking.flags;
    const message = this.post(interaction, { ...body, flags });
    Object.assign(interaction, { thinking: undefined, original: message.id });
    return message;
  }

  deleteOriginal(token: string): void {
    const interaction = this.acknowledged(token);
    if (!interaction.thinking) this.channels.messages.delete(this.originalOf(interaction).id);
    interaction.thinking = undefined;
  }

  private acknowledged(token: string): Interaction {
    const interaction = this.byToken.get(token);
    if (!interaction?.isAcknowledged) throw new Refusal(10015);
    if (this.clock.nowMs - interaction.atMs > TOKEN_LIFE_MS) throw new Refusal(50027);
    return interaction;
  }

  private originalOf({ original = '' }: Interaction): Message {
    const message = this.channels.messages.get(original);
    if (!message) throw new Refusal(10008);
    return message;
  }

  private post({ chat, user }: Interaction, body: MessageBody): Message {
    return this.channels.post(chat, body, [], (body.flags ?? 0) & FLAGS.ephemeral ? user : undefined);
  }
}
