import {
  type AskOptions,
  type Gate,
  GateError,
  type Holdpoint,
  type OutcomeRequest,
  TaskStoppedError,
  type ToolAsk,
} from '@holdpoint/client';
import { admitSettled } from '@holdpoint/client/runner';
import { shortId } from '@holdpoint/console';
import { type Json, writeJson } from '@holdpoint/contracts/json';
import { ErrorCode } from '@modelcontextprotocol/sdk/types.js';
import type { Asked, AskedGates } from './asked';
import { errorReply, revisionOf } from './messages';
import { Run, type Runs } from './runs';
import type { ToolCall } from './screen';

const PROGRESS_EVERY_MS = 5000;
/** Progress must rise, and the server's own follows ours under the same token. */
const PROGRESS_STEP = 1e-9;
/** With the default wait, this ends inside a client's 60 s. */
const CLAIM_MS = 10_000;
export const MAX_TIMER_MS = 2 ** 31 - 1;

type Ending = 'waiting' | 'settled' | 'failed';

/** The server's own error, which is the answer to the call that led to it. */
export class ServerError extends Error {
  constructor(readonly error: Json) {
    super('The server answered with an error.');
  }
}

/** One request for a call. It ends with `answer` or with `forward`, unless it has gone. */
export interface Request {
  call: ToolCall;
  server: string | Promise<string>;
  /** Aborts when the client no longer waits for this request. */
  gone: AbortSignal;
  notify(line: string): void;
  answer(line: string): void;
  forward(run: Run): void;
}

/** Takes each tool call through its gate. A call runs only while a request for it is waiting. */
export class GatedCalls {
  constructor(
    private readonly holdpoint: Holdpoint,
    private readonly gates: AskedGates,
    private readonly runs: Runs,
    private readonly waitSeconds: number,
    private readonly optionsFor: (server: string) => AskOptions,
  ) {}

  /** Resolves when the outcome has been reported, which may be long after the request. */
  async handle(request: Request): Promise<void> {
    try {
      const continued = this.runs.takeContinued(request.call);
      await (continued ? this.resume(continued, request) : this.ask(request));
    } catch (error) {
      if (request.gone.aborted) return;
      if (error instanceof ServerError)
        return request.answer(writeJson({ jsonrpc: '2.0', id: request.call.id, error: error.error }));
      const { message } = error as Error;
      refuse(request, error instanceof GateError ? message : `The call was not run. ${message}`);
    }
  }

  private async ask(request: Request): Promise<void> {
    const { call, gone } = request;
    const untilMs = performance.now() + this.waitSeconds * 1000;
    const server = typeof request.server === 'string' ? request.server : await request.server;
    if (gone.aborted) return;
    const asked = this.gates.attach(askFor(call, server), this.optionsFor(server));
    // At once, because the retry may be the very next line.
    const detach = () => this.gates.detach(asked);
    gone.addEventListener('abort', detach);
    const ending = await this.waitFor(asked, request, untilMs);
    gone.removeEventListener('abort', detach);
    // Nothing is awaited between this check and `run`, which listens from there on.
    if (gone.aborted) return;
    if (ending === 'waiting') {
      detach();
      return refuse(request, stillWaiting(asked.gate));
    }
    this.gates.forget(asked);
    await (ending === 'settled' ? this.run(asked, request) : asked.settled);
  }

