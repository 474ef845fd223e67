import {
  type Card,
  ChatFailure,
  type ChatPlatform,
  type Inbox,
  type Destination,
  type SendOptions,
  type Upload,
} from '@holdpoint/cards';
import type { Logger } from '@holdpoint/service';
import { z } from 'zod';
import { errorCodeOf } from './failures';
import { findMessage, tagOf } from './find-message';
import { inboundOf, userOf } from './inbound';
import { Receiver } from './receiver';
import { asRichText, fits, render } from './render';
import { identify, type Identity, warnOfMissingScopes } from './set-up';
import type { SlackSettings } from './settings';
import { SocketMode } from './socket-mode';
import { unlessAborted } from './unless-aborted';
import { WebApi } from './web-api';

const Uploaded = z.array(z.object({ files: z.array(z.object({ id: z.string() })) })).catch([]);

export class SlackPlatform implements ChatPlatform {
  readonly buttonRows = 10;
  readonly hasThreads = true;
  /** Slack has no limit on all calls together, and states only a floor for each method. Its 429s say the rest. */
  readonly pace = { everyMs: 20, burst: 50 };
  readonly fits = fits;

  private readonly api: WebApi;
  private readonly receiver: Receiver;
  private identity?: Identity;

  constructor(
    private readonly settings: SlackSettings,
    private readonly logger: Logger,
  ) {
    this.api = new WebApi(settings);
    this.receiver = new Receiver(this.api, logger);
  }

  paceOf() {
    return { everyMs: 1000, burst: 5 };
  }

  collapsesSettled(workspace: string): boolean {
    return this.settings.HOLDPOINT_SLACK_COLLAPSE.includes(workspace);
  }

  async send({ chat, thread }: Destination, card: Card, { key, isUrgent }: SendOptions): Promise<string> {
    const message = {
      ...render(card),
      channel: channelId(chat),
      metadata: tagOf(key),
      mrkdwn: false,
      unfurl_links: false,
      unfurl_media: false,
    };
    // A reply that stays in its thread is easily missed, so one that wants attention shows in the chat too.
    const reply = thread && { ...message, thread_ts: thread, reply_broadcast: isUrgent };
    const { ts } = await this.api.call(`post ${chat}`, (client) => client.chat.postMessage(reply || message));
    if (!ts) throw new ChatFailure('outage', 'Slack did not say which message it posted.');
    return ts;
  }

  async edit(channel: string, ts: string, card: Card): Promise<void> {
    const message = render(card);
    await this.api.call('update', (client) =>
      client.chat.update({ ...message, channel, ts }).catch((error: unknown) => {
        if (errorCodeOf(error) !== 'block_mismatch') throw error;
        return client.chat.update({ ...asRichText(message), channel, ts });
      }),
    );
  }

  async upload({ chat, thread }: Destination, uploads: Upload[]): Promise<string[]> {
    const shared = {
      channel_id: channelId(chat),
      file_uploads: uploads.map(({ name, type, bytes, caption }) => ({
        file: bytes,
        filename: name,
        title: caption,
        alt_txt: type === 'text/plain' ? undefined : caption,
      })),
    };
    try {
      const { files } = await this.api.call('upload', (client) =>
        client.filesUploadV2(thread ? { ...shared, thread_ts: thread } : shared),
      );
      return Uploaded.parse(files).flatMap((share) => share.files.map(({ id }) => id));
    } catch (error) {
      // An app without files:write still posts cards, so they must not wait for the files.
      const isLasting = error instanceof ChatFailure && ['misconfigured', 'gone'].includes(error.kind);
      throw isLasting ? new ChatFailure('refused', error.message) : error;
    }
  }

  async removeUpload(_chat: string, file: string): Promise<void> {
    await this.api.call('delete', (client) => client.files.delete({ file }));
  }

  async find(destination: Destination, key: string, since: Date): Promise<string | undefined> {
    const { user: bot } = await this.whoAmI();
    return this.api.call('history', (client) => findMessage(client, destination, { key, since, bot }));
  }

  async privateChat(accountId: string): Promise<string> {
    const users = userOf(accountId);
    const { channel } = await this.api.call('open', (client) => client.conversations.open({ users }));
    if (!channel?.id) throw new ChatFailure('unreachable', 'Slack opened no chat with that account.');
    return channel.id;
  }

  async describeBot(code: string): ReturnType<ChatPlatform['describeBot']> {
    const { name, team, user } = await this.whoAmI();
    const url = `https://slack.com/app_redirect?${new URLSearchParams({ team, channel: user }).toString()}`;
    return { name: `@${name}`, say: `/link ${code}`, url };
  }

  async receive(inbox: Inbox, signal: AbortSignal): Promise<void> {
    const identity = await unlessAborted(identify(this.api), signal);
    if (!identity) return;
    this.identity = identity;
    warnOfMissingScopes(identity, this.logger);
    const taking = new Set<Promise<unknown>>();
    const socket = new SocketMode(this.settings, this.logger, (envelope) => {
      const inbound = inboundOf(envelope, identity.user);
      if (!inbound) return;
      const taken = this.receiver.take(inbound, inbox).finally(() => taking.delete(taken));
      taking.add(taken);
    });
    try {
      await socket.run(signal);
    } finally {
      // Slack does not send an acknowledged tap again.
      await Promise.all(taking);
    }
  }

  private async whoAmI(): Promise<Identity> {
    return (this.identity ??= await identify(this.api));
  }
}

/** Slack would post to a channel's name or a user's id too, but then refuse to edit the card. */
function channelId(chat: string): string {
  if (/^[CDG][A-Z0-9_-]*$/.test(chat)) return chat;
  throw new ChatFailure(
    'unreachable',
    'HOLDPOINT_SLACK_CHANNELS needs a channel’s ID, such as C0123456789. It is at the foot of the channel’s details.',
  );
}
