// The fake's state: one workspace, in which the app is installed.
import type { FakeMessage, FakeUser } from '../chat';
import type { Modal } from './block-kit';
import { type Content, display } from './display';
import { Refusal, violation } from './refusal';

export const TEAM = 'T0FAKE';
export const BOT = { user: 'U0BOT', id: 'B0BOT', name: 'holdpoint' };

export interface Message extends Content {
  ts: string;
  chat: string;
  thread?: string;
  isBroadcast?: boolean;
  metadata?: unknown;
  /** The user who alone sees it. */
  onlyFor?: string;
  files: File[];
  edits: number;
}

export interface File {
  id: string;
  name: string;
  length: number;
  title?: string;
  bytes?: Buffer;
  isShared?: boolean;
}

export interface Conversation {
  id: string;
  type: 'im' | 'channel' | 'group';
  /** What a call about it answers from now on. */
  error?: string;
  messages: Message[];
}

export const HISTORY_SCOPE = { im: 'im:history', channel: 'channels:history', group: 'groups:history' };

/** What Slack hands out with a tap or a command, and takes back for a while. */
export interface Ticket {
  user: string;
  chat: string;
  /** The message whose button it was. */
  message?: Message;
  issuedAtMs: number;
  uses: number;
}

export class Workspace {
  /** By the id that Slack gives them, without the team. */
  readonly users = new Map<string, FakeUser>();
  readonly conversations = new Map<string, Conversation>();
  readonly files = new Map<string, File>();
  readonly ephemerals: Message[] = [];
  readonly triggers = new Map<string, Ticket>();
  readonly responseUrls = new Map<string, Ticket>();
  /** The modal that each user has open. */
  readonly modals = new Map<string, Modal>();
  /** Each scope that a call or an event has needed. */
  readonly usedScopes = new Set<string>();
  private count = 0;
  /** The last ts, in units of ten microseconds. */
  private ticks = 0;

  constructor(public scopes: readonly string[]) {}

  newId(prefix: string): string {
    return `${prefix}${String(++this.count).padStart(8, '0')}`;
  }

  /** It ends in 0, so that a client which takes it for a number loses the message. */
  newTs(): string {
    this.ticks = Math.max(this.ticks + 1, Date.now() * 100);
    return `${this.ticks}0`.replace(/\d{6}$/, '.$&');
  }

  addConversation(type: Conversation['type']): string {
    const id = this.newId(type === 'im' ? 'D' : 'C');
    this.conversations.set(id, { id, type, messages: [] });
    return id;
  }

  conversation(id = ''): Conversation {
    const found = this.conversations.get(id);
    if (!found || found.error) throw new Refusal(found?.error ?? 'channel_not_found');
    return found;
  }

  use(scope: string): boolean {
    this.usedScopes.add(scope);
    return this.scopes.includes(scope);
  }

  need(scope: string): void {
    if (!this.use(scope)) throw new Refusal('missing_scope', { needed: scope });
  }

  post(message: Content & Pick<Message, 'chat'> & Partial<Message>): Message {
    const posted = { ts: this.newTs(), files: [], edits: 0, ...message };
    if (posted.thread !== undefined && !/^\d+\.\d{6}$/.test(posted.thread))
      throw violation('invalid_thread_ts', 'thread_ts is not the ts of a message');
    (posted.onlyFor ? this.ephemerals : this.conversation(posted.chat).messages).push(posted);
    return posted;
  }

  message(chat: string, ts?: string): Message | undefined {
    const messages = this.conversations.get(chat)?.messages ?? [];
    return [...messages, ...this.ephemerals].find((each) => each.ts === ts && each.chat === chat);
  }
}

export const slackIdOf = (user: FakeUser): string => user.id.slice(`${TEAM}:`.length);

export function viewOf(message: Message): FakeMessage {
  const { text, live, buttons } = display(message);
  return {
    id: message.ts,
    chat: message.chat,
    text: [text, ...message.files.map(({ title }) => title)].filter(Boolean).join('\n'),
    buttons: buttons.map(({ label, data }) => ({ label, data })),
    files: message.files.map(({ name, bytes }) => ({ name, bytes: bytes ?? Buffer.alloc(0) })),
    live,
    ...(message.thread && { thread: message.thread }),
    edits: message.edits,
  };
}
