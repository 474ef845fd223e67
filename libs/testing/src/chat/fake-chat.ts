// What each platform's strict fake offers, so that one behaviour suite can drive all three.
import type { Faults } from './faults';
import type { FakeRequest } from './request';

export interface FakeUser {
  /** The platform's id of the account, as the notifier reports it. */
  id: string;
  name: string;
  /** The private chat with the bot. */
  chat: string;
}

/** One of the bot's messages at one moment, as a person sees it. */
export interface FakeMessage {
  id: string;
  chat: string;
  /** Every visible word, with markup and escaping taken off as the platform would. Captions too. */
  text: string;
  buttons: { label: string; data: string }[];
  files: { name: string; bytes: Buffer }[];
  /** Each mention, command, link or preview that the platform would bring to life: its text, or a link's address. */
  live: string[];
  thread?: string;
  edits: number;
}

/** A local server that the platform's real client library talks to. It enforces the limits and gives the errors. */
export interface FakeChat {
  readonly platform: 'telegram' | 'discord' | 'slack';
  /** Turns the notifier on and points it here. Every variable whose name ends in `_TOKEN` is checked. */
  readonly env: Record<string, string>;
  /** How many notifiers are polling or connected. */
  readonly receivers: number;
  /** Every HTTP call so far, also those that failed. */
  readonly requests: FakeRequest[];
  /** Each call that only a bug would make: past a limit, malformed, acknowledged twice, or against the API's schema. */
  readonly violations: string[];
  readonly faults: Faults;

  addUser(name: string): FakeUser;
  /** A chat that the bot and every user are in. Returns its id. */
  addChannel(): string;
  /** From now on, calls about the user's private chat get the platform's error for a bot that is not welcome. */
  block(user: FakeUser): void;

  /**
   * Says it in the user's private chat, or in `chat`. Text that starts with `/` goes as the platform's slash command.
   * `replyTo` makes it a reply to that message or, where there are threads, puts it in that message's thread.
   * This and the next two wait until a notifier is connected, if the platform would otherwise lose the event.
   */
  say(user: FakeUser, text: string, where?: { chat?: string; replyTo?: FakeMessage }): Promise<void>;
  /** Taps the button with that label in `message`, which may be an old view whose buttons have since gone. */
  tap(user: FakeUser, message: FakeMessage, label: string): Promise<void>;
  /** Waits until the user's last tap has opened a form, or a prompt for a reply, and answers it. */
  fill(user: FakeUser, text: string): Promise<void>;

  /** The bot's messages that everyone in the chat can see, oldest first, with those in threads. Copies. */
  messages(chat: string): FakeMessage[];
  /**
   * What the bot has said to the user in answer to a tap or a command, oldest first: passing notices and ephemeral
   * messages. An answer that went as an ordinary message into the private chat may be in `messages` instead.
   */
  answers(user: FakeUser): FakeMessage[];

  stop(): Promise<void>;
}
