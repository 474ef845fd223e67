import { setTimeout as delay } from 'node:timers/promises';
import { ChatFailure } from '@holdpoint/cards';
import type { Logger as SlackLogger, LogLevel, WebClient, WebClientOptions } from '@slack/web-api';
import { failureOf, rateLimited } from './failures';
import type { SlackSettings } from './settings';

export const TIMEOUT_MS = 15_000;
const UPLOAD_TIMEOUT_MS = 120_000;
const PATIENCE_MS = 10_000;

const ignore = () => undefined;

/** The libraries log whole frames and answers, and they throw everything that matters. */
export const SILENT: SlackLogger = {
  debug: ignore,
  info: ignore,
  warn: ignore,
  error: ignore,
  setLevel: ignore,
  setName: ignore,
  getLevel: () => 'error' as LogLevel,
};

/** One attempt for each call: the delivery loop paces and retries. */
export const clientOptions = (settings: SlackSettings, timeout = TIMEOUT_MS): WebClientOptions => ({
  slackApiUrl: settings.HOLDPOINT_SLACK_API_URL,
  timeout,
  retryConfig: { retries: 0 },
  rejectRateLimitedCalls: true,
  maxRequestConcurrency: Infinity,
});

/** Slack counts calls for each method, and posts for each chat. */
type Limit =
  `post ${string}` | 'update' | 'upload' | 'delete' | 'history' | 'open' | 'modal' | 'answer' | 'auth';

/** The Web API with the bot token. */
export class WebApi {
  private readonly clients = new Map<number, WebClient>();
  private readonly closedUntilMs = new Map<Limit, number>();

  constructor(private readonly settings: SlackSettings) {}

  /** Throws a `ChatFailure`. After a 429, calls under the same limit fail here until their time has come. */
  async call<T>(limit: Limit, request: (client: WebClient) => Promise<T>): Promise<T> {
    const waitMs = Math.ceil((this.closedUntilMs.get(limit) ?? 0) - performance.now());
    if (waitMs > 0) throw rateLimited(waitMs);
    this.closedUntilMs.delete(limit);
    const client = await this.client(limit === 'upload' ? UPLOAD_TIMEOUT_MS : TIMEOUT_MS);
    try {
      return await request(client);
    } catch (error) {
      const failure = failureOf(error, 'HOLDPOINT_SLACK_BOT_TOKEN');
      const { retryAfterMs } = failure.more;
      if (retryAfterMs) this.closedUntilMs.set(limit, performance.now() + retryAfterMs);
      throw failure;
    }
  }

  /**
   * Waits out short 429s, for what the delivery loop does not retry. One wait may not do: a timer can fire just
   * before the limit opens, and another call can close it again.
   */
  async callPatiently<T>(limit: Limit, request: (client: WebClient) => Promise<T>): Promise<T> {
    for (let waitedMs = 0; ;) {
      try {
        return await this.call(limit, request);
      } catch (error) {
        const waitMs = error instanceof ChatFailure ? error.more.retryAfterMs : undefined;
        if (!waitMs || Math.max(waitMs, waitedMs) > PATIENCE_MS) throw error;
        await delay(waitMs);
        waitedMs += waitMs;
      }
    }
  }

  private async client(timeoutMs: number): Promise<WebClient> {
    const { WebClient } = await import('@slack/web-api');
    const client =
      this.clients.get(timeoutMs) ??
      new WebClient(this.settings.HOLDPOINT_SLACK_BOT_TOKEN, {
        ...clientOptions(this.settings, timeoutMs),
        logger: SILENT,
      });
    this.clients.set(timeoutMs, client);
    return client;
  }
}
