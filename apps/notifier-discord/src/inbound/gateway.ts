import { setTimeout as delay } from 'node:timers/promises';
import { GatewayCloseCodes, type GatewayDispatchPayload, GatewayIntentBits } from '@discordjs/core';
import { type SessionInfo, WebSocketManager, WebSocketShardEvents } from '@discordjs/ws';
import { ChatFailure } from '@holdpoint/cards';
import type { DiscordApi } from '../discord-api';
import { WRONG_TOKEN } from '../failures';

/** Discord resets the token of a bot that starts more than 1,000 sessions in a day. */
const SPARE_SESSIONS = 10;
const CONNECT_TIMEOUT_MS = 15_000;
const CLOSE_WAIT_MS = 1_000;

/** Neither is privileged. Without Message Content, the bot reads only what is said to it. */
const INTENTS = GatewayIntentBits.DirectMessages | GatewayIntentBits.GuildMessages;

const TOO_MANY_SERVERS =
  'The Discord bot is in too many servers for one connection. Give Holdpoint a bot of its own.';
const OUT_OF_DATE = "Discord's gateway no longer takes this API version or these intents. Upgrade Holdpoint.";
const FATAL_CLOSES: Record<number, string | undefined> = {
  [GatewayCloseCodes.AuthenticationFailed]: WRONG_TOKEN,
  [GatewayCloseCodes.InvalidShard]: TOO_MANY_SERVERS,
  [GatewayCloseCodes.ShardingRequired]: TOO_MANY_SERVERS,
  [GatewayCloseCodes.InvalidAPIVersion]: OUT_OF_DATE,
  [GatewayCloseCodes.InvalidIntents]: OUT_OF_DATE,
  [GatewayCloseCodes.DisallowedIntents]:
    'Discord has disallowed the intents that the bot asks for: Direct Messages and Guild Messages. Check the Bot page of the Developer Portal.',
};

/**
 * Holds one gateway session until `signal` aborts. The library resumes it after a dropped socket, and Discord then
 * replays what was missed. A session that is lost ends in an error instead: left alone, the library would start
 * new ones without counting them.
 */
export async function holdSession(
  discord: DiscordApi,
  onEvent: (event: GatewayDispatchPayload) => void,
  signal: AbortSignal,
): Promise<void> {
  let session: SessionInfo | null = null;
  let isOpen = false;
  let isOver = false;
  let end: (failure?: ChatFailure) => void;
  const ended = new Promise<ChatFailure | undefined>((resolve) => (end = resolve));
  const lose = () => end(new ChatFailure('outage', "The connection to Discord's gateway was lost."));

  const manager = new WebSocketManager({
    token: discord.token,
    rest: discord.rest,
    intents: INTENTS,
    shardCount: 1,
    handshakeTimeout: CONNECT_TIMEOUT_MS,
    helloTimeout: 2 * CONNECT_TIMEOUT_MS,
    // The library ignores `destroy` between two sockets. It asks this before each, so no answer means no socket.
    retrieveSessionInfo: () => (isOver ? new Promise(() => undefined) : session),
    updateSessionInfo(_shard, next) {
      session = next;
      if (!next) lose();
    },
  });
  const close = () => Promise.resolve(manager.destroy()).catch(() => undefined);
  manager.on(WebSocketShardEvents.Dispatch, onEvent);
  // Each error comes with a close code, which says more.
  manager.on(WebSocketShardEvents.Error, () => undefined);
  manager.on(WebSocketShardEvents.Closed, (code) => {
    isOpen = false;
    const fault = FATAL_CLOSES[code];
    if (fault) end(new ChatFailure('misconfigured', fault));
  });
  manager.on(WebSocketShardEvents.Hello, () => {
    isOpen = true;
    // `destroy` would abandon a socket that is still opening, so such a one is closed here.
    if (isOver) setImmediate(() => void close());
  });

  await checkSessionsLeft(discord, manager);
  if (signal.aborted) return;
  const stop = () => end();
  signal.addEventListener('abort', stop);
  manager.connect().catch(lose);
  const failure = await ended;
  isOver = true;
  signal.removeEventListener('abort', stop);
  if (failure) throw failure;
  if (isOpen) await Promise.race([close(), delay(CLOSE_WAIT_MS, undefined, { ref: false })]);
}

async function checkSessionsLeft(discord: DiscordApi, manager: WebSocketManager): Promise<void> {
  const { session_start_limit: limit } = await discord.call(() => manager.fetchGatewayInformation());
  if (limit.remaining > SPARE_SESSIONS) return;
  throw new ChatFailure(
    'misconfigured',
    `The Discord bot has used up the day's connections, and gets more in ${Math.ceil(limit.reset_after / 60_000)} minutes. Look for a program that keeps restarting with its token.`,
  );
}
