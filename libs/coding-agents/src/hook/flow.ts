import type { AskOptions, Retry } from '@holdpoint/client';
import { Attempt, type GateApi, GateError, obstacleOf, persist } from '@holdpoint/client/runner';
import type { Gate, Task } from '@holdpoint/contracts';
import type { JsonObject } from '@holdpoint/contracts/json';
import { type LocalCall, observe } from '@holdpoint/surroundings';
import { Inbox, type SessionMemory } from './inbox';
import { gateOf } from './pairing';
import type { HookProtocol, Prompt, Reply, ToolCall, ToolResult } from './protocol';
import { approvalContext, excerpt, failure, paragraphs, refusal } from './words';

/** Every gate stores the prompt, so a pasted log is not kept whole. */
const TEXT_LENGTH = 4000;
const TITLE_LENGTH = 80;
/** How long a server that answers, but only with 503, is tried before there is a gate to wait on. */
const OPEN_PATIENCE_MS = 30_000;
/** For the events that guard nothing, and that the agent waits for all the same. */
const SIDE_PATIENCE_MS = 5000;
const SIDE_TRIES = 3;

export interface FlowOptions extends Pick<
  AskOptions,
  'labels' | 'timeout' | 'leaseSeconds' | 'connectSeconds' | 'onPending'
> {
  /** A session is a task, keyed by its id. By default its title comes from the prompt. */
  task?: { title?: string; owner?: string; unattended?: boolean };
  /** The folder that the agent works in. By default, where its session made its first call. */
  root?: string;
}

/** Answers a coding agent's hook events, in a process of their own or inside the agent's. */
export class HookFlow<Output> {
  private readonly inbox: Inbox;

  constructor(
    private readonly protocol: HookProtocol<Output>,
    private readonly api: GateApi,
    private readonly memory: SessionMemory,
    private readonly options: FlowOptions,
  ) {
    this.inbox = new Inbox(api, memory);
  }

  /** Never rejects, because an agent lets a call through when its hook fails. An abort withdraws the gate. */
  answer(input: unknown, signal?: AbortSignal): Promise<Output> {
    return this.route(input, signal).catch((error: unknown) => failure(this.protocol, input, error));
  }

  /** Ends the session's task, with its open gates and its grants. A stopped task stays stopped. */
  async end(sessionId: string): Promise<void> {
    this.memory.delete(sessionId, 'prompt');
    this.memory.delete(sessionId, 'root');
    const task = await this.taskOf(sessionId);
    if (task?.status === 'active') await briefly((signal) => this.api.endTask(task.id, {}, { signal }));
  }

  private async route(input: unknown, signal?: AbortSignal): Promise<Output> {
    const event = this.protocol.read(input);
    if (event?.type === 'call') return this.beforeTool(event, signal);
    if (event?.type === 'end') await this.end(event.sessionId);
    else if (event) {
      const text = paragraphs(await this.messagesAfter(event));
      if (text) return this.protocol.tell(event, text);
    }
    return this.protocol.silence();
  }

  private messagesAfter(event: ToolResult | Prompt | Reply): Promise<string[]> {
    if (event.type === 'result') return this.afterTool(event);
    return event.type === 'prompt' ? this.prompted(event) : this.replied(event);
  }

  private async beforeTool(call: ToolCall, signal?: AbortSignal): Promise<Output> {
    const { sessionId, callId, intent, boundaries } = call;
    const userRequest = this.memory.get(sessionId, 'prompt') || undefined;
    const title = titleOf(call.cwd, userRequest, this.protocol.defaultTitle);
    let giveUpAtMs = Date.now() + OPEN_PATIENCE_MS;
    const { root, ...options } = this.options;
    const local = this.localCallOf(call);
    const attempt = new Attempt(this.api, call.ask, {
      ...options,
      observe: local && (() => observe(local)),
      task: { title, ...this.options.task, key: sessionId },
      callId,
      intent,
      boundaries,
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
      if (!this.protocol.tellsAfterCall || settled.status !== 'approved')
        messages = this.inbox.take(sessionId, settled.task.id);
      const approved = settled.kind === 'tool' ? await attempt.claim(settled) : answeredGate(settled);
      const output = this.protocol.allow(call, approved.decision!, approvalContext(approved, await messages));
      signal?.throwIfAborted();
      return output;
    } catch (error) {
      await attempt.abandon(error);
      if (error instanceof GateError) return refusal(this.protocol, error, await messages);
      throw error;
    }
  }

  private localCallOf({ sessionId, cwd, ask, boundaries, ...call }: ToolCall): LocalCall | undefined {
    if (ask.kind !== 'tool' || !cwd) return undefined;
    // `cwd` follows the shell, and a `cd` must not move the project.
    const root = this.options.root || call.root || this.memory.get(sessionId, 'root');
    if (!root) this.memory.set(sessionId, 'root', cwd);
    const where = { cwd, root: root || cwd };
    if (ask.server) return where;
    const args = ask.args as JsonObject;
    return boundaries?.includes('command')
      ? { ...where, command: args.command as LocalCall['command'] }
      : { ...where, tool: { name: ask.name, args } };
  }

  private async afterTool(result: ToolResult): Promise<string[]> {
    const { sessionId: taskKey, hasFailed, error } = result;
    const gate = await briefly((signal) => gateOf(this.api, result, signal));
    if (!gate) return [];
    if (gate.claim && !gate.claim.outcome) {
      const outcome = hasFailed
        ? { result: 'failed' as const, summary: error && excerpt(error, TEXT_LENGTH) }
        : { result: 'succeeded' as const };
      await briefly((signal) => this.api.reportOutcome(gate.id, outcome, { signal }));
    }
    const messages = await this.inbox.take(taskKey, gate.task.id);
    return this.protocol.tellsAfterCall ? [approvalContext(gate, messages)] : messages;
  }

  private async prompted({ sessionId, text }: Prompt): Promise<string[]> {
    let task: Task | undefined;
    try {
      task = await this.taskOf(sessionId);
      const id = task?.status === 'stopped' && task.id;
      if (id) await briefly((signal) => this.api.restartTask(id, {}, { signal }));
    } finally {
      this.memory.set(sessionId, 'prompt', excerpt(text, TEXT_LENGTH));
    }
    return this.inbox.catchUp(sessionId, task?.id);
  }

  /** The task and its grants go on, and so does the model if a message is unread. */
  private async replied({ sessionId }: Reply): Promise<string[]> {
    const task = await this.taskOf(sessionId);
    return task?.status === 'active' ? this.inbox.take(sessionId, task.id) : [];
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

function titleOf(cwd = '', userRequest = '', fallback: string): string {
  const folder = cwd.split(/[/\\]/).findLast(Boolean) ?? fallback;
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
