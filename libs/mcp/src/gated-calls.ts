import {
  approvalNotes,
  type AskOptions,
  type Gate,
  GateError,
  type Holdpoint,
  type OutcomeRequest,
} from '@holdpoint/client';
import { shortId } from '@holdpoint/console';
import { isJsonObject, type JsonObject, writeJson } from '@holdpoint/contracts/json';
import type { CallToolResult, ProgressNotificationParams } from '@modelcontextprotocol/sdk/types.js';
import type { Asked, AskedGates } from './asked';
import type { ToolCall } from './screen';

const PROGRESS_EVERY_MS = 5000;
/** Progress must rise, and the server's own follows ours under the same token. */
const PROGRESS_STEP = 1e-9;
/** With the default wait, this ends inside a client's 60 s. */
const CLAIM_MS = 10_000;
const MAX_TIMER_MS = 2 ** 31 - 1;

type Ending = 'waiting' | 'settled' | 'failed';

export interface Response {
  message: JsonObject;
  line: Buffer;
}

/** What a call needs of the two ends. */
export interface Ends {
  toClient(line: Buffer | string): Promise<void>;
  /** Null if the response will not come: the client cancelled the call, or the server has gone. */
  callUpstream(call: ToolCall): Promise<Response | null>;
}

/** Takes each tool call through its gate. A call runs only while a request for it is waiting. */
export class GatedCalls {
  constructor(
    private readonly holdpoint: Holdpoint,
    private readonly gates: AskedGates,
    private readonly ends: Ends,
    private readonly waitSeconds: number,
  ) {}

  /** `gone` aborts when the client no longer waits for this request. */
  async handle(call: ToolCall, server: string, options: AskOptions, gone: AbortSignal): Promise<void> {
    const { name, args, extras } = call;
    const context = Object.keys(extras).length > 0 ? extras : undefined;
    try {
      const asked = this.gates.attach({ kind: 'tool', server, name, args, context }, options);
      // At once, because the retry may be the very next line.
      const detach = () => this.gates.detach(asked);
      gone.addEventListener('abort', detach);
      const ending = await this.waitFor(asked, call, gone);
      gone.removeEventListener('abort', detach);
      // Nothing is awaited between this check and `run`, which listens from there on.
      if (gone.aborted) return;
      if (ending === 'waiting') {
        detach();
        return await this.refuse(call, stillWaiting(asked.gate));
      }
      this.gates.forget(asked);
      await (ending === 'settled' ? this.run(asked, call, options, gone) : asked.settled);
    } catch (error) {
      if (gone.aborted) return;
      const { message } = error as Error;
      await this.refuse(call, error instanceof GateError ? message : `The call was not run. ${message}`);
    }
  }

  /** How things stand with the gate when the request has to be answered, or has gone. */
  private waitFor(asked: Asked, { progressToken }: ToolCall, gone: AbortSignal): Promise<Ending> {
    let ticks = 0;
    const sendProgress = () => {
      const progress: Omit<ProgressNotificationParams, 'progressToken'> = {
        progress: ++ticks * PROGRESS_STEP,
        message: `Waiting for approval in Holdpoint${named(asked.gate)}`,
      };
      const params = { progressToken, ...progress };
      void this.ends.toClient(writeJson({ jsonrpc: '2.0', method: 'notifications/progress', params }));
    };
    const waitMs = Math.min(this.waitSeconds * 1000, MAX_TIMER_MS);
    const ticker =
      progressToken == null ? undefined : setInterval(sendProgress, Math.min(PROGRESS_EVERY_MS, waitMs / 4));
    let timer: NodeJS.Timeout;
    return new Promise<Ending>((resolve) => {
      timer = setTimeout(resolve, waitMs, 'waiting');
      gone.addEventListener('abort', () => resolve('waiting'));
      asked.settled.then(
        () => resolve('settled'),
        () => resolve('failed'),
      );
    }).finally(() => {
      clearInterval(ticker);
      clearTimeout(timer);
    });
  }

  /** `guard` finds the same gate by its call id, claims it, and looks at the signal last thing before the call. */
  private async run({ ask, callId }: Asked, call: ToolCall, options: AskOptions, gone: AbortSignal) {
    const late = new AbortController();
    const timer = setTimeout(
      () => late.abort(new Error('Holdpoint did not confirm the approval in time.')),
      CLAIM_MS,
    );
    gone.addEventListener('abort', () => late.abort(gone.reason));
    const forward = async (_ask: unknown, gate: Gate) => {
      clearTimeout(timer);
      const response = await this.ends.callUpstream(call);
      if (response) await this.ends.toClient(withNotes(response, gate));
      return response;
    };
    await this.holdpoint
      .guard(ask, forward, { ...options, callId, signal: late.signal, outcome: outcomeOf })
      .finally(() => clearTimeout(timer));
  }

  /** A result and not a protocol error, because only a result is sure to reach the model. */
  private refuse({ id }: ToolCall, text: string): Promise<void> {
    const result: CallToolResult = { content: [{ type: 'text', text }], isError: true };
    return this.ends.toClient(writeJson({ jsonrpc: '2.0', id, result }));
  }
}

const named = (gate?: Gate) => (gate ? ` (gate ${shortId(gate.id)})` : '');

const stillWaiting = (gate?: Gate) =>
  `Still waiting for approval in Holdpoint${named(gate)}. The call has not run. To go on waiting, call this tool again with exactly the same arguments.`;

function withNotes({ message, line }: Response, gate: Gate): Buffer | string {
  const { result } = message;
  const notes = approvalNotes(gate).map(({ by, note }) => ({
    type: 'text',
    text: `Note from ${by.name}, through Holdpoint: ${note}`,
  }));
  if (notes.length === 0 || !isJsonObject(result) || !Array.isArray(result.content)) return line;
  return writeJson({ ...message, result: { ...result, content: [...result.content, ...notes] } });
}

/** Throwing reports nothing, which leaves the gate as it truly is: claimed, outcome unknown. */
function outcomeOf(response: Response | null): OutcomeRequest {
  const { result, error } = response?.message ?? {};
  if (error !== undefined) return { result: 'failed', summary: 'The server answered with a protocol error.' };
  // A task has only begun.
  if (!isJsonObject(result) || result.task) throw new Error('The outcome is not known.');
  return result.isError
    ? { result: 'failed', summary: 'The tool reported an error.' }
    : { result: 'succeeded' };
}
