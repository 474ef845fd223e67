// What the flow needs to know of a coding agent's hooks.
import type { AskInput } from '@holdpoint/client';
import type { Boundary, Decision } from '@holdpoint/contracts';

export interface ToolCall {
  type: 'call';
  sessionId: string;
  callId: string;
  /** With it, the flow adds the ask's context, and the files that a shell call runs. */
  cwd?: string;
  /** The folder that the agent was started in, where the event says. */
  root?: string;
  ask: AskInput;
  intent?: string;
  boundaries?: Boundary[];
}

export interface ToolResult {
  type: 'result';
  sessionId: string;
  callId: string;
  /** For an agent that gives its calls no ids: `callId` is only how the id of this call begins. */
  isPrefix?: boolean;
  hasFailed: boolean;
  error?: string;
}

/** Only one that a person wrote, because it undoes a stop. */
export interface Prompt {
  type: 'prompt';
  sessionId: string;
  text: string;
}

/** The model has finished a reply. */
export interface Reply {
  type: 'reply';
  sessionId: string;
}

export interface SessionEnd {
  type: 'end';
  sessionId: string;
}

/** Agents differ in their events' fields, in their tools' names, and in which answer they obey. */
export interface HookProtocol<Output = unknown, Call extends ToolCall = ToolCall> {
  /** A task's title, where a call names no folder. */
  defaultTitle: string;
  /** The variable in which the agent tells its hooks the folder that it was started in. */
  rootVariable?: string;
  /** The agent drops the `context` of an allow, so notes and messages wait for the call's result. */
  tellsAfterCall?: boolean;
  /** The answer that changes nothing. */
  silence(): Output;
  /** Null for an event that is not ours. Whatever might be a tool call and cannot be read as one is an error. */
  read(input: unknown): Call | ToolResult | Prompt | Reply | SessionEnd | null;
  /** False only for input that is surely another event, even one that `read` refuses. */
  mayBeCall(input: unknown): boolean;
  /** `context` is for the model, and may be empty. */
  allow(call: Call, decision: Decision, context: string): Output;
  deny(reason: string): Output;
  /** Denies, and ends the run with a notice for the user. */
  stop(reason: string, notice: string): Output;
  /** Gives the model a text. After a reply, that makes it go on. */
  tell(event: ToolResult | Prompt | Reply, text: string): Output;
  /** Gives the user a text. */
  warn(text: string): Output;
}
