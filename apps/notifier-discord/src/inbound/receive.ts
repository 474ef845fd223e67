import { addAbortListener } from 'node:events';
import { type APIApplication, GatewayDispatchEvents, type GatewayDispatchPayload } from '@discordjs/core';
import type { Inbox } from '@holdpoint/cards';
import type { Logger } from '@holdpoint/service';
import type { DiscordApi } from '../discord-api';
import { Answers } from './answers';
import { holdSession } from './gateway';
import { Listener } from './listener';
import { patiently } from '../patiently';
import { SLASH_COMMANDS } from './slash-commands';

/** View Channel, Send Messages, Attach Files and Read Message History. */
const PERMISSIONS = 1024 + 2048 + 32768 + 65536;
const STOP_WAIT_MS = 3_000;

/** Checks the set-up, then hands the inbox what people do until `signal` aborts. A slow call does not hold up a stop. */
export function receive(
  discord: DiscordApi,
  inbox: Inbox,
  logger: Logger,
  signal: AbortSignal,
): Promise<void> {
  return new Promise((resolve, reject) => {
    const stopping = addAbortListener(signal, () => setTimeout(resolve, STOP_WAIT_MS).unref());
    listen(discord, inbox, logger, signal)
      .finally(() => stopping[Symbol.dispose]())
      .then(resolve, reject);
  });
}

async function listen(discord: DiscordApi, inbox: Inbox, logger: Logger, signal: AbortSignal): Promise<void> {
  const application = await discord.application();
  await prepare(discord, application, logger);

  const answers = new Answers(discord, logger);
  const listener = new Listener(application.bot?.id ?? application.id, discord, inbox, answers, logger);
  const handle = async ({ t: type, d: data }: GatewayDispatchPayload) => {
    if (type === GatewayDispatchEvents.InteractionCreate) await listener.onInteraction(data);
    if (type === GatewayDispatchEvents.MessageCreate) await listener.onMessage(data);
    if (type === GatewayDispatchEvents.Ready)
      logger.info({ invite: inviteUrl(application) }, `Connected to Discord as ${data.user.username}`);
  };
  const unfinished = new Set<Promise<unknown>>();
  const onEvent = (event: GatewayDispatchPayload) => {
    const work: Promise<unknown> = handle(event)
      .catch((err: unknown) => logger.warn({ err }, 'Someone in Discord could not be answered'))
      .finally(() => unfinished.delete(work));
    unfinished.add(work);
  };
  await holdSession(discord, onEvent, signal);
  await Promise.all(unfinished);
}

async function prepare(discord: DiscordApi, application: APIApplication, logger: Logger): Promise<void> {
  if (application.interactions_endpoint_url)
    logger.warn(
      {},
      'This Discord application has an interactions URL, so Discord sends taps and commands there and none reaches Holdpoint. Clear Interactions Endpoint URL on the General Information page of the Developer Portal.',
    );
  try {
    await patiently(() =>
      discord.call((api, options) =>
        api.applicationCommands.bulkOverwriteGlobalCommands(application.id, SLASH_COMMANDS, options),
      ),
    );
  } catch (err) {
    // Buttons do not depend on it, and Discord keeps the commands of the last start.
    logger.warn({ err }, 'The slash commands could not be registered. They still work as direct messages.');
  }
}

const inviteUrl = ({ id }: APIApplication) =>
  `https://discord.com/oauth2/authorize?client_id=${id}&scope=bot+applications.commands&permissions=${PERMISSIONS}`;
