// The Bot API over HTTP: the token, the rates, the faults that a test ordered, and each method.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import type { BotCommand } from 'grammy/types';
import type { CallKind, FakeRequest } from '../chat';
import { Faults } from '../chat/faults';
import type { Call, Chat } from './chats';
import { type Files, readMultipart } from './multipart';
import { Refusal, Violation } from './refusal';
import { Schema } from './schema';
import { Updates } from './updates';

export const TOKEN = '7000001:fake-telegram-token-for-tests';
export const BOT = { id: 7_000_001, is_bot: true, first_name: 'Holdpoint', username: 'holdpoint_test_bot' };

const ON_CHAT = {
  sendMessage: 'send',
  editMessageText: 'edit',
  editMessageReplyMarkup: 'edit',
  editMessageMedia: 'edit',
  sendPhoto: 'upload',
  sendDocument: 'upload',
  sendMediaGroup: 'upload',
  deleteMessage: 'other',
} as const satisfies Partial<Record<keyof Chat, CallKind>>;
const isOnChat = (method: string): method is keyof typeof ON_CHAT => Object.hasOwn(ON_CHAT, method);

type Body = Call & { callback_query_id?: string; commands?: BotCommand[]; timeout?: number };
const tooMany = (seconds: number) =>
  new Refusal(429, `Too Many Requests: retry after ${seconds}`, { retry_after: seconds });

export class BotApi {
  readonly requests: FakeRequest[] = [];
  readonly violations: string[] = [];
  readonly faults = new Faults();
  readonly updates = new Updates();
  readonly chats = new Map<string, Chat>();
  /** Taps that are not yet answered. */
  readonly queries = new Map<string, { chat: string; answer(text: string): void }>();
  hasWebhook = false;
  private readonly schema = new Schema();
  private posted: FakeRequest[] = [];

  async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const closed = new AbortController();
    response.on('close', () => closed.abort());
    const [, token, method = ''] = /^\/bot([^/]*)\/(\w+)$/.exec(request.url ?? '') ?? [];
    const { body, files } = await read(request);
    const chat = body.chat_id?.toString() ?? this.queries.get(body.callback_query_id ?? '')?.chat;
    const kind = isOnChat(method)
      ? ON_CHAT[method]
      : method === 'answerCallbackQuery'
        ? 'acknowledge'
        : 'other';
    const record = { kind, method, chat, body, atMs: performance.now() } as const;
    this.requests.push(record);

    const fault = this.faults.take(record);
    if (fault?.type === 'drop' && fault.when === 'before') return void response.destroy();
    if (fault?.type === 'server_error') return void response.writeHead(502).end('<html>Bad Gateway</html>');
    let status = 200;
    let answer: object;
    try {
      if (token !== TOKEN) throw new Refusal(401, 'Unauthorized');
      if (fault?.type === 'rate_limit') throw tooMany(Math.ceil(fault.retryAfterSeconds));
      if (fault?.type === 'refuse') throw new Refusal(400, "Bad Request: can't parse entities");
      this.schema.check(method, body);
      if (kind === 'send' || kind === 'upload') this.checkRate(record);
      answer = { ok: true, result: await this.call(method, body, files, closed.signal) };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (error instanceof Violation) this.violations.push(`${method}: ${error.message}`);
      status = error.status;
      answer = { ok: false, error_code: status, description: error.message, parameters: error.parameters };
    }
    if (fault?.type === 'hold') await fault.until;
    if (fault?.type === 'drop') return void response.destroy();
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(answer));
  }

  /** Thirty a second in all and twenty a minute in a group. One a second in a chat, taken over twenty. */
  private checkRate(record: FakeRequest): void {
    const within = (ms: number) => this.posted.filter(({ atMs }) => record.atMs - atMs < ms);
    const inChat = within(record.chat?.startsWith('-') ? 60_000 : 20_000).filter(
      ({ chat }) => chat === record.chat,
    );
    if (within(1000).length >= 30 || inChat.length >= 20) throw tooMany(1);
    this.posted = [...within(60_000), record];
  }

  private call(method: string, body: Body, files: Files, closed: AbortSignal): unknown {
    if (isOnChat(method)) {
      const chat = this.chats.get(String(body.chat_id));
      if (!chat) throw new Refusal(400, 'Bad Request: chat not found');
      if (chat.isBlocked) throw new Refusal(403, 'Forbidden: bot was blocked by the user');
      return chat[method](body, files);
    }
    switch (method) {
      case 'getMe':
        return BOT;
      case 'getUpdates':
        if (this.hasWebhook)
          throw new Refusal(409, "Conflict: can't use getUpdates method while webhook is active");
        return this.updates.poll(body, closed);
      case 'setMyCommands':
        if (
          body.commands?.every(
            ({ command, description }) => /^[a-z\d_]{1,32}$/.test(command) && /^.{1,256}$/.test(description),
          )
        )
          return true;
        throw new Violation('BOT_COMMAND_INVALID');
      case 'answerCallbackQuery':
        return this.answerQuery(body);
      default:
        throw new Violation('method not found');
    }
  }

  private answerQuery({ callback_query_id: id = '', text = '' }: Body): true {
    const query = this.queries.get(id);
    if (!query)
      throw new Refusal(
        400,
        'Bad Request: query is too old and response timeout expired or query ID is invalid',
      );
    if ([...text].length > 200) throw new Violation('MESSAGE_TOO_LONG');
    this.queries.delete(id);
    query.answer(text);
    return true;
  }
}

async function read(request: IncomingMessage): Promise<{ body: Body; files: Files }> {
  const [raw, type = ''] = [await buffer(request), request.headers['content-type']];
  const { body, files } = type.startsWith('multipart/')
    ? readMultipart(raw, type)
    : { body: JSON.parse(raw.toString() || '{}') as unknown, files: new Map() as Files };
  return { body: body as Body, files };
}
