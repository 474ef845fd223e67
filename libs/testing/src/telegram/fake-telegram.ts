import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { FakeChat, FakeMessage, FakeUser } from '../chat/fake-chat';
import { eventually } from '../eventually';
import { BOT, BotApi, TOKEN } from './bot-api';
import { Chat } from './chats';

/** A strict Telegram Bot API on loopback, and the people who use it. */
export class FakeTelegram implements FakeChat {
  readonly platform = 'telegram';
  readonly env: Record<string, string>;
  private readonly counter = { last: 0 };
  private readonly notices = new Map<string, FakeMessage[]>();
  private readonly lastTaps = new Map<string, { chat: string; after: number }>();

  constructor(
    readonly api: BotApi,
    private readonly server: Server,
  ) {
    const { port } = server.address() as AddressInfo;
    this.env = { HOLDPOINT_TELEGRAM_TOKEN: TOKEN, HOLDPOINT_TELEGRAM_API_URL: `http://127.0.0.1:${port}` };
  }

  get receivers() {
    return Number(this.api.updates.isPolled);
  }
  get requests() {
    return this.api.requests;
  }
  get violations() {
    return this.api.violations;
  }
  get faults() {
    return this.api.faults;
  }

  addUser(name: string): FakeUser {
    const id = String(5_000_000 + this.api.chats.size);
    this.api.chats.set(id, new Chat(id, this.counter));
    return { id, name, chat: id };
  }

  addChannel(): string {
    const id = `-100${2_000_000 + this.api.chats.size}`;
    this.api.chats.set(id, new Chat(id, { last: 0 }));
    return id;
  }

  block(user: FakeUser): void {
    this.chatOf(user.chat).isBlocked = true;
  }

  say(user: FakeUser, text: string, where: { chat?: string; replyTo?: FakeMessage } = {}): Promise<void> {
    const { replyTo } = where;
    const chat = this.chatOf(where.chat ?? replyTo?.chat ?? user.chat);
    const isPrivate = chat.id === user.chat;
    if (isPrivate) chat.isBlocked = false;
    // In a group a client adds the bot's name to a command, and the bot hears only commands and replies to it.
    const said = isPrivate || replyTo ? text : text.replace(/^\/\w+/, `$&@${BOT.username}`);
    const message = { ...chat.wireOf({ id: String(chat.hear()), text: said }), from: wireOf(user) };
    if (isPrivate || replyTo || text.startsWith('/')) {
      this.api.updates.push({ message: { ...message, reply_to_message: replyTo && chat.wireOf(replyTo) } });
    }
    return Promise.resolve();
  }

  tap(user: FakeUser, message: FakeMessage, label: string): Promise<void> {
    const { chat, buttons } = message;
    const data = buttons.find((button) => button.label === label)?.data;
    if (!data)
      return Promise.reject(
        new Error(`No button "${label}" among ${buttons.map((each) => each.label).join(', ')}.`),
      );
    const id = randomUUID();
    const answer = (text: string) => {
      const notice = { id, chat, text, buttons: [], files: [], live: [], edits: 0 };
      this.notices.set(user.id, [...this.answers(user), notice]);
    };
    this.api.queries.set(id, { chat, answer });
    this.lastTaps.set(user.id, { chat, after: this.messages(chat).length });
    const query = {
      id,
      from: wireOf(user),
      chat_instance: chat,
      data,
      message: this.chatOf(chat).wireOf(message),
    };
    this.api.updates.push({ callback_query: query });
    return Promise.resolve();
  }

  async fill(user: FakeUser, text: string): Promise<void> {
    const { chat, after } = this.lastTaps.get(user.id) ?? { chat: user.chat };
    const replyTo = await eventually(() => {
      const prompt = this.messages(chat)
        .slice(after)
        .find((message) => message.text.includes('Reply to this message'));
      if (!prompt) throw new Error('The bot has not asked for a reply.');
      return prompt;
    });
    await this.say(user, text, { replyTo });
  }

  messages(chat: string): FakeMessage[] {
    return this.chatOf(chat).messages.map((message) => ({ ...message }));
  }

  answers(user: FakeUser): FakeMessage[] {
    return this.notices.get(user.id) ?? [];
  }

  async stop(): Promise<void> {
    this.server.close().closeAllConnections();
    await once(this.server, 'close');
  }

  private chatOf(id: string): Chat {
    const chat = this.api.chats.get(id);
    if (!chat) throw new Error(`There is no chat ${id}.`);
    return chat;
  }
}

const wireOf = ({ id, name }: FakeUser) => ({ id: Number(id), is_bot: false, first_name: name });

export async function fakeTelegram(): Promise<FakeTelegram> {
  const api = new BotApi();
  const server = createServer((request, response) => {
    api.serve(request, response).catch((error: unknown) => {
      // A client that was killed leaves half a request.
      if (request.complete) api.violations.push(`The request could not be read: ${String(error)}`);
      response.destroy();
    });
  });
  // Longer than a client keeps an idle connection, so that the two never close one under each other.
  server.keepAliveTimeout = 120_000;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return new FakeTelegram(api, server);
}
