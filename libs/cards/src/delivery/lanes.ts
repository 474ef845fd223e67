import { once, setMaxListeners } from 'node:events';
import { Repeater } from '@holdpoint/service';
import type { Context } from '../context';
import { ChatFailure } from '../platform';
import { gateIdOf, type Post } from '../store/posts';
import { Courier } from './courier';
import { Gatherer } from './gatherer';
import { Pacer, rest, retryMs } from './pacer';

/** How soon a post is seen that another replica planned. */
const LOOK_EVERY_MS = 500;
const FAILURES_BEFORE_YIELDING = 4;
export const MISCONFIGURED_RETRY_MS = 60_000;

/** Works through the posts that are due: in order within a chat, and each chat by itself, so a slow one holds up no other. */
export class Lanes {
  private readonly running = new Map<string, Promise<void>>();
  private readonly pacer: Pacer;
  private repeater: Repeater | undefined;

  constructor(private readonly context: Context) {
    this.pacer = new Pacer(context.platform);
  }

  nudge(): void {
    this.repeater?.nudge();
  }

  /** Until the signal aborts. A call that is under way then is still recorded. */
  async run(signal: AbortSignal): Promise<void> {
    const { posts, logger } = this.context;
    setMaxListeners(0, signal);
    const open = async () => {
      for (const chat of await posts.dueChats()) {
        if (this.running.has(chat)) continue;
        const draining = this.drain(chat, signal).finally(() => this.running.delete(chat));
        this.running.set(chat, draining);
      }
    };
    this.repeater = new Repeater({ name: 'find due posts', everyMs: LOOK_EVERY_MS, logger, run: open });
    this.repeater.start();
    await once(signal, 'abort');
    await this.repeater.stop();
    await Promise.all(this.running.values());
  }

  private async drain(chat: string, signal: AbortSignal): Promise<void> {
    const { posts, logger } = this.context;
    const courier = new Courier(this.context, this.pacer, signal);
    const { gathering } = this.context.platform;
    const gatherer = gathering && new Gatherer(this.context, gathering, courier, this.pacer, signal);
    for (let failures = 0; !signal.aborted;) {
      let post: Post | undefined;
      try {
        [post] = await posts.due(chat, 1);
        if (!post) return;
        await (gatherer ?? courier).deliver(post);
        if (!gatherer) await posts.finish(post);
        failures = 0;
      } catch (error) {
        if (signal.aborted) return;
        const waitMs = this.waitMsAfter(error, failures);
        if (failures++ === 0)
          logger.warn(
            { chat, gateId: post && gateIdOf(post), err: error },
            'A message is not delivered yet; retrying until it is',
          );
        // One message that always fails must not keep the others out of its chat.
        if (post && failures >= FAILURES_BEFORE_YIELDING) await posts.putLast(post).catch(() => undefined);
        await rest(waitMs, signal);
      }
    }
  }

  private waitMsAfter(error: unknown, failures: number): number {
    if (!(error instanceof ChatFailure)) return retryMs(failures);
    if (error.kind === 'misconfigured') return MISCONFIGURED_RETRY_MS;
    const { retryAfterMs = retryMs(failures), isGlobal } = error.more;
    if (isGlobal) this.pacer.pauseAll(retryAfterMs);
    return retryAfterMs;
  }
}
