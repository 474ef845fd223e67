// Makes one post equal to what it should show.
import { inSpan, resuming } from '@holdpoint/tracing';
import { SpanKind } from '@opentelemetry/api';
import { hashOf, gateTag } from '../card/gate-card';
import type { Card } from '../card/model';
import { closingCard } from '../card/notices';
import type { Context } from '../context';
import {
  ChatFailure,
  type ChatPlatform,
  type Destination,
  isChat,
  type SendOptions,
  type Upload,
} from '../platform';
import { copyOf, gateIdOf, isDelivered, pathOf, type Post } from '../store/posts';
import type { Pacer } from './pacer';
import { type Wanted, wantedOf } from './wanted';

const KNOWN_MESSAGES = 2000;
/** Any device may vanish, and its outage must not be retried for ever. */
const WITHDRAW_FOR_MS = 24 * 3_600_000;

export class Courier {
  constructor(
    private readonly context: Context,
    private readonly pacer: Pacer,
    private readonly signal: AbortSignal,
  ) {}

  /** Throws what is worth another try. Safe to repeat from any point, also after a kill. */
  deliver(post: Post): Promise<void> {
    const attributes = { 'holdpoint.platform': this.context.name };
    return resuming(post.traceparent, gateIdOf(post), () =>
      inSpan(`deliver ${post.role}`, { attributes }, () => this.makeTrue(post)),
    );
  }

  private async makeTrue(post: Post): Promise<void> {
    const wanted = await wantedOf(this.context, post);
    if (!wanted) return;
    try {
      // A chat that could not be reached is left alone, but an erasure is worth one more call.
      if (!post.failure || wanted.isErased) await this.apply(post, wanted);
    } catch (error) {
      if (!(error instanceof ChatFailure)) throw error;
      if (await this.getRound(post, wanted, error)) return;
      if (isPassing(error)) {
        if (error.kind !== 'rate_limited') await this.report(post, wanted, error.message);
        throw error;
      }
      await this.giveUp(post, error);
    }
    // Approve appears once the whole is there.
    if (post.role === 'whole') await this.context.posts.promptCards(post);
    await this.report(post, wanted);
  }

  private async apply(post: Post, wanted: Wanted): Promise<void> {
    const { content, isErased } = wanted;
    const { platform } = this.context;
    const styled = (card: Card) => (post.isPlain ? { ...card, isPlain: true } : card);
    if (!isChat(platform)) {
      if (typeof content === 'function') return;
      // Nothing can be edited later, so what is no longer news is not sent.
      if (!wanted.isWorthSending) return this.withdraw(post, wanted);
      return post.message ? undefined : this.send(post, styled(content), wanted);
    }
    if (isErased && post.uploads) return this.removeUploads(platform, post, post.uploads);
    if (typeof content === 'function') return this.upload(platform, post, content, wanted);
    const card = styled(content);
    if (!post.message) await this.send(post, card, wanted);
    if (post.message && post.shown !== hashOf(card)) await this.edit(platform, post, post.message, card);
  }

  private async send(post: Post, card: Card, wanted: Wanted): Promise<void> {
    const { platform, posts } = this.context;
    const { triedAt } = post;
    // What may be in the chat already is sent again even if it is no news, to learn where it is.
    if (!wanted.isWorthSending && (!triedAt || wanted.isUnwelcome)) return;
    const destination = await this.destinationOf(post);
    if (triedAt && platform.find) {
      await this.turnOf(post);
      const message = await platform.find(destination, post.key, triedAt);
      if (message) return posts.change(post, { message });
      if (!wanted.isWorthSending) return posts.change(post, { triedAt: null });
    }
    await this.turnOf(post);
    const sentAt = new Date();
    await posts.change(post, { triedAt: triedAt ?? sentAt, sentAt });
    const message = await this.calling('send', post, () =>
      platform.send(destination, card, optionsOf(post, wanted)),
    ).catch(async (error: unknown) => {
      if (error instanceof ChatFailure && error.kind !== 'outage') await posts.change(post, { triedAt });
      throw error;
    });
    // A repeat may be answered with the first try's message, whatever that showed. Its `triedAt` stays until
    // the copies have been looked for.
    const isOpen = card.buttons.length > 0 || (!!platform.withdraw && post.role === 'card');
    const changes = { shown: triedAt ? null : hashOf(card), isOpen, triedAt };
    if (!(await posts.place(post, message, changes))) await posts.add([copyOf(post, message)]);
  }

  /** The card is then as one that was never sent, so it is sent again if its gate comes back to that person. */
  private async withdraw(post: Post, wanted: Wanted): Promise<void> {
    const { platform, posts } = this.context;
    if (!platform.withdraw || post.role !== 'card' || !(post.message ?? post.triedAt)) return;
    const card = closingCard(post.subject, wanted.isUnwelcome ? undefined : wanted.facts?.gate);
    const destination = await this.destinationOf(post);
    // A device that was removed has none.
    if (destination.address) {
      await this.turnOf(post);
      await this.calling('withdraw', post, () =>
        platform.withdraw!(destination, card, optionsOf(post, wanted)),
      ).catch((error: unknown) => {
        if (Date.now() - Number(post.sentAt) < WITHDRAW_FOR_MS) throw error;
      });
    }
    await posts.change(post, { message: null, triedAt: null, shown: null, isOpen: false });
  }

  private async edit(platform: ChatPlatform, post: Post, message: string, card: Card): Promise<void> {
    const { posts } = this.context;
    if (post.triedAt) await this.adoptCopies(post, message);
    await this.turnOf(post);
    await posts.change(post, { shown: null });
    await this.calling('edit', post, () => platform.edit(post.chat, message, card));
    await posts.change(post, { shown: hashOf(card), isOpen: card.buttons.length > 0 });
  }

