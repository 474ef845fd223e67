import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { type FakeChat, Faults } from '../chat';
import { People } from './people';
import { Rates } from './rates';
import { type DisconnectReason, type Envelope, SocketMode } from './socket-mode';
import type { Calls } from './calls';
import { APP_TOKEN, BOT_TOKEN, WebApi } from './web-api';
import { HISTORY_SCOPE, slackIdOf, TEAM, viewOf, Workspace } from './workspace';

const EVERY_SCOPE = ['chat:write', 'commands', 'files:write', 'im:write', ...Object.values(HISTORY_SCOPE)];

export interface FakeSlack extends FakeChat {
  /** Each scope that a call or an event has needed so far. */
  readonly usedScopes: ReadonlySet<string>;
  /** Each envelope that was not acknowledged within three seconds. */
  readonly unacknowledged: Envelope[];
  /** The error that a method gives for as long as it is in here, such as `token_revoked`. */
  readonly errors: Map<string, string>;

  addPrivateChannel(): string;
  /** From now on, calls about that chat get this error. */
  closeChat(chat: string, error: 'channel_not_found' | 'not_in_channel' | 'is_archived'): void;
  /** Sends a `message` event with these fields, such as a bot's or an edit's. */
  sendEvent(chat: string, fields: object): void;
  /** Sends every connection a `disconnect` frame, and ends it ten seconds later. */
  disconnect(reason: DisconnectReason): void;
  /** Ends every connection without a word. */
  dropSockets(): void;
}

export interface FakeSlackOptions {
  /** What the bot token may do. All that the fake knows, unless given. */
  scopes?: readonly string[];
  /** Also hold each method to its calls a minute. The limit on posts in one chat always holds. */
  hasTiers?: boolean;
  /** How many times faster than real time its allowances fill. */
  speed?: number;
}

/** Slack's Web API and Socket Mode on loopback. */
export async function fakeSlack(options: FakeSlackOptions = {}): Promise<FakeSlack> {
  const calls: Calls = { requests: [], violations: [], faults: new Faults() };
  const workspace = new Workspace(options.scopes ?? EVERY_SCOPE);
  const server = createServer({ keepAliveTimeout: 60_000 });
  const sockets = new SocketMode(server, calls);
  const api = new WebApi(workspace, sockets, new Rates(options.hasTiers ?? false, options.speed ?? 1), calls);
  server.on('request', (request, response) => {
    api.serve(request, response).catch((error: unknown) => {
      // A client that is killed leaves half a request.
      if (request.complete) calls.violations.push(`${request.url}: ${String(error)}`);
      response.destroy();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const people = new People(workspace, sockets, origin);
  const closeChat = (chat: string, error: string) => {
    workspace.conversation(chat).error = error;
  };

  return {
    ...calls,
    platform: 'slack',
    env: {
      HOLDPOINT_SLACK_BOT_TOKEN: BOT_TOKEN,
      HOLDPOINT_SLACK_APP_TOKEN: APP_TOKEN,
      HOLDPOINT_SLACK_API_URL: `${origin}/api/`,
    },
    get receivers() {
      return sockets.open.length;
    },
    usedScopes: workspace.usedScopes,
    unacknowledged: sockets.unacknowledged,
    errors: api.errors,

    addUser(name) {
      const id = workspace.newId('U');
      const user = { id: `${TEAM}:${id}`, name, chat: workspace.addConversation('im') };
      workspace.users.set(id, user);
      return user;
    },
    addChannel: () => workspace.addConversation('channel'),
    addPrivateChannel: () => workspace.addConversation('group'),
    block: (user) => closeChat(user.chat, 'channel_not_found'),
    closeChat,

    say: (user, text, where) => people.say(user, text, where),
    tap: (user, message, label) => people.tap(user, message, label),
    fill: (user, text) => people.fill(user, text),
    sendEvent: (chat, fields) => people.event(chat, fields),
    disconnect: (reason) => sockets.disconnect(reason),
    dropSockets: () => sockets.drop(),

    messages: (chat) => workspace.conversations.get(chat)?.messages.map(viewOf) ?? [],
    answers: (user) => workspace.ephemerals.filter(({ onlyFor }) => onlyFor === slackIdOf(user)).map(viewOf),

    async stop() {
      sockets.stop();
      server.close();
      server.closeAllConnections();
      await once(server, 'close');
    },
  };
}
