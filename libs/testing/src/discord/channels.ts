import type { FakeMessage } from '../chat/fake-chat';
import { buttonsOf, FLAGS, type MessageBody, textsOf } from './bodies';
import type { Clock } from './clock';
import { demand, type ErrorCode, Refusal } from './errors';
import { readMarkdown } from './markdown';

const NONCE_LIFE_MS = 120_000;
const MAX_FILE_BYTES = 10 * 2 ** 20;
const MAX_REQUEST_BYTES = 25 * 2 ** 20;

export type Files = FakeMessage['files'];

export interface Message {
  id: string;
  chat: string;
  body: Partial<MessageBody>;
  files: Files;
  edits: number;
  atMs: number;
  /** The only user who sees it. */
  onlyFor?: string;
}

export interface Channel {
  /** The user, if it is a private chat. */
  recipient?: string;
  /** What every call about it fails with. */
  error?: ErrorCode;
  /** The bot lacks Read Message History. */
  hidesHistory?: boolean;
}

/** The chats, and the bot's messages in them. */
export class Channels {
  readonly byId = new Map<string, Channel>();
  readonly messages = new Map<string, Message>();

  constructor(private readonly clock: Clock) {}

  add(channel: Channel): string {
    const id = this.clock.snowflake();
    this.byId.set(id, channel);
    return id;
  }

  send(chat: string, body: MessageBody, files: Files): Message {
    this.enter(chat);
    demand(!((body.flags ?? 0) & FLAGS.ephemeral), 'only an answer to an interaction can be ephemeral');
    const reference = body.message_reference;
    if (reference && this.byId.get(chat)?.hidesHistory) throw new Refusal(160002);
    if (reference && reference.fail_if_not_exists !== false && !this.messages.has(reference.message_id))
      throw new Refusal(50035);
    const sinceMs = this.clock.nowMs - NONCE_LIFE_MS;
    const isRepeated = (earlier: Message) => earlier.body.nonce === body.nonce && earlier.atMs > sinceMs;
    const earlier = body.enforce_nonce && body.nonce && [...this.messages.values()].find(isRepeated);
    return earlier || this.post(chat, body, files);
  }

  post(chat: string, body: MessageBody, files: Files, onlyFor?: string): Message {
    const sizes = files.map(({ bytes }) => bytes.length);
    if (Math.max(...sizes) > MAX_FILE_BYTES || sizes.reduce((sum, size) => sum + size, 0) > MAX_REQUEST_BYTES)
      throw new Refusal(40005, 'the files are too large');
    demand(files.length <= 10, 'over 10 files');
    demand(body.attachments?.every(({ id }) => files[Number(id)]) ?? true, 'an attachment has no file');
    const message = {
      id: this.clock.snowflake(),
      chat,
      body,
      files,
      edits: 0,
      atMs: this.clock.nowMs,
      onlyFor,
    };
    this.store(message);
    return message;
  }

  /** What the body leaves out stays, and of the files only those that `attachments` names. */
  edit(message: Message, body: MessageBody): Message {
    const kept = body.attachments?.flatMap(({ id }) => message.files[Number(id)] ?? []);
    const edited = {
      ...message,
      body: { ...message.body, ...body },
      files: kept ?? message.files,
      edits: message.edits + 1,
    };
    this.store(edited);
    return edited;
  }

  /** An ephemeral message cannot be reached through its channel. */
  find(chat: string, id: string): Message {
    this.enter(chat);
    const message = this.messages.get(id);
    if (message?.chat !== chat || message.onlyFor) throw new Refusal(10008);
    return message;
  }

  /** Newest first. */
  history(chat: string, before: string | null, limit: number): Message[] {
    this.enter(chat);
    demand(limit >= 1 && limit <= 100, 'limit must be 1 to 100');
    return [...this.messages.values()]
      .filter((each) => each.chat === chat && !each.onlyFor && (!before || BigInt(each.id) < BigInt(before)))
      .reverse()
      .slice(0, limit);
  }

  views(isWanted: (message: Message) => boolean): FakeMessage[] {
    return [...this.messages.values()].filter(isWanted).map(viewOf);
  }

  private enter(chat: string): void {
    const channel = this.byId.get(chat);
    if (!channel) throw new Refusal(10003);
    if (channel.error !== undefined) throw new Refusal(channel.error);
  }

  private store(message: Message): void {
    const { content, embeds, components } = message.body;
    if (!content?.trim() && !embeds?.length && !components?.length && !message.files.length)
      throw new Refusal(50006, 'the message is empty');
    this.messages.set(message.id, message);
  }
}

const shown = new WeakMap<Message, Pick<FakeMessage, 'text' | 'live'>>();

function viewOf(message: Message): FakeMessage {
  const { id, chat, body, files, edits } = message;
  const { text, live } = shown.get(message) ?? read(body);
  shown.set(message, { text, live });
  return { id, chat, text, live: [...live], buttons: buttonsOf(body.components), files: [...files], edits };
}

function read({ content = '', embeds, components = [], flags = 0 }: Message['body']) {
  const parts = [content.trim(), ...(flags & FLAGS.suppressEmbeds ? [] : textsOf(embeds))]
    .filter(Boolean)
    .map(readMarkdown);
  const links = components
    .flatMap((row) => row.components)
    .flatMap((each) => ('url' in each ? each.url : []));
  return {
    text: parts.map(({ text }) => text).join('\n'),
    live: [...parts.flatMap(({ live }) => live), ...links],
  };
}

/** A message as the API and the gateway give it. */
export const wireOf = ({ id, chat, body, onlyFor }: Message, author: object) => ({
  id,
  channel_id: chat,
  author,
  content: body.content?.trim() ?? '',
  embeds: body.embeds ?? [],
  components: body.components ?? [],
  flags: (body.flags ?? 0) | (onlyFor ? FLAGS.ephemeral : 0),
  nonce: body.nonce,
});
