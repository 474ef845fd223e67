// Chat accounts, and what a notifier asks of gate-service.
import { PLATFORMS } from '@holdpoint/catalogue';
import { z } from 'zod';
import type { Absence } from './absence';
import { type Command, command } from './command';
import { Id, page, Slug, text, Time } from './fields';
import { Delivery, type Gate, type Task } from './gate';
import { PageQuery } from './queries';
import { PERSON, type Route } from './route';

/** Such as `telegram`. It is recorded as `via`. */
export const Platform = z.string().regex(/^[a-z]{1,20}$/);

/** `id` is the platform's own, and never changes. `name` is only for people to recognise it by. */
export const ChatAccount = z.object({
  platform: Platform,
  id: z.string().regex(/^[\w:.-]{1,100}$/),
  name: z.string().max(200),
});
export type ChatAccount = z.infer<typeof ChatAccount>;

/** A chat account speaks for one person, in one workspace. */
export const ChatLink = z
  .object({
    id: z.string(),
    person: z.string(),
    account: ChatAccount,
    chat: z.string().describe("The account's private chat with the bot"),
    linkedAt: Time,
  })
  .meta({ id: 'ChatLink' });
export type ChatLink = z.infer<typeof ChatLink>;

export const Bot = z.object({
  platform: Platform,
  name: z.string(),
  say: z.string().describe('What to send the bot'),
  url: z.string().nullable().describe('Opens the chat, with the code filled in where the platform can'),
});
export type Bot = z.infer<typeof Bot>;

export const ChatLinkCode = z.object({
  code: z.string().describe('Good once'),
  expiresAt: Time,
  bots: z.array(Bot).describe('The bots that can take the code'),
  problems: z
    .array(z.object({ platform: Platform, detail: z.string() }))
    .describe('Why a notifier that is running has no bot here, and the remedy'),
});
export type ChatLinkCode = z.infer<typeof ChatLinkCode>;

// prettier-ignore
export const CHAT_ROUTES = {
  startChatLink: { at: 'POST /v1/chat-links', summary: 'Get a code that links a chat account to you', roles: PERSON, answer: ChatLinkCode, status: 201 },
  listChatLinks: { at: 'GET /v1/chat-links', summary: "List your chat links, or as an auditor everyone's", roles: PERSON, query: PageQuery, answer: page(ChatLink) },
  removeChatLink: { at: 'DELETE /v1/chat-links/{id}', summary: "Remove one of your chat links, or as an admin anyone's", roles: PERSON, answer: null, status: 204 },
} as const satisfies Record<string, Route>;

/** Someone's chat on one platform. A chat's id is shown on the gate, so an email address travels beside it. */
export type Recipient = Pick<ChatLink, 'person' | 'chat'> & { address?: string };

/** A task, and the links on one platform of the people who should hear of it. */
export interface Audience {
  task: Task;
  links: Recipient[];
  /** Those of them who are away, and whose cover hears of it too. */
  away?: Absence[];
}

export interface CardFacts extends Audience {
  /** As it is now, with its deliveries. `links` are its task's owner's, its named approvers' and, if it is stuck, the admins'. */
  gate: Gate;
  /** The gate's page. Null where that is a loopback address. */
  url: string | null;
  /** The task that delegated it, where that is known. */
  source: Audience | null;
}

/**
 * What one platform's notifier asks, under `holdpoint.service.gate-service.PLATFORM.*`. The broker lets only that
 * notifier send there, so the subject says what the platform is, and a payload that names another is refused.
 */
export function notifierCommands(name: string) {
  const platform = z.literal(name).default(name);
  const account = ChatAccount.extend({ platform });
  const OnPlatform = z.object({ workspace: Slug, platform });
  return {
    /** Throws `erased` for a gate whose content has been erased. */
    readCardFacts: command<CardFacts>()(
      'gate-service',
      `${name}.read-card-facts`,
      OnPlatform.extend({ gateId: Id }),
    ),
    /** `links` are the owner's. */
    readAudience: command<Audience>()(
      'gate-service',
      `${name}.read-audience`,
      OnPlatform.extend({ taskId: Id }),
    ),
    /** Every pending gate of all workspaces, a page at a time, or those `among` some of one. */
    listPending: command<{ gates: { workspace: string; gateId: string }[]; nextCursor: string | null }>()(
      'gate-service',
      `${name}.list-pending`,
      z.object({
        cursor: z.string().nullable(),
        among: z.object({ workspace: Slug, gateIds: z.array(Id) }).optional(),
      }),
    ),
    /** One that says what the last one for that platform and chat said is not logged again. */
    reportDelivery: command<object>()(
      'gate-service',
      `${name}.report-delivery`,
      z.object({ workspace: Slug, gateId: Id, delivery: Delivery.omit({ at: true }).extend({ platform }) }),
    ),
    /** Part of one of the gate's screenshots, as base64. Throws `not_found` if it cannot be had. */
    readImage: command<{ type: string; bytes: number; chunk: string }>()(
      'gate-service',
      `${name}.read-image`,
      z.object({ workspace: Slug, gateId: Id, imageId: z.string(), offset: z.int().min(0) }),
    ),

    /** Throws `invalid_request` for a code that is wrong, used or too old. Any earlier link of the account ends. */
    linkAccount: command<{ workspace: string; link: ChatLink }>()(
      'gate-service',
      `${name}.link-account`,
      z.object({ code: z.string(), account, chat: text(100) }),
    ),
    unlinkAccount: command<{ wasLinked: boolean }>()(
      'gate-service',
      `${name}.unlink-account`,
      z.object({ account }),
    ),
    /**
     * One HTTP exchange on `/v1/gates`, `/v1/tasks` or `/v1/me`, as the person whom the account is linked to. So a tap
     * is authorised as any other request is. An account with no link gets 401, and its attempt to decide is logged.
     */
    callAsAccount: command<{ status: number; body: string }>()(
      'gate-service',
      `${name}.call-as-account`,
      z.object({
        account,
        method: z.enum(['GET', 'POST', 'DELETE']),
        path: z.string().regex(/^\/v1\/(gates|tasks|me)(\/[a-z0-9]{1,64}){0,3}(\?|$)/),
        body: z.string().optional(),
      }),
    ),
    /** Logs an attempt that a notifier refused before it became a decision, such as a stranger's pick of an option. */
    reportRefusal: command<object>()(
      'gate-service',
      `${name}.report-refusal`,
      z.object({ account, gateId: Id }),
    ),
  };
}
export type NotifierCommands = ReturnType<typeof notifierCommands>;

/** `code` only marks the place of a link code. A notifier that knew one could link any account to its holder. */
export const describeBot = (platform: string) =>
  command<Bot>()(`notifier-${platform}`, 'describe-bot', z.object({ code: z.string() }));

/** Posts the text to a chat once, unchanged and in monospace. Throws if the platform did not take it. */
export const postText = (platform: string) =>
  command<object>()(`notifier-${platform}`, 'post-text', z.object({ chat: text(100), text: text(1500) }));

export const NOTIFIER_COMMANDS = new Map(PLATFORMS.map((name) => [name, notifierCommands(name)]));

export const CHAT_COMMANDS: Record<`holdpoint.${string}`, Command> = Object.fromEntries(
  PLATFORMS.flatMap((name) => [
    ...Object.values(NOTIFIER_COMMANDS.get(name)!),
    describeBot(name),
    postText(name),
  ]).map((each) => [each.subject, each]),
);
