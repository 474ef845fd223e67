import { type Command, Commands, MessageBody, parse, Recipient } from './bodies';
import { type Channels, type Message, wireOf } from './channels';
import { Refusal } from './errors';
import type { Gateway } from './gateway';
import type { Interactions } from './interactions';
import type { Call, Route } from './rest';

export interface Discord {
  application: { id: string; bot: object };
  commands: Command[];
  channels: Channels;
  interactions: Interactions;
  gateway: Gateway;
  gatewayUrl: string;
}

export const routesOf = (discord: Discord): Route[] => [
  ...applicationRoutes(discord),
  ...channelRoutes(discord),
  ...interactionRoutes(discord),
];

const applicationRoutes = (discord: Discord): Route[] => [
  { method: 'GET', path: '/applications/@me', handle: () => discord.application },
  {
    method: 'GET',
    path: '/gateway/bot',
    handle: () => ({
      url: discord.gatewayUrl,
      shards: 1,
      session_start_limit: {
        total: 1000,
        remaining: discord.gateway.identifiesLeft,
        reset_after: 14_400_000,
        max_concurrency: 1,
      },
    }),
  },
  {
    method: 'PUT',
    path: '/applications/{application_id}/commands',
    handle({ ids: [id], body }) {
      if (id !== discord.application.id) throw new Refusal(50001, 'it is not this application');
      discord.commands = parse(Commands, body);
      return discord.commands;
    },
  },
];

function channelRoutes({ channels, application }: Discord): Route[] {
  const chatOf = ({ ids: [chat] }: Call) => chat;
  const wire = (message: Message) => wireOf(message, application.bot);
  const one = '/channels/{channel_id}/messages/{message_id}';
  return [
    {
      method: 'POST',
      path: '/users/@me/channels',
      handle({ body }) {
        const { recipient_id: user } = parse(Recipient, body);
        const [id, channel] = [...channels.byId].find(([, { recipient }]) => recipient === user) ?? [];
        if (!channel) throw new Refusal(10013);
        if (channel.error === 40003) throw new Refusal(40003);
        return { id, type: 1 };
      },
    },
    {
      method: 'POST',
      path: '/channels/{channel_id}/messages',
      kind: 'send',
      chatOf,
      handle: ({ ids: [chat], body, files }) => wire(channels.send(chat, parse(MessageBody, body), files)),
    },
    {
      method: 'GET',
      path: '/channels/{channel_id}/messages',
      chatOf,
      handle: ({ ids: [chat], query }) =>
        channels.history(chat, query.get('before'), Number(query.get('limit') ?? 50)).map(wire),
    },
    {
      method: 'PATCH',
      path: one,
      kind: 'edit',
      chatOf,
      handle: ({ ids, body }) => wire(channels.edit(channels.find(...ids), parse(MessageBody, body))),
    },
    {
      method: 'DELETE',
      path: one,
      chatOf,
      handle: ({ ids }) => void channels.messages.delete(channels.find(...ids).id),
    },
  ];
}

function interactionRoutes({ interactions, application }: Discord): Route[] {
  const shared = {
    isExempt: true,
    chatOf: ({ ids: [, token] }: Call) => interactions.byToken.get(token)?.chat,
  };
  const wire = (message: Message) => wireOf(message, application.bot);
  const tokenOf = ([id, token]: Call['ids']) => {
    if (id !== application.id) throw new Refusal(10015, 'it is not this application');
    return token;
  };
  const webhook = '/webhooks/{webhook_id}/{webhook_token}';
  return [
    {
      ...shared,
      method: 'POST',
      path: '/interactions/{interaction_id}/{interaction_token}/callback',
      kind: 'acknowledge',
      handle: ({ ids, body }) => interactions.acknowledge(...ids, body),
    },
    {
      ...shared,
      method: 'POST',
      path: webhook,
      handle: ({ ids, body }) => wire(interactions.followUp(tokenOf(ids), parse(MessageBody, body))),
    },
    {
      ...shared,
      method: 'PATCH',
      path: `${webhook}/messages/@original`,
      handle: ({ ids, body }) => wire(interactions.editOriginal(tokenOf(ids), parse(MessageBody, body))),
    },
    {
      ...shared,
      method: 'DELETE',
      path: `${webhook}/messages/@original`,
      handle: ({ ids }) => interactions.deleteOriginal(tokenOf(ids)),
    },
  ];
}
