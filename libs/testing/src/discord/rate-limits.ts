import type { Clock } from './clock';

const WINDOW_MS = 1_000;
const GLOBAL_LIMIT = 50;
/** Discord does not publish its buckets. A client must learn them from the headers. */
const BUCKET_LIMIT = 5;

export interface Reply {
  status: number;
  headers?: Record<string, string>;
  body?: unknown;
}

export function tooManyRequests(seconds: number, isGlobal = false, headers = {}): Reply {
  return {
    status: 429,
    headers: {
      ...headers,
      'retry-after': String(Math.ceil(seconds)),
      'x-ratelimit-scope': isGlobal ? 'global' : 'user',
      ...(isGlobal && { 'x-ratelimit-global': 'true' }),
    },
    body: { message: 'You are being rate limited.', retry_after: seconds, global: isGlobal },
  };
}

/** The global limit, and a bucket for each route in each channel. */
export class RateLimits {
  private readonly windows = new Map<string, { used: number; endMs: number }>();

  constructor(
    private readonly clock: Clock,
    private readonly speed: number,
  ) {}

  /** Counts one call. Gives the headers for its answer, and the 429 if it is one too many. */
  admit(route: string, chat?: string): { headers?: Record<string, string>; refusal?: Reply } {
    const all = this.count('global');
    if (all.used > GLOBAL_LIMIT) return { refusal: tooManyRequests(all.secondsLeft, true) };
    if (!chat) return {};
    const { used, secondsLeft, endMs } = this.count(`${route} ${chat}`);
    const headers = {
      'x-ratelimit-limit': String(BUCKET_LIMIT),
      'x-ratelimit-remaining': String(Math.max(0, BUCKET_LIMIT - used)),
      'x-ratelimit-reset': String(endMs / 1000),
      'x-ratelimit-reset-after': String(secondsLeft),
      'x-ratelimit-bucket': Buffer.from(route).toString('hex'),
    };
    return {
      headers,
      refusal: used > BUCKET_LIMIT ? tooManyRequests(secondsLeft, false, headers) : undefined,
    };
  }

  private count(key: string) {
    const { nowMs } = this.clock;
    const last = this.windows.get(key);
    const window = last && last.endMs > nowMs ? last : { used: 0, endMs: nowMs + WINDOW_MS / this.speed };
    window.used++;
    this.windows.set(key, window);
    return { ...window, secondsLeft: (window.endMs - nowMs) / 1000 };
  }
}
