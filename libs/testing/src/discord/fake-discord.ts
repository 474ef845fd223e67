import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { FakeChat, FakeMessage, FakeRequest, FakeUser } from '../chat';
import { Faults } from '../chat/faults';
import { eventually } from '../eventually';
import type { Command } from './bodies';
import { Channels, wireOf } from './channels';
import { Clock } from './clock';
import type { ErrorCode } from './errors';
import { Gateway, INTENT } from './gateway';
import { INTERACTION, type Interaction, Interactions } from './interactions';
import { Rest } from './rest';
import { routesOf } from './routes';
import { slashCommand } from './slash-command';

export async function fakeDiscord({ speed = 1 } = {}): Promise<FakeDiscord> {
  const server = createServer({ keepAliveTimeout: 60_000 }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return new FakeDiscord(server, speed);
}

/** Discord's REST API and gateway on a loopback port, with one application and one server. */
export class FakeDiscord implements FakeChat {
  readonly platform = 'discord';
  readonly env: { HOLDPOINT_DISCORD_TOKEN: string; HOLDPOINT_DISCORD_API_URL: string };
  readonly requests: FakeRequest[] = [];
  readonly violations: string[] = [];
  readonly faults = new Faults();
  readonly clock = new Clock();
  readonly channels = new Channels(this.clock);
  readonly interactions = new Interactions(this.channels, this.clock);
  readonly gateway: Gateway;
  readonly gatewayUrl: string;
  readonly token = ['fake', randomBytes(4).toString('hex'), randomBytes(20).toString('hex')].join('.');
  readonly application = {
    id: this.clock.snowflake(),
    name: 'Holdpoint',
    bot: { id: this.clock.snowflake(), username: 'holdpoint', bot: true },
    /** While it is set, no interaction comes over the gateway. */
    interactions_endpoint_url: null as string | null,
  };
  commands: Command[] = [];
  private readonly serverId = this.clock.snowflake();
  private readonly lastTaps = new Map<string, Interaction>();

  constructor(
    private readonly server: Server,
    /** How many times faster than real time its rate limits reset. */
    readonly speed: number,
  ) {
    const address = `127.0.0.1:${(server.address() as AddressInfo).port}`;
    this.env = { HOLDPOINT_DISCORD_TOKEN: this.token, HOLDPOINT_DISCORD_API_URL: `http://${address}/api` };
    this.gatewayUrl = `ws://${address}`;
    this.gateway = new Gateway(server, {
      token: this.token,
      violations: this.violations,
      ready: () => ({
        user: this.application.bot,
        application: { id: this.application.id },
        resume_gateway_url: this.gatewayUrl,
      }),
    });
    const rest = new Rest(this, routesOf(this));
    server.on('request', (request, response) => {
      rest.serve(request, response).catch((error: Error) => {
        if (request.complete) this.violations.push(`The fake failed: ${error.stack}`);
        response.destroy();
      });
    });
  }

  get receivers(): number {
    return this.gateway.receivers;
  }

  addUser(name: string): FakeUser {
    const id = this.clock.snowflake();
    return { id, name, chat: this.channels.add({ recipient: id }) };
  }

  addChannel(): string {
    return this.channels.add({});
  }

  block(user: FakeUser): void {
    this.failIn(user.chat, 50007);
  }

  /** From now on, calls about that chat get that error. */
  failIn(chat: string, error: ErrorCode): void {
    this.channels.byId.set(chat, { ...this.channels.byId.get(chat), error });
  }

  /** A reply mentions the bot unless `isPinging` is false, and in a channel only a mention lets it read the text. */
  async say(
    user: FakeUser,
    text: string,
    where: { chat?: string; replyTo?: FakeMessage; isPinging?: boolean } = {},
  ): Promise<void> {
    await this.connected();
    const { replyTo, chat = replyTo?.chat ?? user.chat, isPinging = true } = where;
    const isPrivate = chat === user.chat;
    const command = slashCommand(text, this.commands, isPrivate ? 1 : 0);
    if (command) return void this.interact(user, { type: INTERACTION.command, chat }, command);

    const { bot } = this.application;
    const isMention = (replyTo && isPinging) || text.includes(`<@${bot.id}>`);
    const message = {
      id: this.clock.snowflake(),
      type: replyTo ? 19 : 0,
      channel_id: chat,
      guild_id: isPrivate ? undefined : this.serverId,
      author: { id: user.id, username: user.name },
      mentions: isMention ? [bot] : [],
      message_reference: replyTo && { type: 0, message_id: replyTo.id, channel_id: chat },
      referenced_message: replyTo && this.wire(replyTo.id),
    };
    this.gateway.dispatch('MESSAGE_CREATE', (intents) => {
      if (!(intents & (isPrivate ? INTENT.directMessages : INTENT.serverMessages))) return undefined;
      return { ...message, content: isPrivate || isMention || intents & INTENT.content ? text : '' };
    });
  }

  async tap(user: FakeUser, { id, chat, buttons }: FakeMessage, label: string): Promise<void> {
    const button = buttons.find((each) => each.label === label);
    if (!button)
      throw new Error(`No button "${label}" among: ${buttons.map((each) => each.label).join(', ')}`);
    await this.connected();
    const data = { component_type: 2, custom_id: button.data };
    this.lastTaps.set(user.id, this.interact(user, { type: INTERACTION.tap, chat, source: id }, data));
  }

  async fill(user: FakeUser, text: string): Promise<void> {
    const { modal, chat, source } = await eventually(() => {
      const tap = this.lastTaps.get(user.id);
      if (!tap?.modal) throw new Error(`No form has opened for ${user.name}.`);
      return { ...tap, modal: tap.modal };
    });
    this.lastTaps.delete(user.id);
    await this.connected();
    const components = modal.components.map(({ component: { custom_id, max_length } }) => ({
      type: 18,
      component: { type: 4, custom_id, value: [...text].slice(0, max_length).join('') },
    }));
    this.interact(user, { type: INTERACTION.form, chat, source }, { custom_id: modal.custom_id, components });
  }

  messages(chat: string): FakeMessage[] {
    return this.channels.views((message) => message.chat === chat && !message.onlyFor);
  }

  answers(user: FakeUser): FakeMessage[] {
    return this.channels.views(({ onlyFor }) => onlyFor === user.id);
  }

  async stop(): Promise<void> {
    const closed = once(this.server.close(), 'close');
    this.gateway.drop();
    this.server.closeAllConnections();
    await closed;
  }

  private interact(user: FakeUser, fields: Pick<Interaction, 'type' | 'chat' | 'source'>, data: object) {
    const interaction = this.interactions.begin({ ...fields, user: user.id });
    const { id, token, type, chat, source } = interaction;
    const account = { id: user.id, username: user.name };
    const event = {
      ...{ id, token, type, data, version: 1, application_id: this.application.id },
      channel: { id: chat, type: chat === user.chat ? 1 : 0 },
      channel_id: chat,
      message: source && (this.wire(source) ?? { id: source, channel_id: chat }),
      ...(chat === user.chat
        ? { context: 1, user: account }
        : { context: 0, guild_id: this.serverId, member: { user: account } }),
    };
    if (!this.application.interactions_endpoint_url) this.gateway.dispatch('INTERACTION_CREATE', () => event);
    return interaction;
  }

  private wire(id: string) {
    const message = this.channels.messages.get(id);
    return message ? wireOf(message, this.application.bot) : null;
  }

  private connected(): Promise<void> {
    return eventually(() => {
      if (this.receivers === 0) throw new Error('No notifier is connected to the gateway.');
    });
  }
}
