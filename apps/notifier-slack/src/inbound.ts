// What people do, read out of Slack's envelopes.
import type { Account, Said, Tap } from '@holdpoint/cards';
import { z } from 'zod';
import { readForm } from './form';
import type { Envelope } from './socket-mode';

/** Where an answer for one person goes. */
export interface Origin {
  chat: string;
  user: string;
  thread?: string;
  /** Needed where the bot may not be in the chat: for a command, and for a button on a command's answer. */
  responseUrl?: string;
}

export type Inbound =
  | { type: 'tap'; tap: Tap; origin: Origin; trigger?: string }
  | { type: 'said'; said: Said; origin: Origin; eventId?: string; isCommand?: boolean };

const Id = z.string().regex(/^[\w.-]{1,45}$/);
const optional = z.string().optional();
const Actor = z.object({
  team: z.object({ id: Id }).nullish(),
  user: z.object({ id: Id, team_id: Id.optional(), username: optional, name: optional }),
});

const ButtonTap = Actor.extend({
  type: z.literal('block_actions'),
  trigger_id: optional,
  response_url: optional,
  channel: z.object({ id: Id }).optional(),
  container: z.object({ channel_id: Id, message_ts: Id, is_ephemeral: z.boolean() }).partial().default({}),
  message: z.object({ ts: Id, thread_ts: Id, subtype: z.string() }).partial().default({}),
  actions: z.tuple([z.object({ value: z.string() })]),
});

const FormSubmission = Actor.extend({ type: z.literal('view_submission'), view: z.unknown() });

const Command = z.object({
  command: z.string(),
  text: z.string().default(''),
  team_id: Id,
  user_id: Id,
  user_name: optional,
  channel_id: Id,
  response_url: optional,
});

const MessageEvent = z.object({
  team_id: Id,
  event_id: optional,
  event: z.object({
    type: z.literal('message'),
    // Any other is an edit, a deletion or a notice. An edit to "yes" must not approve.
    subtype: z.enum(['thread_broadcast', 'file_share']).optional(),
    bot_id: z.null().optional(),
    channel: Id,
    channel_type: optional,
    user: Id,
    user_team: Id.optional(),
    user_profile: z.object({ name: optional }).optional(),
    text: z.string().min(1),
    ts: z.coerce.number().optional().catch(undefined),
    thread_ts: Id.optional(),
  }),
});

/** Undefined for everything that is not for us. `bot` is the bot's own user id. */
export function inboundOf(
  { type, body, retry_num: retries = 0 }: Envelope,
  bot: string,
): Inbound | undefined {
  if (type === 'interactive') return buttonTap(body) ?? formSubmission(body);
  if (type === 'slash_commands') return command(body, bot);
  return type === 'events_api' ? message(body, bot, retries > 0) : undefined;
}

/** A user id alone is not promised to be unique across the workspaces of a shared channel. */
const accountOf = (team: string, user: string, name = user): Account => ({
  id: `${team}:${user}`,
  name: name.slice(0, 200),
});

export const userOf = (accountId: string): string => accountId.slice(accountId.indexOf(':') + 1);

function actorOf({ team, user }: z.infer<typeof Actor>): Account | undefined {
  const home = user.team_id ?? team?.id;
  return home ? accountOf(home, user.id, user.username ?? user.name) : undefined;
}

function buttonTap(body: unknown): Inbound | undefined {
  const { data } = ButtonTap.safeParse(body);
  if (!data) return undefined;
  const { container, message } = data;
  const account = actorOf(data);
  const chat = container.channel_id ?? data.channel?.id;
  const ts = container.message_ts ?? message.ts;
  if (!account || !chat || !ts) return undefined;
  const isOnlyInThread = message.thread_ts !== ts && message.subtype !== 'thread_broadcast';
  return {
    type: 'tap',
    tap: { account, chat, message: ts, data: data.actions[0].value },
    origin: {
      chat,
      user: data.user.id,
      thread: isOnlyInThread ? message.thread_ts : undefined,
      responseUrl: container.is_ephemeral ? data.response_url : undefined,
    },
    trigger: data.trigger_id,
  };
}

function formSubmission(body: unknown): Inbound | undefined {
  const { data } = FormSubmission.safeParse(body);
  const account = data && actorOf(data);
  const form = readForm(data?.view);
  if (!account || !form) return undefined;
  const { thread, responseUrl, ...tap } = form;
  const origin = { chat: tap.chat, user: data.user.id, thread, responseUrl };
  return { type: 'tap', tap: { ...tap, account }, origin };
}

function command(body: unknown, bot: string): Inbound | undefined {
  const { data } = Command.safeParse(body);
  if (!data) return undefined;
  const { channel_id: chat, user_id: user } = data;
  const words = asTyped(data.text, bot);
  const text =
    data.command === '/holdpoint' ? `/${words.replace(/^\//, '') || 'help'}` : `${data.command} ${words}`;
  return {
    type: 'said',
    // Slack does not say whom a direct message is with, and a command can be typed in any of them.
    said: {
      account: accountOf(data.team_id, user, data.user_name),
      chat,
      isPrivate: false,
      text: text.trim(),
    },
    origin: { chat, user, responseUrl: data.response_url },
    isCommand: true,
  };
}

function message(body: unknown, bot: string, isLate: boolean): Inbound | undefined {
  const { data } = MessageEvent.safeParse(body);
  if (!data || data.event.user === bot) return undefined;
  const { channel: chat, user, thread_ts: thread, ...event } = data.event;
  const isPrivate = event.channel_type ? event.channel_type === 'im' : chat.startsWith('D');
  // Slack sends all of a channel's talk. Only a task's thread can be for us.
  if (!isPrivate && !thread) return undefined;
  const account = accountOf(event.user_team ?? data.team_id, user, event.user_profile?.name);
  // A retry can come minutes late. A first try was typed just now, whatever Slack's clock and ours make of that.
  const at = isLate && event.ts ? new Date(event.ts * 1000) : undefined;
  return {
    type: 'said',
    said: { account, chat, isPrivate, text: asTyped(event.text, bot), thread, at },
    origin: { chat, user, thread },
    eventId: data.event_id,
  };
}

/** Undoes what Slack does to typed text: entities, and the brackets round links and mentions. */
export function asTyped(text: string, bot: string): string {
  return text
    .replace(/<([^<>|]+)(?:\|([^<>]*))?>/g, (_, target: string, label?: string) => {
      if (target === `@${bot}`) return '';
      if (/^[@#]/.test(target)) return label ? `${target[0]}${label}` : target;
      if (target.startsWith('!')) return label ?? `@${target.slice(1)}`;
      if (!label) return target;
      // Slack puts a scheme before a bare host or address. Any other label hides where it leads.
      const isBare = label === target || label === target.replace(/^[a-z]+:(\/\/)?/, '');
      return isBare ? label : `${label} (${target})`;
    })
    .replaceAll('&lt;', '<')
    .replaceAll('&gt;', '>')
    .replaceAll('&amp;', '&')
    .trim();
}
