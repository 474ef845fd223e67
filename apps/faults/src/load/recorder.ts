import { setMaxListeners } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { ApiError, type Gate, Holdpoint, UnreachableError } from '@holdpoint/client';
import { type Operation, sightOf } from '../evidence';

const REQUEST_TIMEOUT_SECONDS = 3;
const RETRY_AFTER_MS = [0, 100, 200, 400, 800];
/** As a load balancer would, it passes over a replica that has just failed to answer. */
const PASS_OVER_MS = { not_sent: 500, no_answer: 3000 };

export type Intent = Omit<Operation, 'result' | 'code' | 'startedAtMs' | 'endedAtMs' | 'saw'>;
type Send<T> = (client: Holdpoint, options: { signal: AbortSignal }) => Promise<T>;

/** Sends requests to the replicas in turn, and writes down what came of each. */
export class Recorder {
  readonly operations: Operation[] = [];
  /** Answers that no fault excuses, such as a 500. */
  readonly surprises = new Set<string>();
  private readonly ending = new AbortController();
  private readonly replicas: { url: string; backAtMs: number }[];
  private turn = 0;

  constructor(urls: string[]) {
    this.replicas = urls.map((url) => ({ url, backAtMs: 0 }));
    setMaxListeners(0, this.ending.signal);
  }

  get isEnded(): boolean {
    return this.ending.signal.aborted;
  }

  /** Gives up on whatever is under way. */
  end(): void {
    this.ending.abort();
  }

  /** Repeats the request until Holdpoint takes or refuses it. Resolves to the answer, if it was taken. */
  async persist<T extends Gate | string>(
    token: string,
    intent: Intent,
    send: Send<T>,
  ): Promise<T | undefined> {
    for (let tries = 0; !this.isEnded; tries++) {
      const { answer, result, code } = await this.attempt(token, intent, send);
      if (result !== 'unknown' && code !== 'not_sent') return answer;
      await delay(RETRY_AFTER_MS[tries] ?? RETRY_AFTER_MS.at(-1));
    }
    return undefined;
  }

  private async attempt<T extends Gate | string>(token: string, intent: Intent, send: Send<T>) {
    const startedAtMs = Date.now();
    const answering = this.replicas.filter(({ backAtMs }) => backAtMs <= startedAtMs);
    const choice = answering.length > 0 ? answering : this.replicas;
    const replica = choice[this.turn++ % choice.length]!;
    const client = new Holdpoint({ url: replica.url, token, requestTimeoutSeconds: REQUEST_TIMEOUT_SECONDS });

    const { answer, gate, result, code } = await send(client, { signal: this.ending.signal }).then(
      (answer): Ending<T> => ({
        answer,
        gate: typeof answer === 'string' ? null : answer,
        result: 'succeeded',
      }),
      (error: unknown): Ending<T> => this.endingOf(intent, error),
    );
    const endedAtMs = Date.now();
    if (code === 'not_sent' || code === 'no_answer') replica.backAtMs = endedAtMs + PASS_OVER_MS[code];
    const seen = gate && { gateId: gate.id, saw: sightOf(gate) };
    this.operations.push({ ...intent, ...seen, result, code, startedAtMs, endedAtMs });
    return { answer, result, code };
  }

  private endingOf({ kind }: Intent, error: unknown): Ending<never> {
    if (error instanceof ApiError) {
      const { status, code, gate, message } = error;
      if (status !== 409 && status !== 503)
        this.surprises.add(`A request to ${kind} got ${status}: ${message}`);
      // A 503 may follow a commit whose confirmation was lost.
      return { result: status >= 500 ? 'unknown' : 'failed', code, gate };
    }
    if (!(error instanceof UnreachableError) && !this.isEnded) throw error;
    const isRefused = error instanceof UnreachableError && error.reason === 'the connection was refused';
    return isRefused ? { result: 'failed', code: 'not_sent' } : { result: 'unknown', code: 'no_answer' };
  }
}

interface Ending<T> extends Pick<Operation, 'result' | 'code'> {
  answer?: T;
  gate?: Gate | null;
}
