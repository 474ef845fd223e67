// What people do in Slack, as the envelopes that an app gets.
import { randomUUID } from 'node:crypto';
import type { FakeMessage, FakeUser } from '../chat';
import { eventually } from '../eventually';
import { display } from './display';
import { payloadOf } from './methods';
import type { SocketMode } from './socket-mode';
import { HISTORY_SCOPE, type Message, slackIdOf, TEAM, type Workspace } from './workspace';

const MAX_INPUT = 3000;

export class People {
  constructor(
    private readonly workspace: Workspace,
    private readonly sockets: SocketMode,
    private readonly origin: string,
  ) {}

  async say(user: FakeUser, text: string, where: { chat?: string; replyTo?: FakeMessage } = {}) {
    const chat = where.chat ?? where.replyTo?.chat ?? user.chat;
    const thread = where.replyTo && (where.replyTo.thread ?? where.replyTo.id);
    await this.sockets.connected();
    // An app's slash commands do not work in a thread.
    if (text.startsWith('/') && !thread) return this.command(user, chat, text);
    const linked = escape(text).replace(/https?:\/\/\S+/g, '<$&>');
    this.event(chat, { user: slackIdOf(user), team: TEAM, text: linked, thread_ts: thread });
  }

  /** A `message` event with these fields. */
  event(chat: string, fields: object): void {
    const type = this.workspace.conversations.get(chat)?.type ?? 'channel';
    if (!this.workspace.use(HISTORY_SCOPE[type])) return;
    const event = {
      type: 'message',
      channel: chat,
      channel_type: type,
      ts: this.workspace.newTs(),
      ...fields,
    };
    const payload = { type: 'event_callback', team_id: TEAM, event_id: this.workspace.newId('Ev'), event };
    this.sockets.send({ type: 'events_api', payload, chat });
  }

  async tap(user: FakeUser, { chat, id, buttons }: FakeMessage, label: string): Promise<void> {
    const button = buttons.find((each) => each.label === label);
    const message = this.workspace.message(chat, id);
    if (!button) throw new Error(`No button "${label}" among: ${buttons.map((b) => b.label).join(', ')}`);
    if (!message) throw new Error('That message is gone.');
    await this.sockets.connected();
    this.workspace.modals.delete(slackIdOf(user));
    const { actionId = 'gone', blockId = 'gone' } =
      display(message).buttons.find(({ data }) => data === button.data) ?? {};
    const isEphemeral = message.onlyFor !== undefined;
    const payload = {
      type: 'block_actions',
      ...actorOf(user),
      ...this.tickets(user, chat, message),
      channel: { id: chat },
      container: {
        type: 'message',
        message_ts: id,
        thread_ts: message.thread,
        channel_id: chat,
        is_ephemeral: isEphemeral,
      },
      message: isEphemeral ? undefined : payloadOf(message),
      actions: [{ type: 'button', action_id: actionId, block_id: blockId, value: button.data }],
    };
    this.sockets.send({ type: 'interactive', payload, chat });
  }

  async fill(user: FakeUser, value: string): Promise<void> {
    const modal = await eventually(() => {
      const open = this.workspace.modals.get(slackIdOf(user));
      if (!open) throw new Error(`${user.name} has no modal open.`);
      return open;
    });
    const input = modal.blocks.find((block) => block.type === 'input');
    if (!input || value.length > (input.element.max_length ?? MAX_INPUT))
      throw new Error('The modal has no field that takes this text.');
    await this.sockets.connected();
    this.workspace.modals.delete(slackIdOf(user));
    const values = {
      [input.block_id ?? randomUUID()]: { [input.element.action_id]: { type: 'plain_text_input', value } },
    };
    const payload = { type: 'view_submission', ...actorOf(user), view: { ...modal, state: { values } } };
    this.sockets.send({ type: 'interactive', payload });
  }

  private command(user: FakeUser, chat: string, line: string): void {
    if (!this.workspace.use('commands')) return;
    // Slack keeps `/help` for itself.
    const [, command, text = ''] = /^(\S+)\s*(.*)$/s.exec(line.replace(/^\/help\b/, '/holdpoint help')) ?? [];
    const payload = {
      command,
      text: escape(text),
      team_id: TEAM,
      user_id: slackIdOf(user),
      user_name: user.name,
      channel_id: chat,
      channel_name: chat.startsWith('D') ? 'directmessage' : 'team',
      ...this.tickets(user, chat),
    };
    this.sockets.send({ type: 'slash_commands', payload, chat });
  }

  private tickets(user: FakeUser, chat: string, message?: Message) {
    const id = randomUUID();
    const ticket = { user: slackIdOf(user), chat, message, issuedAtMs: performance.now(), uses: 0 };
    this.workspace.triggers.set(id, { ...ticket });
    this.workspace.responseUrls.set(id, ticket);
    return { trigger_id: id, response_url: `${this.origin}/respond/${id}` };
  }
}

const actorOf = (user: FakeUser) => ({
  team: { id: TEAM },
  user: { id: slackIdOf(user), username: user.name, team_id: TEAM },
});

const escape = (text: string) =>
  text.replace(/[&<>]/g, (sign) => (sign === '&' ? '&amp;' : sign === '<' ? '&lt;' : '&gt;'));
