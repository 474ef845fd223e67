import type { DecisionRequest, Gate, TaskContinuation } from '@holdpoint/contracts';
import type { UIMessageChunk } from 'ai';
import { ApiError, ConfigurationError, HoldpointError } from '../../../errors';
import type { Holdpoint } from '../../../holdpoint';
import type { CallOptions } from '../../../inputs';
import { persistFor } from '../../../retry';
import { pause } from '../../../time';
import { keyOf, type TaskInput } from '../../shared/options';
import { chunksOf, PATIENCE_SECONDS } from './reader';
import { Seal } from './seal';
import { type Answer, Writer } from './writer';

export type { Answer, Run } from './writer';

const SHORTEST_SECRET = 32;
const LEASE_SECONDS = 15;
const BUSY_PAUSE_MS = 250;

export interface ContinuationsOptions {
  /** Seals the chunks, and is never sent to Holdpoint. At least 32 random characters, the same in every process. */
  secret: string;
  /** How long after its runner's death a continuation fails. From 3 to 300, and 15 by default. */
  leaseSeconds?: number;
  /** How long after its end a continuation can be joined. At most a day, and an hour by default. */
  keepSeconds?: number;
  /** Gets the cause of a failure, of which readers are told only in general words. Defaults to `console.error`. */
  onError?: (error: unknown) => void;
}

export interface DecideOptions extends DecisionRequest, CallOptions {
  /** Take it from your own session. A call of any other task cannot be decided, whatever a browser sends. */
  task: TaskInput;
  /** The SDK's `toolCallId`. */
  callId: string;
  /** A client with an approver's token, since an agent's cannot decide. */
  approver: Pick<Holdpoint, 'decideGate'>;
}

/** `gate` is the call's, which may have been settled otherwise before this verdict came. */
export type Decided =
  { status: 'waiting'; gate: Gate; waitingFor: string[] } | { status: 'ready'; gate: Gate; id: string };

export interface Started {
  /** Whether this call won, and runs the answer. */
  isRunner: boolean;
  /** Resolves when this call's run has ended, and never rejects. Hand it to a serverless platform's `waitUntil`. */
  done: Promise<void>;
}

/**
 * Resumes a parked run once, in whichever process is first, and lets every process stream its answer.
 *
 * @example
 * const decided = await continuations.decide({ task, callId, approver, verdict: 'approve' });
 * if (decided.status === 'waiting') return new Response(null, { status: 202 });
 * await continuations.start(decided.id, answer);
 * return createUIMessageStreamResponse({ stream: continuations.join(decided.id) });
 */
export class Continuations {
  // Private at run time too, so that logging this never prints it.
  readonly #secret: string;
  private readonly terms: { leaseSeconds: number; keepSeconds: number | undefined };
  private readonly onError: (error: unknown) => void;

  constructor(
    private readonly holdpoint: Holdpoint,
    options: ContinuationsOptions,
  ) {
    const secret = typeof options?.secret === 'string' ? options.secret.trim() : '';
    if (secret.length < SHORTEST_SECRET) {
      throw new ConfigurationError(
        `Pass \`secret\`: at least ${SHORTEST_SECRET} random characters, the same in every process. \`openssl rand -base64 32\` makes one.`,
      );
    }
    this.#secret = secret;
    this.terms = { leaseSeconds: options.leaseSeconds ?? LEASE_SECONDS, keepSeconds: options.keepSeconds };
    this.onError = options.onError ?? console.error;
  }

  /** Decides one call, and says whether its turn can go on. Safe to repeat. */
  async decide({ task, callId, approver, signal, ...decision }: DecideOptions): Promise<Decided> {
    // Without it, the filter would match whichever of the task's gates is the newest.
    if (typeof callId !== 'string' || !callId) throw new TypeError("Pass `callId`: the call's `toolCallId`.");
    const filter = { taskKey: keyOf(task), callId, signal };
    const [found] = (await patiently(() => this.holdpoint.listGates(filter), signal)).items;
    if (!found)
      throw new HoldpointError(
        'This task has no gate for that call. Use the `task` that it was parked with.',
      );
    const gate = await patiently(() => approver.decideGate(found.id, decision, { signal }), signal).catch(
      (error: unknown) => {
        // Someone was quicker, or it expired. The turn goes on all the same.
        if (error instanceof ApiError && error.code === 'already_settled' && error.gate) return error.gate;
        throw error;
      },
    );
    const find = () => this.holdpoint.findContinuation(gate.task.id, { signal });
    const { next, waitingFor } = await patiently(find, signal);
    return next ? { status: 'ready', gate, id: next.id } : { status: 'waiting', gate, waitingFor };
  }

  /** How a task stands, for a page that loads or a verdict that was given elsewhere. */
  async find(task: TaskInput, { signal }: CallOptions = {}): Promise<TaskContinuation> {
    const filter = { key: keyOf(task), signal };
    const [found] = (await patiently(() => this.holdpoint.listTasks(filter), signal)).items;
    if (!found) return { waitingFor: [], next: null, running: null };
    return patiently(() => this.holdpoint.findContinuation(found.id, { signal }), signal);
  }

  /**
   * Calls `answer` if no process has started this continuation, and reads it to its end whoever listens. It resolves
   * as soon as it is known who runs it. It takes no signal, because a reader that leaves must not end the run.
   */
  async start(id: string, answer: Answer): Promise<Started> {
    const seal = await Seal.of(this.#secret, id);
    const runKey = crypto.randomUUID();
    if (!(await this.win(id, runKey))) return { isRunner: false, done: Promise.resolve() };
    const lease = { id, runKey, seconds: this.terms.leaseSeconds };
    return { isRunner: true, done: new Writer(this.holdpoint, seal, lease, this.onError).write(answer) };
  }

  /** The answer as a UI message stream, less the first `after` chunks. It runs nothing, and never throws. */
  join(
    id: string,
    { after = 0, signal }: CallOptions & { after?: number } = {},
  ): ReadableStream<UIMessageChunk> {
    const left = new AbortController();
    const leave = () => {
      signal?.removeEventListener('abort', leave);
      left.abort();
    };
    if (signal?.aborted) leave();
    else signal?.addEventListener('abort', leave);
    const reading = { id, after, signal: left.signal, onError: this.onError };
    const chunks = chunksOf(this.holdpoint, Seal.of(this.#secret, id), reading);
    return new ReadableStream({
      async pull(controller) {
        const next = await chunks.next();
        if (!next.done) return controller.enqueue(next.value);
        leave();
        controller.close();
      },
      cancel: leave,
    });
  }

  private async win(id: string, runKey: string): Promise<boolean> {
    for (const endMs = Date.now() + PATIENCE_SECONDS * 1000; ; await pause(BUSY_PAUSE_MS)) {
      try {
        await patiently(() => this.holdpoint.runContinuation(id, { runKey, ...this.terms }));
        return true;
      } catch (error) {
        const code = error instanceof ApiError && error.code;
        if (code === 'already_claimed') return false;
        // A quick verdict can come while the run that asked for it is still saving its history.
        if (code !== 'task_busy' || Date.now() > endMs) throw error;
      }
    }
  }
}

const patiently = <T>(send: () => PromiseLike<T>, signal?: AbortSignal) =>
  persistFor(PATIENCE_SECONDS, async () => send(), signal);
