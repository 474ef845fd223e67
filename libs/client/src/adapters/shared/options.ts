import type { TaskRequest } from '@holdpoint/contracts';
import type { GuardOptions } from '../../guard/options';
import type { CallOptions, ToolAsk } from '../../inputs';

/** The key of one run or conversation, or its task. */
export type TaskInput = string | TaskRequest;

/** A call as the tool will get it, after its schema's defaults and transforms. */
export interface ToolCall {
  name: string;
  args: unknown;
  /** The framework's own id for the call. */
  callId: string;
}

/** What `guard` takes, less what the framework supplies, and the two fields of an ask that it cannot know. */
export interface ToolCallOptions
  extends
    Omit<GuardOptions, 'task' | 'callId' | 'signal' | 'onBusy' | 'revises'>,
    Pick<ToolAsk, 'server' | 'context'> {}

export interface GuardToolOptions<Task = TaskInput> extends ToolCallOptions {
  /** A call id is used once in a task, so give a run the same key whenever it is resumed or replayed. */
  task: Task;
  /** Pause with the framework's own means when a person is needed. By default the tool waits in place. */
  park?: boolean;
  /** Options for one call, which win over the others. It may be asked more than once. */
  perCall?: (call: ToolCall) => ToolCallOptions | undefined;
}

export interface WaitForVerdictsOptions extends CallOptions {
  /** How long to wait for gates that are still pending. Defaults to 0, and may be `Infinity`. */
  waitSeconds?: number;
}

export interface ResumeOptions extends WaitForVerdictsOptions {
  /** The task that the tools were guarded with. */
  task: TaskInput;
}

export function keyOf(task: TaskInput | undefined): string {
  const key = typeof task === 'string' ? task : task?.key;
  if (typeof key === 'string' && key) return key;
  throw new TypeError('Pass `task`: a key for this run or conversation, the same whenever it is resumed.');
}

export const ownApproval = (tool: string) =>
  new TypeError(
    `Remove \`needsApproval\` from the tool "${tool}". With \`park\`, Holdpoint's policy decides.`,
  );
