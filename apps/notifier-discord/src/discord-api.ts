import { API, type APIApplication, type APIMessage, type CreateMessageOptions } from '@discordjs/core';
import { REST } from '@discordjs/rest';
import { ChatFailure, type SendOptions, type Upload } from '@holdpoint/cards';
import { failureOf, MAY_NOT_REPLY, notDiscord } from './failures';
import { FLAG, type Message } from './render';
import type { DiscordSettings } from './settings';

const CALL_TIMEOUT_MS = 15_000;
const UPLOAD_TIMEOUT_MS = 60_000;
const PAGE_SIZE = 100;

type Request<T> = (api: API, options: { signal: AbortSignal }) => Promise<T>;

/** Discord's REST API: one attempt for each call, and every error a `ChatFailure`. */
export class DiscordApi {
  readonly token: string;
  readonly rest: REST;
  private readonly api: API;

  constructor(settings: DiscordSettings) {
    this.token = settings.HOLDPOINT_DISCORD_TOKEN;
    // The library still follows each bucket's headers, and so turns down a call that would earn a 429.
    this.rest = new REST({
      api: settings.HOLDPOINT_DISCORD_API_URL,
      retries: 0,
      rejectOnRateLimit: () => true,
      globalRequestsPerSecond: Infinity,
      timeout: UPLOAD_TIMEOUT_MS,
    });
    this.api = new API(this.rest);
  }

  async call<T>(request: Request<T>, timeoutMs = CALL_TIMEOUT_MS): Promise<T> {
    // The library forgets its token after one 401.
    this.rest.setToken(this.token);
    try {
      // Its own time-out covers neither its queue nor the answer's body.
      return await request(this.api, { signal: AbortSignal.timeout(timeoutMs) });
    } catch (error) {
      throw failureOf(error);
    }
  }

  application(): Promise<APIApplication> {
    return this.fetch((api, options) => api.applications.getCurrent(options));
  }

  async privateChat(user: string): Promise<string> {
    return (await this.fetch((api, options) => api.users.createDM(user, options))).id;
  }

  async send(chat: string, message: Message, sending: SendOptions): Promise<string> {
    return this.create(chat, { ...message, ...fieldsOf(sending) });
  }

  async upload(chat: string, message: Message, uploads: Upload[], sending: SendOptions): Promise<string> {
    const body = {
      ...message,
      ...fieldsOf(sending),
      attachments: uploads.map(({ name, caption }, id) => ({
        id: String(id),
        filename: name,
        description: caption,
      })),
      files: uploads.map(({ name, type, bytes }) => ({ name, contentType: type, data: bytes })),
    };
    return this.create(chat, body, UPLOAD_TIMEOUT_MS);
  }

  async edit(chat: string, id: string, message: Message): Promise<void> {
    await this.fetch((api, options) => api.channels.editMessage(chat, id, message, options));
  }

  messagesBefore(chat: string, before: string): Promise<APIMessage[]> {
    return this.call((api, options) => api.channels.getMessages(chat, { before, limit: PAGE_SIZE }, options));
  }

  remove(chat: string, id: string): Promise<void> {
    return this.call((api, options) => api.channels.deleteMessage(chat, id, options));
  }

  /** Where the bot may not reply, the message goes by itself: it may be the rest of a request that has to be read. */
  private async create(chat: string, body: CreateMessageOptions, timeoutMs?: number): Promise<string> {
    checkChannel(chat);
    try {
      return (await this.fetch((api, options) => api.channels.createMessage(chat, body, options), timeoutMs))
        .id;
    } catch (error) {
      if (!body.message_reference || (error as Error).message !== MAY_NOT_REPLY) throw error;
      return this.create(chat, { ...body, message_reference: undefined }, timeoutMs);
    }
  }

  /** The library takes a redirect or a web page for success. */
  private async fetch<T extends { id: string }>(request: Request<T>, timeoutMs?: number): Promise<T> {
    const result = await this.call(request, timeoutMs);
    if (typeof result?.id !== 'string') throw notDiscord('it has no id');
    return result;
  }
}

function checkChannel(chat: string): void {
  if (/^\d{1,20}$/.test(chat)) return;
  throw new ChatFailure(
    'unreachable',
    'HOLDPOINT_DISCORD_CHANNELS takes the ids of channels, which are numbers. Use Copy Channel ID in Discord.',
  );
}

const fieldsOf = ({ key, replyTo, isUrgent }: SendOptions) => ({
  nonce: key,
  enforce_nonce: true,
  flags: FLAG.noPreviews | (isUrgent ? 0 : FLAG.silent),
  ...(replyTo && { message_reference: { message_id: replyTo, fail_if_not_exists: false } }),
});
