// The libraries' errors hold the request, and so a card's text or an interaction's token. None is passed on.
import { DiscordAPIError, HTTPError, RateLimitError } from '@discordjs/rest';
import { ChatFailure, type FailureKind } from '@holdpoint/cards';

export const WRONG_TOKEN =
  'Discord does not accept HOLDPOINT_DISCORD_TOKEN. Reset the token on the Bot page of the Developer Portal, and set the new one.';

export const MAY_NOT_REPLY =
  'The bot may not reply in that Discord channel. Give it Read Message History there.';

const TOO_FAST_WAIT_MS = 30_000;
const SHORTEST_WAIT_MS = 50;

const BY_CODE: Record<number, [FailureKind, string] | undefined> = {
  10003: ['unreachable', 'Discord has no such channel. Check HOLDPOINT_DISCORD_CHANNELS.'],
  10008: ['gone', 'The message was deleted in Discord.'],
  10013: ['unreachable', 'Discord has no such user.'],
  10015: ['gone', 'Discord no longer takes answers to that interaction.'],
  10062: ['gone', 'The three seconds in which Discord takes an acknowledgement had passed.'],
  30046: ['rate_limited', 'Discord is limiting edits of old messages.'],
  40003: ['rate_limited', 'Discord is limiting new direct messages.'],
  40058: [
    'unreachable',
    'That Discord channel is a forum. Name a text channel in HOLDPOINT_DISCORD_CHANNELS.',
  ],
  40060: [
    'misconfigured',
    'Another program answered a Discord interaction first. Give each Holdpoint a bot of its own.',
  ],
  50001: ['unreachable', 'The bot cannot see that Discord channel. Give it View Channel there.'],
  50005: ['gone', 'The message was sent by another Discord bot.'],
  50007: [
    'unreachable',
    'This person has blocked the Discord bot, or takes no direct messages from members of its server.',
  ],
  50008: [
    'unreachable',
    'That Discord channel takes no messages, as a category does. Name a text channel in HOLDPOINT_DISCORD_CHANNELS.',
  ],
  50013: [
    'unreachable',
    'The bot lacks a permission in that Discord channel. Give it Send Messages, Attach Files and Read Message History.',
  ],
  50027: ['gone', 'Discord no longer takes answers to that interaction.'],
  50083: ['unreachable', 'That Discord thread is archived. Use a text channel for cards.'],
  50278: [
    'unreachable',
    'This person shares no Discord server with the bot. Invite them to one that it is in.',
  ],
  160002: ['refused', MAY_NOT_REPLY],
};

export function failureOf(error: unknown): ChatFailure {
  if (error instanceof RateLimitError) {
    const retryAfterMs = Math.ceil(Math.max(error.retryAfter, SHORTEST_WAIT_MS));
    return new ChatFailure('rate_limited', 'Discord is limiting the bot.', {
      retryAfterMs,
      isGlobal: error.global,
    });
  }
  if (error instanceof DiscordAPIError) return refusalOf(error.status, Number(error.code) || 0);
  if (error instanceof HTTPError)
    return new ChatFailure('outage', `Discord answered with HTTP ${error.status}.`);
  const { code } = error as { code?: unknown };
  const cause = typeof code === 'string' && /^[A-Z_]+$/.test(code) ? code : 'no answer in time';
  return new ChatFailure('outage', `Discord could not be reached (${cause}).`);
}

function refusalOf(status: number, code: number): ChatFailure {
  const [kind, message] = BY_CODE[code] ?? [];
  if (kind && message)
    return new ChatFailure(kind, message, kind === 'rate_limited' ? { retryAfterMs: TOO_FAST_WAIT_MS } : {});
  if (status === 401) return new ChatFailure('misconfigured', WRONG_TOKEN);
  if (status === 408) return new ChatFailure('outage', 'Discord answered with HTTP 408.');
  // With no code of Discord's, the answer came from something in between, or from another server.
  if (code === 0 && status !== 400 && status !== 413) return notDiscord(`HTTP ${status}`);
  return status === 403
    ? new ChatFailure('unreachable', `Discord does not let the bot do that there (error ${code}).`)
    : new ChatFailure('refused', `Discord did not take the message (HTTP ${status}, error ${code}).`);
}

export const notDiscord = (answer: string): ChatFailure =>
  new ChatFailure(
    'misconfigured',
    `The answer (${answer}) is not from Discord's API. Check HOLDPOINT_DISCORD_API_URL, and any proxy on the way.`,
  );
