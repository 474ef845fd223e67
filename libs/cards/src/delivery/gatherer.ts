// Sends all that is due in one chat as one message.
import { setTimeout as delay } from 'node:timers/promises';
import { resuming } from '@holdpoint/tracing';
import { hashOf } from '../card/gate-card';
import type { Context } from '../context';
import { ChatFailure, type NoticePlatform, type Notice } from '../platform';
import { gateIdOf, pathOf, type Post } from '../store/posts';
import { type Courier, isPassing } from './courier';
import type { Pacer } from './pacer';
import { type Wanted, wantedOf } from './wanted';

const MOST_POSTS = 500;

interface News extends Notice {
  post: Post;
  wanted: Wanted;
}

export class Gatherer {
  constructor(
    private readonly context: Context,
    private readonly gathering: NonNullable<NoticePlatform['gathering']>,
    private readonly courier: Courier,
    private readonly pacer: Pacer,
    private readonly signal: AbortSignal,
  ) {}

  /** Finishes `first` and whatever joins it, or throws what is worth another try. */
  async deliver(first: Post): Promise<void> {
    const { posts } = this.context;
    if ((await this.newsAmong([first])).length === 0) return;
    const { forMs } = this.gathering;
    const leftMs = Math.min(forMs, Number(first.createdAt) + forMs - Date.now());
    if (leftMs > 0) await delay(leftMs, undefined, { signal: this.signal });
    await this.pacer.turnOf(first.chat, this.signal);

    // Read after the waits, so that nobody is told of what has settled during them.
    const news = await this.newsAmong(await posts.due(first.chat, MOST_POSTS));
    if (news.length === 0) return;
    await this.send(news).catch(async (error: unknown) => {
      if (!(error instanceof ChatFailure)) throw error;
      for (const { post, wanted } of news)
        await (isPassing(error)
          ? this.courier.report(post, wanted, error.message)
          : this.courier.giveUp(post, error));
      if (isPassing(error)) throw error;
    });
    for (const { post, wanted } of news) await this.finish(post, wanted);
  }

  private async send(news: News[]): Promise<void> {
    const { post, wanted } = news.at(-1)!;
    const key = hashOf(news.map((each) => each.post.key).sort()).slice(0, 24);
    const destination = { chat: post.chat, address: wanted.address };
    await resuming(post.traceparent, gateIdOf(post), () =>
      this.courier.calling('send', post, () => this.gathering.send(destination, news, key)),
    );
    for (const each of news) await this.context.posts.change(each.post, { message: key, sentAt: new Date() });
  }

  /** Finishes the posts that have nothing to tell. */
  private async newsAmong(due: Post[]): Promise<News[]> {
    const news: News[] = [];
    for (const post of due) {
      this.signal.throwIfAborted();
      const wanted = await wantedOf(this.context, post);
      if (wanted?.isWorthSending && typeof wanted.content !== 'function' && !post.message && !post.failure)
        news.push({ post, wanted, card: wanted.content, path: pathOf(post) });
      else await this.finish(post, wanted);
    }
    return news;
  }

  private async finish(post: Post, wanted: Wanted | undefined): Promise<void> {
    if (wanted) await this.courier.report(post, wanted);
    await this.context.posts.finish(post);
  }
}
