import { type GateApi, GateError } from '@holdpoint/client/runner';
import type { Gate, OutcomeRequest } from '@holdpoint/contracts';
import { Attempts, type HookFlowOptions, spend } from './attempts';
import { briefly, taskOf } from './briefly';
import { Dialogs } from './dialogs';
import { Inbox, type SessionMemory } from './inbox';
import { Pairing } from './pairing';
import { Prompts } from './prompts';
import type { HookProtocol, Prompt, Reply, ToolCall, ToolResult } from './protocol';
import { silences } from './silences';
import { approvalContext, excerpt, failure, paragraphs, refusal, TEXT_LENGTH } from './words';

/** Answers a coding agent's hook events, in a process of their own or inside the agent's. */
export class HookFlow<Output> {
  private readonly inbox: Inbox;
  private readonly prompts: Prompts;
  private readonly pairing: Pairing;
  private readonly attempts: Attempts;
  private readonly dialogs: Dialogs<Output> | undefined;

  constructor(
    private readonly protocol: HookProtocol<Output>,
    private readonly api: GateApi,
    private readonly memory: SessionMemory,
    options: HookFlowOptions,
  ) {
    this.inbox = new Inbox(api, memory);
    this.prompts = new Prompts(protocol, api, memory);
    this.pairing = new Pairing(api, memory);
    this.attempts = new Attempts(api, memory, options, protocol.defaultTitle);
    this.dialogs = protocol.dialog && new Dialogs(protocol.dialog, api, memory, this.attempts);
  }

  /** Never rejects, because an agent lets a call through when its hook fails. An abort withdraws the gate. */
  answer(input: unknown, signal?: AbortSignal): Promise<Output> {
    return this.route(input, signal).catch((error: unknown) => failure(this.protocol, input, error));
  }

  /** Ends the session's task, with its open gates and its grants. A stopped task stays stopped. */
  async end(sessionId: string): Promise<void> {
    for (const what of ['prompt', 'unproven', 'root', 'folders', 'plan', 'offers'] as const)
      this.memory.delete(sessionId, what);
    const task = await taskOf(this.api, sessionId);
    if (task?.status === 'active') await briefly((signal) => this.api.endTask(task.id, {}, { signal }));
  }

  private async route(input: unknown, signal?: AbortSignal): Promise<Output> {
    const event = this.protocol.read(input);
    if (!event) return this.protocol.silence();
    if (event.type === 'call') return this.beforeTool(event, signal);
    if (event.type === 'dialog')
      return (await this.dialogs?.answer(event, signal)) ?? this.protocol.silence();
    await this.dialogs?.reports.catchUp(event.sessionId);
    if (event.type === 'answer') await this.dialogs?.answered(event);
    else if (event.type === 'end') await this.end(event.sessionId);
    else {
      const text = paragraphs(await this.messagesAfter(event));
      if (text) return this.protocol.tell(event, text);
    }
    return this.protocol.silence();
  }

  private messagesAfter(event: ToolResult | Prompt | Reply): Promise<string[]> {
    if (event.type === 'result') return this.afterTool(event);
    return event.type === 'prompt' ? this.prompted(event) : this.replied(event);
  }

  private async beforeTool(read: ToolCall, signal?: AbortSignal): Promise<Output> {
    const { sessionId } = read;
    await this.prompts.prove(sessionId);
    const call = { ...read, folders: read.folders ?? this.protocol.foldersOf?.(read, this.memory) };
    const dialogs = call.dialog?.canOpen ? this.dialogs : undefined;
    const ownCheck = call.isRefused ? 'deny' : undefined;
    const messagesAfter = this.inbox.cursor(sessionId);
    const messagesOn = (gate: Gate | null) => this.inbox.open(sessionId, messagesAfter, gate?.messages);
    const attempt = this.attempts.for(call, { signal, ownCheck, terminal: dialogs && true, messagesAfter });
    if (call.ask.kind === 'plan') this.memory.delete(sessionId, 'plan');
    this.dialogs?.prepare(call);

    try {
      const raised = dialogs && (await attempt.raise());
      if (dialogs && raised?.status === 'pending' && raised.terminal?.mayAnswer) {
        const output = dialogs.open(call, raised);
        signal?.throwIfAborted();
        return output;
      }
      const settled = raised && raised.status !== 'pending' ? raised : await attempt.settle();
      const approved = await spend(attempt, settled);
      this.dialogs?.expect(call);
      this.pairing.expect(call);
      signal?.throwIfAborted();
      const context = approvalContext(approved, this.protocol.tellsAfterCall ? [] : messagesOn(approved));
      return this.protocol.allow(
        call,
        approved.decision!,
        context,
        silences(approved, this.memory.get(sessionId, 'plan') !== undefined),
      );
    } catch (error) {
      await attempt.abandon(error);
      if (error instanceof GateError) return refusal(this.protocol, error, messagesOn(error.gate));
      throw error;
    }
  }

  private async afterTool(result: ToolResult): Promise<string[]> {
    const { sessionId, hasFailed, error } = result;
    const outcome: OutcomeRequest = hasFailed
      ? { result: 'failed', summary: error && excerpt(error, TEXT_LENGTH) }
      : { result: 'succeeded', summary: result.remark };
    const cursor = this.inbox.cursor(sessionId);
    let gate: Gate | undefined, onCard: Gate | undefined;
    try {
      gate = await this.pairing.report(result, outcome, cursor);
    } finally {
      // In this order, a prompt that is being relayed just now is either found here, or finds the outcome.
      onCard = await this.dialogs?.ran(result, outcome);
    }
    if (!gate) return [];
    const messages = this.inbox.open(sessionId, cursor, gate.messages);
    const untold = onCard ?? (this.protocol.tellsAfterCall && gate);
    return untold ? [approvalContext(untold, messages)] : messages;
  }

  private async prompted(prompt: Prompt): Promise<string[]> {
    return this.inbox.catchUp(prompt.sessionId, (await this.prompts.note(prompt))?.id);
  }

  /** The task and its grants go on, and so does the model if a message is unread. */
  private async replied({ sessionId }: Reply): Promise<string[]> {
    await this.prompts.prove(sessionId);
    const task = await taskOf(this.api, sessionId);
    return task?.status === 'active' ? this.inbox.take(sessionId, task.id) : [];
  }
}
