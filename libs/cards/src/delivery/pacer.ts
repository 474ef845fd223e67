import { setTimeout as delay } from 'node:timers/promises';
import { backOffMs } from '@holdpoint/contracts/back-off';
import type { NoticePlatform, Pace } from '../platform';

const EVERY_CHAT = '';
const SWEEP_FROM_CHATS = 1000;

/** The time in which allowances fill up again. A pause that the platform asks for is always in real time. */
export const paceClock = { nowMs: () => performance.now(), wait };

/** Spaces calls out to a platform's limits, for each chat and for all together. */
export class Pacer {
  /** When each allowance will be full again. */
  private readonly fullAtMs = new Map<string, number>();
  private pausedUntilMs = 0;

  constructor(private readonly platform: Pick<NoticePlatform, 'pace' | 'paceOf'>) {}

  /** The chat's own turn comes first, so that a slow chat holds none of the shared allowance while it waits. */
  async turnOf(chat: string, signal: AbortSignal): Promise<void> {
    await this.take(chat, this.platform.paceOf(chat), signal);
    do {
      await wait(this.pausedUntilMs - performance.now(), signal);
      await this.take(EVERY_CHAT, this.platform.pace, signal);
    } while (this.pausedUntilMs > performance.now());
  }

  pauseAll(forMs: number): void {
    this.pausedUntilMs = Math.max(this.pausedUntilMs, performance.now() + forMs);
  }

  private take(key: string, { everyMs, burst }: Pace, signal: AbortSignal): Promise<void> {
    const nowMs = paceClock.nowMs();
    if (this.fullAtMs.size > SWEEP_FROM_CHATS) {
      for (const [each, atMs] of this.fullAtMs) if (atMs < nowMs) this.fullAtMs.delete(each);
    }
    const fullAtMs = Math.max(nowMs, this.fullAtMs.get(key) ?? 0) + everyMs;
    this.fullAtMs.set(key, fullAtMs);
    return paceClock.wait(fullAtMs - burst * everyMs - nowMs, signal);
  }
}

async function wait(ms: number, signal: AbortSignal): Promise<void> {
  signal.throwIfAborted();
  if (ms > 0) await delay(Math.ceil(ms), undefined, { signal });
}

/** Ends early, and quietly, when the signal aborts. */
export const rest = (ms: number, signal: AbortSignal): Promise<void> =>
  wait(ms, signal).catch(() => undefined);

export const retryMs = (failures: number): number => backOffMs(failures, { firstMs: 250, longestMs: 30_000 });
