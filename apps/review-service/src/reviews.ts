import { setTimeout as sleep } from 'node:timers/promises';
import type { Bus } from '@holdpoint/bus';
import { COMMANDS, ProblemError } from '@holdpoint/contracts';
import type { Logger } from '@holdpoint/service';
import { inSpan } from '@holdpoint/tracing';
import type { OnModuleDestroy } from '@nestjs/common';
import pLimit from 'p-limit';
import { judge, type Judgement } from './judge';
import type { Model } from './models/model';

const MODEL_CALLS_AT_ONCE = 16;
const MOST_UNDER_WAY = 1000;
/** Kept back from the model's time, so that the gate can say why no verdict came. */
const RECORDING_MS = 250;
const COMMAND_TIMEOUT_MS = 3000;
const RETRY_MS = 200;

interface GateRef {
  workspace: string;
  gateId: string;
}

/**
 * The reviews under way. They live in memory only: if this process dies, each gate's own deadline sends it to a
 * person, and a durable queue could do no better within that deadline.
 */
export class Reviews implements OnModuleDestroy {
  private readonly underWay = new Map<string, { done: Promise<void>; asking: AbortController }>();
  private readonly limit = pLimit(MODEL_CALLS_AT_ONCE);
  private isStopping = false;

  constructor(
    private readonly model: Model,
    private readonly bus: Bus,
    private readonly logger: Logger,
  ) {}

  /** Resolves once the review has been taken on, not when it is done. It waits only while too many are under way. */
  async start(gate: GateRef, dueAtMs: number): Promise<void> {
    while (this.underWay.size >= MOST_UNDER_WAY) await sleep(RETRY_MS);
    // The event is then handed back, for another replica or the next start.
    if (this.isStopping) throw new Error('review-service is stopping.');
    const key = `${gate.workspace}/${gate.gateId}`;
    if (this.underWay.has(key) || Date.now() >= dueAtMs) return;

    const asking = new AbortController();
    const timer = setTimeout(
      () => asking.abort('The model did not answer in time.'),
      dueAtMs - RECORDING_MS - Date.now(),
    );
    const done = this.review(gate, dueAtMs, asking.signal)
      .catch((err: unknown) =>
        this.logger.warn({ ...gate, err }, 'Gave up on a review; the gate goes to a person'),
      )
      .finally(() => {
        clearTimeout(timer);
        this.underWay.delete(key);
      });
    this.underWay.set(key, { done, asking });
  }

  async onModuleDestroy(): Promise<void> {
    this.isStopping = true;
    const reviews = [...this.underWay.values()];
    for (const { asking } of reviews) asking.abort('review-service stopped before the model answered.');
    await Promise.all(reviews.map(({ done }) => done));
  }

  private async review(ref: GateRef, dueAtMs: number, signal: AbortSignal): Promise<void> {
    const options = { timeoutMs: COMMAND_TIMEOUT_MS };
    const judged = await this.inTurn(signal, async () => {
      // Read as late as can be: a person may have decided while it waited, or the event may be a replay.
      const gate = await this.untilAnswered(dueAtMs, () => this.bus.request(COMMANDS.readGate, ref, options));
      if (gate.awaiting !== 'model') return null;
      return inSpan('ask model', {}, () => judge(this.model, gate, signal));
    });
    if (judged === null) return;

    const review = judged ?? noVerdict('The model was busy with other reviews.');
    if (review.verdict === 'none')
      this.logger.warn({ ...ref, reason: review.reason }, 'A review gave no verdict');
    await this.untilAnswered(dueAtMs, () =>
      this.bus.request(COMMANDS.recordReview, { ...ref, review }, options),
    );
  }

  /** Resolves to undefined, without running the job, as soon as `signal` aborts before its turn. */
  private inTurn<T>(signal: AbortSignal, job: () => Promise<T>): Promise<T | undefined> {
    return new Promise((resolve, reject) => {
      const giveUp = () => resolve(undefined);
      signal.addEventListener('abort', giveUp);
      this.limit(() => {
        signal.removeEventListener('abort', giveUp);
        return signal.aborted ? undefined : job();
      }).then(resolve, reject);
    });
  }

  /** Rides out an outage of gate-service or the bus, for as long as the review could still count. */
  private async untilAnswered<T>(dueAtMs: number, request: () => Promise<T>): Promise<T> {
    for (;;) {
      try {
        return await request();
      } catch (error) {
        const isRefusal = error instanceof ProblemError && error.problem.status < 500;
        if (isRefusal || this.isStopping || Date.now() + RETRY_MS >= dueAtMs) throw error;
      }
      await sleep(RETRY_MS);
    }
  }
}

const noVerdict = (reason: string): Judgement => ({ verdict: 'none', reason, model: null, usage: null });
