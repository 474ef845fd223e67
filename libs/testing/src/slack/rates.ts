import type { FakeRequest } from '../chat';

interface Rate {
  everyMs: number;
  burst: number;
}

/** Slack allows "short bursts" above one post a second in a chat, and does not say how short. */
const POSTS: Rate = { everyMs: 1000, burst: 10 };
const perMinute = (calls: number): Rate => ({ everyMs: 60_000 / calls, burst: calls });
const TIERS: Partial<Record<string, Rate>> = {
  'chat.update': perMinute(50),
  'conversations.open': perMinute(50),
  'apps.connections.open': perMinute(50),
  'views.open': perMinute(100),
};

export class Rates {
  /** When each bucket will be full again. */
  private readonly fullAtMs = new Map<string, number>();

  constructor(
    private readonly hasTiers: boolean,
    private readonly speed: number,
  ) {}

  /** Counts the call, or says how many seconds it came too early. */
  secondsToWait({ method, chat, atMs: realMs }: FakeRequest): number {
    const atMs = realMs * this.speed;
    const isPost = method === 'chat.postMessage';
    const rate = isPost ? POSTS : this.hasTiers && TIERS[method];
    if (!rate) return 0;
    const bucket = isPost ? `${method} ${chat}` : method;
    const fullAtMs = Math.max(this.fullAtMs.get(bucket) ?? 0, atMs) + rate.everyMs;
    const earlyMs = fullAtMs - atMs - rate.burst * rate.everyMs;
    if (earlyMs > 0) return Math.ceil(earlyMs / this.speed / 1000);
    this.fullAtMs.set(bucket, fullAtMs);
    return 0;
  }
}