  private async adoptCopies(post: Post, message: string): Promise<void> {
    const { platform, posts } = this.context;
    if (platform.findCopies && post.role === 'card') {
      await this.turnOf(post);
      const known = await posts.newest(KNOWN_MESSAGES);
      const copies = await platform.findCopies({ chat: post.chat, message }, gateTag(post.subject), known);
      await posts.add(copies.map((copy) => copyOf(post, copy)));
    }
    await posts.change(post, { triedAt: null });
  }

  private async upload(
    platform: ChatPlatform,
    post: Post,
    load: () => Promise<Upload[]>,
    wanted: Wanted,
  ): Promise<void> {
    if (post.uploads || !wanted.isWorthSending) return;
    const files = await load();
    if (files.length === 0) return;
    const destination = await this.destinationOf(post);
    await this.turnOf(post);
    await this.context.posts.change(post, {
      uploads: await this.calling('upload', post, () =>
        platform.upload(destination, files, optionsOf(post, wanted)),
      ),
    });
  }

  private async removeUploads(platform: ChatPlatform, post: Post, uploads: string[]): Promise<void> {
    for (const [index, id] of uploads.entries()) {
      await this.turnOf(post);
      await platform.removeUpload(post.chat, id).catch((error: unknown) => {
        if (!(error instanceof ChatFailure && error.kind === 'gone')) throw error;
      });
      await this.context.posts.change(post, { uploads: uploads.slice(index + 1) });
    }
  }

  /** Starts the task's thread in that chat if this is the first thing to go in it. */
  private async destinationOf(post: Post): Promise<Destination> {
    const { platform, posts, addresses } = this.context;
    const { chat, taskId } = post;
    if (platform.devices) return { chat, address: await addresses.of(chat) };
    if (!platform.hasThreads || post.role === 'thread') return { chat };
    await posts.add([{ ...post, subject: taskId, role: 'thread', part: '', message: null }]);
    const root = (await posts.about(taskId)).find((each) => each.role === 'thread' && each.chat === chat);
    if (root && !root.message) {
      const wanted = await wantedOf(this.context, root);
      // Where it fails for good, so would the card, and that is the failure to report.
      if (wanted && !root.failure)
        await this.apply(root, { ...wanted, isWorthSending: true }).catch((error: unknown) =>
          this.failRoot(root, error),
        );
    }
    return { chat, thread: root?.failure ? undefined : (root?.message ?? undefined) };
  }

  private async failRoot(root: Post, error: unknown): Promise<void> {
    if (!(error instanceof ChatFailure) || !['unreachable', 'refused'].includes(error.kind)) throw error;
    await this.giveUp(root, error);
    if (error.kind === 'unreachable') throw error;
  }

  /** Resolves to whether the post was changed to get round the failure. It is then due again. */
  private async getRound(
    post: Post,
    { content }: Wanted,
    { kind, more, message }: ChatFailure,
  ): Promise<boolean> {
    const { posts, logger } = this.context;
    const { chat, subject } = post;
    if (kind === 'moved' && more.movedTo && more.movedTo !== chat) {
      logger.warn({ chat, movedTo: more.movedTo }, 'A chat has a new id. Put it in the settings.');
      await posts.change(post, { chat: more.movedTo, message: null, shown: null });
    } else if (kind === 'refused' && !post.isPlain && typeof content !== 'function') {
      logger.warn(
        { chat, subject, gateId: gateIdOf(post), reason: message },
        'A message was refused; sending it plain',
      );
      await posts.change(post, { isPlain: true });
    } else return false;
    await posts.prompt([subject]);
    return true;
  }

  async giveUp(post: Post, { kind, message, more }: ChatFailure): Promise<void> {
    const { posts, logger, gates } = this.context;
    const { chat, subject, role } = post;
    if (more.isForGood) await gates.unlink({ id: chat, name: 'its push service' });
    logger.warn(
      { chat, subject, gateId: gateIdOf(post), role, kind, reason: message },
      'Gave up on a message',
    );
    await posts.change(post, { failure: message, isUnreachable: kind === 'unreachable', isOpen: false });
    // A receipt tells of its target's failure.
    if (role === 'card') await posts.prompt([subject]);
  }

  async report(post: Post, { facts }: Wanted, retrying?: string): Promise<void> {
    if (!facts || post.role !== 'card' || post.part) return;
    const detail = isDelivered(post) ? null : (post.failure ?? retrying);
    if (detail === undefined) return;
    const status = detail === null ? 'delivered' : post.failure ? 'failed' : 'retrying';
    await this.context.gates.report(post.workspace, facts, {
      chat: post.chat,
      to: post.recipient,
      status,
      detail,
    });
  }

  /** Times the platform's own part, without the wait for a turn. */
  calling<T>(verb: string, { role }: Post, call: () => Promise<T>): Promise<T> {
    const attributes = { 'holdpoint.platform': this.context.name };
    return inSpan(`${verb} ${role}`, { kind: SpanKind.CLIENT, attributes }, call);
  }

  private turnOf({ chat }: Post): Promise<void> {
    return this.pacer.turnOf(chat, this.signal);
  }
}

export const isPassing = ({ kind }: ChatFailure) =>
  ['rate_limited', 'outage', 'misconfigured'].includes(kind);

const optionsOf = (post: Post, { replyTo, isUrgent = false }: Wanted): SendOptions => ({
  key: post.key,
  path: pathOf(post),
  replyTo,
  isUrgent,
  wantsReply: post.role === 'prompt',
});
