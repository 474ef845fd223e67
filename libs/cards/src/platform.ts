// What a notifier provides, and what it calls. Everything else is this library's job.
import type { Bot, ChatAccount, PushSubscription } from '@holdpoint/contracts';
import type { Card } from './card/model';

export interface Destination {
  chat: string;
  /** The id of a thread's first message. Only where the platform `hasThreads`. */
  thread?: string;
  /** A person's email address, or what `devices.admit` returned. */
  address?: string;
}

export interface Posted {
  chat: string;
  message: string;
}

export interface SendOptions {
  /** At most 25 URL-safe characters, the same on every try of one message: a nonce, or a tag for `find`. */
  key: string;
  /** The path of the web app's page that it is about, if there is one. */
  path?: string;
  /** A message of that chat to point at, if the platform can. Send even if it is gone. */
  replyTo?: string;
  /** It wants someone's attention. Otherwise send it without a push, if the platform can. */
  isUrgent: boolean;
  /** Open the keyboard on a reply to it. Only where the platform has no forms. */
  wantsReply?: boolean;
}

export interface Upload {
  /** ASCII letters, digits, `-` and an extension. */
  name: string;
  type: 'image/png' | 'image/jpeg' | 'image/webp' | 'text/plain';
  /** At most 8 MiB. */
  bytes: Buffer;
  /** One line of at most 200 UTF-16 units. As untrusted as any span. */
  caption: string;
}

/** One of the cards that a message gathers. */
export interface Notice {
  card: Card;
  path: string;
}

/** `burst` calls may come at once, and then one in each `everyMs`. */
export interface Pace {
  everyMs: number;
  burst: number;
}

/**
 * A platform that can only send. It gets each card once, with no buttons, while its gate waits, and learns how that
 * ended only if it can `withdraw`. A send whose answer was lost is repeated with the same key.
 *
 * Each call makes one attempt, with a time-out, and throws a `ChatFailure`: turn the client
 * library's own retries and queues off, because pacing and retrying are done here. Ids are opaque strings.
 */
export interface NoticePlatform {
  /** Of all calls together. */
  readonly pace: Pace;
  paceOf(chat: string): Pace;

  /**
   * Renders the card and says whether the result, after escaping, is within every limit of a send and of an edit.
   * Pure and quick: it is called a dozen times to cut one card. It must accept any card whose text is under
   * 1,000 UTF-16 units in 20 blocks, unless escaping makes it larger.
   */
  fits(card: Card): boolean;

  /** Resolves to the message's id. Where the platform gives none, the key will do. */
  send(destination: Destination, card: Card, options: SendOptions): Promise<string>;
  /** Asked before a send is repeated whose first try may have worked. Resolves to that message's id, if it did. */
  find?(destination: Destination, key: string, since: Date): Promise<string | undefined>;

  /** For a platform where each message is a nuisance. A chat's first card waits `forMs` for others to join it. */
  readonly gathering?: {
    forMs: number;
    send(destination: Destination, notices: Notice[], key: string): Promise<void>;
  };
  /** Takes back a card whose gate waits for that person no longer. `card` says why, with none of the request. */
  withdraw?(destination: Destination, card: Card, options: SendOptions): Promise<void>;
  /** For a platform that browsers subscribe to. */
  readonly devices?: {
    publicKey: string;
    /** Resolves to the address to store for that chat, sealed. Throws a `ProblemError` if it will not do. */
    admit(chat: string, subscription: PushSubscription): Promise<string>;
  };
}

/** One that can also edit what it sent, and hear what people do. */
export interface ChatPlatform extends NoticePlatform {
  /** How many rows of buttons a message may have. At least 5. */
  readonly buttonRows: number;
  /** Each task gets a message with a Stop button in each chat, and its cards go in that message's thread. */
  readonly hasThreads: boolean;
  /** Whether that workspace wants a settled card cut down to the line that says what happened. */
  collapsesSettled?(workspace: string): boolean;

