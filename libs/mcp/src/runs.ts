// An approved call may outlast its request: the server can ask for input first, or hand back a task.
import { approvalNotes, type Gate, type OutcomeRequest } from '@holdpoint/client';
import { canonicalJson, isJsonObject, type Json, type JsonObject } from '@holdpoint/contracts/json';
import { PATIENCE_MS } from './asked';
import { at, isLost, metaKey, textAt } from './messages';
import type { ToolCall } from './screen';

/** The call, less what a client adds to it when it answers the server's questions. */
function keyOf({ name, args, extras }: ToolCall): string {
  const { inputResponses, requestState, ...rest } = extras;
  return canonicalJson([name, args, rest]);
}

/** One claimed gate, from the moment that its call goes to the server. */
export class Run {
  readonly key: string;
  /** Null if it will never be known. */
  readonly outcome: Promise<OutcomeRequest | null>;
  /** Only the first counts. */
  end!: (outcome: OutcomeRequest | null) => void;

  constructor(
    call: ToolCall,
    readonly gate: Gate,
  ) {
    this.key = keyOf(call);
    this.outcome = new Promise((resolve) => (this.end = resolve));
  }
}

type Pause = { requestState: Json | undefined } | { taskId: string };

/** The runs of one connection that wait for their client. The methods give a message again if they have added notes. */
export class Runs {
  private readonly paused = new Map<Run, { pause: Pause; timer: NodeJS.Timeout }>();

  get isEmpty(): boolean {
    return this.paused.size === 0;
  }

  /** The run whose questions this call answers: the same call, with the state that the server gave. Each is taken once. */
  takeContinued(call: ToolCall): Run | undefined {
    const { inputResponses, requestState } = call.extras;
    if (inputResponses === undefined && requestState === undefined) return undefined;
    const key = keyOf(call);
    const run = this.find(
      (pause, each) => 'requestState' in pause && pause.requestState === requestState && each.key === key,
    );
    if (run) this.forget(run);
    return run;
  }

  onResponse(run: Run, response: JsonObject): JsonObject | undefined {
    const { result } = response;
    const type = at(result, 'resultType') ?? 'complete';
    const taskId = type === 'task' ? textAt(result, 'taskId') : textAt(result, 'task', 'taskId');
    if (type === 'input_required') this.pause(run, { requestState: at(result, 'requestState') });
    else if (taskId !== undefined) this.pause(run, { taskId });
    else if (isLost(response)) run.end(null);
    else if ('error' in response) run.end(failed('The server answered with a protocol error.'));
    else if (type !== 'complete' || !isJsonObject(result)) run.end(null);
    else return this.finish(run, result, (noted) => ({ ...response, result: noted }));
    return undefined;
  }

  /** Looks for news of a task in what the server tells the client anyway. */
  onMessage(message: JsonObject): JsonObject | undefined {
    const part = textAt(message, 'method')?.startsWith('notifications/tasks') ? 'params' : 'result';
    const body = message[part];
    const taskId = textAt(body, 'taskId') ?? textAt(body, '_meta', metaKey('related-task'), 'taskId');
    const run = this.find((pause) => 'taskId' in pause && pause.taskId === taskId);
    if (!run || !isJsonObject(body)) return undefined;
    this.paused.get(run)!.timer.refresh();

    const { status, result, content } = body;
    if (status === 'completed' && isJsonObject(result))
      return this.finish(run, result, (noted) => ({ ...message, [part]: { ...body, result: noted } }));
    // Under 2025-11-25 the status comes first, and the result in answer to a request of its own.
    if (status === undefined && content)
      return this.finish(run, body, (noted) => ({ ...message, result: noted }));
    if (status === 'failed') run.end(failed('The task failed.'));
    if (status === 'cancelled') run.end(failed('The task was cancelled.'));
    return undefined;
  }

  pause(run: Run, pause: Pause): void {
    this.paused.set(run, { pause, timer: setTimeout(() => this.giveUp(run), PATIENCE_MS).unref() });
  }

  giveUpAll(): void {
    for (const run of this.paused.keys()) this.giveUp(run);
  }

  private finish(run: Run, result: JsonObject, wrap: (noted: JsonObject) => JsonObject) {
    this.forget(run);
    run.end(result.isError ? failed('The tool reported an error.') : { result: 'succeeded' });
    const notes = approvalNotes(run.gate).map(({ by, note }) => ({
      type: 'text',
      text: `Note from ${by.name}, through Holdpoint: ${note}`,
    }));
    if (notes.length === 0 || !Array.isArray(result.content)) return undefined;
    return wrap({ ...result, content: [...result.content, ...notes] });
  }

  private find(fits: (pause: Pause, run: Run) => boolean): Run | undefined {
    for (const [run, { pause }] of this.paused) if (fits(pause, run)) return run;
    return undefined;
  }

  private giveUp(run: Run): void {
    this.forget(run);
    run.end(null);
  }

  private forget(run: Run): void {
    clearTimeout(this.paused.get(run)?.timer);
    this.paused.delete(run);
  }
}

const failed = (summary: string): OutcomeRequest => ({ result: 'failed', summary });
