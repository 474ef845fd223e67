import type { Gate, Task } from '@holdpoint/contracts';
import type { GateApi } from '../../gate-api';
import { Attempt } from '../../guard/attempt';
import { GateError, obstacleOf } from '../../guard/gate-errors';
import type { AskOptions } from '../../guard/options';
import { persist, type Retry } from '../../retry';
import { askingOf } from './asks';
import { excerpt } from './excerpt';
import { Inbox } from './inbox';
import type { SessionMemory } from './memory';
import {
  failure,
  type HookInput,
  type HookOutput,
  type Prompt,
  readHookInput,
  type ToolResult,
  type ToolUse,
} from './protocol';
import { approval, paragraphs, refusal } from './verdicts';

/** Every gate stores the prompt, so a pasted log is not kept whole. */
const TEXT_LENGTH = 4000;
const TITLE_LENGTH = 80;
/** How long a server that answers, but only with 503, is tried before there is a gate to wait on. */
const OPEN_PATIENCE_MS = 30_000;
/** For the events that guard nothing, and that Claude waits for all the same. */
const SIDE_PATIENCE_MS = 5000;
const SIDE_TRIES = 3;

export interface ClaudeGateOptions extends Pick<
  AskOptions,
  'labels' | 'timeout' | 'leaseSeconds' | 'connectSeconds' | 'onPending'
> {
  /** A session is a task, keyed by its id. By default its title comes from the prompt. */
  task?: { title?: string; owner?: string; unattended?: boolean };
}

/** Answers Claude's hook events, for the command hook and the Agent SDK alike. */
export class ClaudeGate {
  private readonly inbox: Inbox;

  constructor(
    private readonly api: GateApi,
    private readonly memory: SessionMemory,
    private readonly options: ClaudeGateOptions,
  ) {
    this.inbox = new Inbox(api, memory);
  }

  /** Never rejects, because Claude lets a call through when its hook fails. An abort withdraws the gate. */
  async answer(raw: unknown, signal?: AbortSignal): Promise<HookOutput> {
    try {
      const input = readHookInput(raw);
      return input ? await this.route(input, signal) : {};
    } catch (error) {
      return failure(raw, error);
    }
  }

  /** Ends the session's task, with its open gates and its grants. A stopped task stays stopped. */
  async end(sessionId: string): Promise<void> {
    this.memory.delete(sessionId, 'prompt');
    const task = await this.taskOf(sessionId);
    if (task?.status === 'active') await briefly((signal) => this.api.endTask(task.id, {}, { signal }));
  }

  private route(input: HookInput, signal?: AbortSignal): Promise<HookOutput> {
    switch (input.hook_event_name) {
      case 'PreToolUse':
        return this.beforeTool(input, signal);
      case 'PostToolUse':
      case 'PostToolUseFailure':
        return this.afterTool(input);
      case 'UserPromptSubmit':
        return this.prompted(input);
      case 'Stop':
        return this.replied(input.session_id);
      case 'SessionEnd':
        return this.end(input.session_id).then(() => ({}));
    }
  }

  private async beforeTool(use: ToolUse, signal?: AbortSignal): Promise<HookOutput> {
    const asking = askingOf(use);
    const userRequest = this.memory.get(use.session_id, 'prompt') || undefined;
    let giveUpAtMs = Date.now() + OPEN_PATIENCE_MS;
    const attempt = new Attempt(this.api, asking.ask, {
      ...this.options,
      task: { title: titleOf(use.cwd, userRequest), ...this.options.task, key: use.session_id },
      callId: use.tool_use_id,
      intent: asking.intent,
      boundaries: asking.boundaries,
      userRequest,
      signal,
      onPending: (gate) => {
        giveUpAtMs = Infinity;
        this.options.onPending?.(gate);
      },
      onRetry: ({ error }) => {
        if (Date.now() > giveUpAtMs) throw error;
      },
    });

    let messages = Promise.resolve<string[]>([]);
    try {
      const settled = await attempt.settle();
      messages = this.inbox.take(use.session_id, settled.task.id);
      const approved = settled.kind === 'tool' ? await attempt.claim(settled) : answeredGate(settled);
      const output = approval(use, asking, approved, await messages);
      signal?.throwIfAborted();
      return output;
    } catch (error) {
      await attempt.abandon(error);
      if (error instanceof GateError) return refusal(error, await messages);
      throw error;
    }
  }

  private async afterTool(result: ToolResult): Promise<HookOutput> {
    const { session_id: taskKey, tool_use_id: callId, hook_event_name: hookEventName, error } = result;
    const [gate] = (await briefly((signal) => this.api.listGates({ taskKey, callId, signal }))).items;
    if (!gate) return {};
    if (gate.claim && !gate.claim.outcome) {
      const outcome =
        hookEventName === 'PostToolUse'
          ? { result: 'succeeded' as const }
          : { result: 'failed' as const, summary: error && excerpt(error, TEXT_LENGTH) };
      await briefly((signal) => this.api.reportOutcome(gate.id, outcome, { signal }));
    }
    const additionalContext = paragraphs(await this.inbox.take(taskKey, gate.task.id));
    return additionalContext ? { hookSpecificOutput: { hookEventName, additionalContext } } : {};
  }

  private async prompted(prompt: Prompt): Promise<HookOutput> {
    const { session_id: sessionId, hook_event_name: hookEventName } = prompt;
    if (!isFromUser(prompt)) return {};
    let task: Task | undefined;
    try {
      task = await this.taskOf(sessionId);
      const id = task?.status === 'stopped' && task.id;
      if (id) await briefly((signal) => this.api.restartTask(id, {}, { signal }));
    } finally {
      this.memory.set(sessionId, 'prompt', excerpt(prompt.prompt, TEXT_LENGTH));
    }
    const additionalContext = paragraphs(await this.inbox.catchUp(sessionId, task?.id));
    return additionalContext ? { hookSpecificOutput: { hookEventName, additionalContext } } : {};
  }

  /** Claude has finished a reply. The task and its grants go on, and so does Claude if a message is unread. */
  private async replied(sessionId: string): Promise<HookOutput> {
    const task = await this.taskOf(sessionId);
    const reason = task?.status === 'active' && paragraphs(await this.inbox.take(sessionId, task.id));
    return reason ? { decision: 'block', reason } : {};
  }

  private async taskOf(key: string): Promise<Task | undefined> {
    return (await briefly((signal) => this.api.listTasks({ key, signal }))).items[0];
  }
}

/** A question or a plan is not claimed: its approval is the answer. */
function answeredGate(gate: Gate): Gate {
  if (gate.status === 'approved') return gate;
  throw obstacleOf(gate)!;
}

/** Timers and finished background work submit prompts too, and must not undo a stop. Older versions name no source. */
const isFromUser = ({ source, prompt }: Prompt) =>
  source ? source === 'user' || source === 'sdk' : !prompt.trimStart().startsWith('<task-notification>');

function titleOf(cwd = '', userRequest = ''): string {
  const folder = cwd.split(/[/\\]/).findLast(Boolean) ?? 'Claude';
  const request = excerpt(userRequest.trim().split('\n')[0] ?? '', TITLE_LENGTH);
  return request ? `${folder}: ${request}` : folder;
}

function briefly<T>(request: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const signal = AbortSignal.timeout(SIDE_PATIENCE_MS);
  const onRetry = ({ error, failures }: Retry) => {
    if (failures >= SIDE_TRIES) throw error;
  };
  return persist(() => request(signal), { signal, onRetry });
}