  /** Replaces text and buttons, and pings nobody. An edit that changes nothing succeeds. */
  edit(chat: string, message: string, card: Card): Promise<void>;
  /** Posts 1 to 10 images (20 MiB in all), or one text file. Resolves to ids that `removeUpload` takes. */
  upload(destination: Destination, files: Upload[], options: SendOptions): Promise<string[]>;
  /** Takes an upload out of the chat, for an erasure. */
  removeUpload(chat: string, id: string): Promise<void>;
  /**
   * For a platform that cannot `find`: asked after a card's send was repeated. Resolves to the ids of earlier
   * messages whose text holds `gateTag`, which are then kept equal to the card. `known` are the newest on record.
   */
  findCopies?(sent: Posted, gateTag: string, known: Posted[]): Promise<string[]>;

  /** The id of the account's private chat with the bot, which it opens if need be. */
  privateChat(accountId: string): Promise<string>;
  /** How to give the bot a link code. Every replica is asked, also one that is not receiving. */
  describeBot(code: string): Promise<Omit<Bot, 'platform'>>;

  /**
   * Checks the set-up, registers `BOT_COMMANDS`, and hands over what people do until `signal` aborts. Runs on one
   * replica at a time. Log what is wrong but not fatal as a warning that names the cause and the remedy. If it
   * throws, that is logged and it is called again: soon, or after a minute for `misconfigured`.
   */
  receive(inbox: Inbox, signal: AbortSignal): Promise<void>;
}

export type Platform = NoticePlatform & Partial<ChatPlatform>;
export const isChat = (platform: Platform): platform is ChatPlatform => platform.receive !== undefined;

export type Account = Omit<ChatAccount, 'platform'>;

export interface Tap {
  account: Account;
  chat: string;
  /** The id of the message whose button it was. */
  message: string;
  data: string;
  /** What was typed into the button's form. */
  typed?: string;
}

/** A message from a person, or a slash command written out as `/name arguments`. */
export interface Said {
  account: Account;
  chat: string;
  /** It was said in the account's private chat with the bot. Elsewhere, talk that is not for us gets no answer. */
  isPrivate: boolean;
  /** As typed: unescaped, and without a mention of the bot. */
  text: string;
  /** The id of the message that it replies to. */
  replyTo?: string;
  thread?: string;
  /** When it was typed. In a thread it answers no card that was posted later. */
  at?: Date;
}

/** For the one who tapped, and nobody else. */
export interface Feedback {
  /** One line of at most 200 UTF-16 units. As untrusted as any span. */
  text: string;
  /** `done` shows on the card too, so a platform with no passing notice may leave it out. Show the others. */
  kind: 'done' | 'notice' | 'refusal';
}

/** Neither method throws. Both may take longer than three seconds, so acknowledge first, and go on if that fails. */
export interface Inbox {
  /**
   * A platform with forms first asks `formOf(data)`. If there is one it opens that at once, and calls this only
   * when the form is submitted, with the first tap's fields and `typed`.
   */
  tap(tap: Tap): Promise<Feedback>;
  /** Resolves to the answer: up to four cards, each of which fits. Show them to that account alone where possible. */
  say(said: Said): Promise<Card[]>;
}

export type FailureKind =
  /** Wait `retryAfterMs`. The call had no effect. */
  | 'rate_limited'
  /** A 5xx, a time-out or a lost connection. The call may have had its effect. Retried for as long as it lasts. */
  | 'outage'
  /** Blocked, removed, or no such chat. Reported on the gate, and not retried. */
  | 'unreachable'
  /** The message was deleted, or can no longer be edited. */
  | 'gone'
  /** The platform did not take this content. Tried once more, smaller and plain; images are left out. */
  | 'refused'
  /** The chat has a new id, in `movedTo`. */
  | 'moved'
  /** A wrong token or a missing scope. Retried slowly. */
  | 'misconfigured';

/** Its message is logged and shown on the gate: name the cause and the remedy, never a token or a card's text. */
export class ChatFailure extends Error {
  override readonly name = 'ChatFailure';

  constructor(
    readonly kind: FailureKind,
    message: string,
    /** `isGlobal` makes every chat wait. `isForGood` ends the link of a device that is unreachable. */
    readonly more: { retryAfterMs?: number; isGlobal?: boolean; movedTo?: string; isForGood?: boolean } = {},
  ) {
    super(message);
  }
}