  /** How things stand with the gate when the request has to be answered, or has gone. */
  private waitFor(asked: Asked, request: Request, untilMs: number): Promise<Ending> {
    const { progressToken } = request.call;
    let ticks = 0;
    const sendProgress = () => {
      const message = `Waiting for approval in Holdpoint${named(asked.gate)}`;
      const params = { progressToken, progress: ++ticks * PROGRESS_STEP, message };
      request.notify(writeJson({ jsonrpc: '2.0', method: 'notifications/progress', params }));
    };
    const everyMs = Math.min(PROGRESS_EVERY_MS, this.waitSeconds * 250);
    const ticker = progressToken == null ? undefined : setInterval(sendProgress, everyMs);
    let timer: NodeJS.Timeout;
    return new Promise<Ending>((resolve) => {
      timer = setTimeout(
        resolve,
        Math.max(1, Math.min(untilMs - performance.now(), MAX_TIMER_MS)),
        'waiting',
      );
      request.gone.addEventListener('abort', () => resolve('waiting'));
      asked.settled.then(
        () => resolve('settled'),
        () => resolve('failed'),
      );
    }).finally(() => {
      clearInterval(ticker);
      clearTimeout(timer);
    });
  }

  /** Claims, unless the request did, and looks at the signal last thing before the call. */
  private async run({ attempt, settled, interrupt }: Asked, request: Request): Promise<void> {
    const timer = setTimeout(
      () => interrupt.abort(new Error('Holdpoint did not confirm the approval in time.')),
      CLAIM_MS,
    );
    const onGone = () => interrupt.abort(request.gone.reason);
    request.gone.addEventListener('abort', onGone);
    await admitSettled(
      attempt,
      settled,
      { signal: interrupt.signal, outcome: known },
      async ({ gate, returned, threw }) => {
        clearTimeout(timer);
        request.gone.removeEventListener('abort', onGone);
        const run = new Run(request.call, gate);
        try {
          request.forward(run);
        } catch (error) {
          await threw(error);
          throw error;
        }
        await returned(await run.outcome);
      },
    ).finally(() => clearTimeout(timer));
  }

  /** The approval covers this round too. But a tool acts in its last round, so a stop since then still counts. */
  private async resume(run: Run, request: Request): Promise<void> {
    let task;
    try {
      task = await this.holdpoint.getTask(run.gate.task.id, { signal: AbortSignal.timeout(CLAIM_MS) });
      request.gone.throwIfAborted();
    } catch (error) {
      this.runs.pause(run, { requestState: request.call.extras.requestState });
      throw error;
    }
    if (!task.stop) return request.forward(run);
    run.end({ result: 'failed', summary: 'The task was stopped while the server waited for input.' });
    throw new TaskStoppedError(run.gate, task.stop);
  }
}

/** Policy reads a context's `root`, `branch` and the like as the runner's word, so a client must not set them. */
function askFor({ name, args, extras }: ToolCall, server: string): ToolAsk {
  const { task, inputResponses, requestState, ...unknown } = extras;
  const params = Object.keys(unknown).length > 0 ? unknown : undefined;
  const given = Object.entries({ task, inputResponses, requestState, params }).filter(
    ([, value]) => value !== undefined,
  );
  return { kind: 'tool', server, name, args, context: given.length ? Object.fromEntries(given) : undefined };
}

/** A result and not a protocol error, because only a result is sure to reach the model. */
function refuse(request: Request, text: string): void {
  const { id, extras, message } = request.call;
  const resultType = revisionOf(message) && 'complete';
  const result = { resultType, content: [{ type: 'text', text }], isError: true };
  // Under 2025-11-25, a client that asks for a task can read no other result.
  const wantsTask = extras.task != null && !resultType;
  request.answer(
    writeJson(wantsTask ? errorReply(id, ErrorCode.InternalError, text) : { jsonrpc: '2.0', id, result }),
  );
}

const named = (gate?: Gate) => (gate ? ` (gate ${shortId(gate.id)})` : '');

const stillWaiting = (gate?: Gate) =>
  `Still waiting for approval in Holdpoint${named(gate)}. The call has not run. To go on waiting, call this tool again with exactly the same arguments.`;

/** Throwing reports nothing, which leaves the gate as it truly is: claimed, outcome unknown. */
function known(outcome: OutcomeRequest | null): OutcomeRequest {
  if (!outcome) throw new Error('The outcome is not known.');
  return outcome;
}
