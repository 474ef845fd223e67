import { setMaxListeners } from 'node:events';
import { Readable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import type { Gate, Problem } from '@holdpoint/contracts';
import { Pool } from 'undici';
import { type Continued, type Operation, sightOf } from '../evidence';

/** On top of a request's own wait. */
const TIMEOUT_MS = 3000;
const RETRY_AFTER_MS = [50, 200, 400, 800];
const WORTH_REPEATING: Operation['code'][] = ['not_sent', 'rate_limited'];
/** As a load balancer would, it passes over a replica that has just failed to answer. */
const PASS_OVER_MS = { not_sent: 500, no_answer: 3000 };

export type Intent = Omit<Operation, 'result' | 'code' | 'startedAtMs' | 'endedAtMs' | 'saw'>;

/** A POST if it has a body. */
export interface Request {
  token: string;
  path: string;
  body?: object;
  method?: 'DELETE';
  waitSeconds?: number;
  /** Hangs up then, as a runner does that is killed. */
  leaveAfterMs?: number;
  /** Runs once the headers are sent, and holds the body back. It may take the caller's authority away. */
  beforeBody?: () => Promise<unknown>;
}

interface Ending extends Pick<Operation, 'result' | 'code'> {
  gate?: Gate | null;
  text?: string;
}

/**
 * Sends requests to the replicas in turn, and writes down what came of each. It speaks plain HTTP, since `fetch`
 * would take as much of the machine as the service under test.
 */
export class Recorder {
  readonly operations: Operation[] = [];
  readonly continued: Continued[] = [];
  /** Answers that no fault excuses, such as a 500. */
  readonly surprises = new Set<string>();
  private readonly replicas: { pool: Pool; backAtMs: number }[];
  private turn = 0;
  private readonly ending = new AbortController();
  readonly ended = this.ending.signal;

  constructor(readonly urls: string[]) {
    setMaxListeners(0, this.ended);
    this.replicas = urls.map((url) => ({ pool: new Pool(url), backAtMs: 0 }));
  }

  get isEnded(): boolean {
    return this.ended.aborted;
  }

  /** Gives up on whatever is under way. */
  end(): void {
    this.ending.abort();
    for (const { pool } of this.replicas) void pool.destroy();
  }

  /** Repeats the request until Holdpoint takes or refuses it. Resolves to the answer, if it was taken. */
  async persist(intent: Intent, request: Request): Promise<Pick<Ending, 'gate' | 'text'> | undefined> {
    const ending = await this.untilAnswered(intent, request);
    return ending?.result === 'succeeded' ? ending : undefined;
  }

  /** The same, but it resolves to a refusal too. */
  async untilAnswered(intent: Intent, request: Request): Promise<Ending | undefined> {
    const firstTriedAtMs = Date.now();
    for (let tries = 0; !this.isEnded; tries++) {
      const ending = await this.attempt(tries > 0 ? { ...intent, firstTriedAtMs } : intent, request);
      if (ending.result === 'succeeded') return ending;
      if (ending.result === 'failed' && !WORTH_REPEATING.includes(ending.code)) return ending;
      await delay(RETRY_AFTER_MS[tries] ?? RETRY_AFTER_MS.at(-1));
    }
    return undefined;
  }

  async attempt(intent: Intent, request: Request): Promise<Ending> {
    const startedAtMs = Date.now();
    const answering = this.replicas.filter(({ backAtMs }) => backAtMs <= startedAtMs);
    const choice = answering.length > 0 ? answering : this.replicas;
    const replica = choice[this.turn++ % choice.length]!;

    const ending = await exchange(replica.pool, request).then(
      (response) => this.endingOf(intent, request, response),
      async (error: NodeJS.ErrnoException): Promise<Ending> => {
        if (error.name === 'TimeoutError' && (await hasNoticed(replica.pool)))
          return { result: 'unknown', code: 'left' };
        const code = error.code === 'ECONNREFUSED' ? 'not_sent' : 'no_answer';
        replica.backAtMs = Date.now() + PASS_OVER_MS[code];
        return { result: code === 'not_sent' ? 'failed' : 'unknown', code };
      },
    );
    const { result, code, gate } = ending;
    const seen = gate && { gateId: gate.id, saw: sightOf(gate) };
    this.operations.push({ ...intent, ...seen, result, code, startedAtMs, endedAtMs: Date.now() });
    return ending;
  }

  private endingOf(
    { kind, isByAgent, firstTriedAtMs, isLate }: Intent,
    { beforeBody }: Request,
    { status, text }: { status: number; text: string },
  ): Ending {
    if (status === 204) return { result: 'succeeded' };
    if (status < 300)
      return {
        result: 'succeeded',
        text,
        gate: kind === 'checkpoint' || kind === 'end' ? null : (JSON.parse(text) as Gate),
      };
    const { code, detail, gate } = JSON.parse(text) as Problem;
    // An ending is repeated when its answer is lost.
    const mayBePruned = (isLate && status === 410) || (kind === 'end' && status === 404);
    const isExcused =
      [409, 429, 503].includes(status) || (status === 401 && beforeBody) || (status === 403 && isByAgent);
    const wasRevokedBefore = status === 404 && kind === 'revoke' && firstTriedAtMs !== undefined;
    if (!isExcused && !wasRevokedBefore && !mayBePruned)
      this.surprises.add(`A request (${kind}) got ${status}: ${detail}`);
    // A 503 may follow a commit whose confirmation was lost.
    return { result: status >= 500 ? 'unknown' : 'failed', code, gate };
  }
}

async function exchange(
  pool: Pool,
  { token, path, body, method, waitSeconds, leaveAfterMs, beforeBody }: Request,
) {
  const json = body && JSON.stringify(body);
  const response = await pool.request({
    method: method ?? (body ? 'POST' : 'GET'),
    path: waitSeconds ? `${path}?wait=${waitSeconds}` : path,
    headers: { authorization: `Bearer ${token}`, ...(body && { 'content-type': 'application/json' }) },
    body: json && beforeBody ? Readable.from(heldBack(json, beforeBody)) : json,
    headersTimeout: TIMEOUT_MS + (waitSeconds ?? 0) * 1000,
    bodyTimeout: TIMEOUT_MS,
    signal: leaveAfterMs ? AbortSignal.timeout(leaveAfterMs) : undefined,
  });
  return { status: response.statusCode, text: await response.body.text() };
}

/** A replica that is paused cannot know of a closed connection. One that has answered twice since then does. */
async function hasNoticed(pool: Pool): Promise<boolean> {
  const ask = () => exchange(pool, { token: 'none', path: '/healthz' });
  return ask()
    .then(ask)
    .then(
      () => true,
      () => false,
    );
}

async function* heldBack(json: string, until: () => Promise<unknown>): AsyncIterable<string> {
  // The headers go out with the first byte.
  yield ' ';
  await until();
  yield json;
}
