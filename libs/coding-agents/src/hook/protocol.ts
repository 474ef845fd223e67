// What the flow needs to know of a coding agent's hooks.
import type { AskInput } from '@holdpoint/client';
import type { Boundary, Decision, Verdict } from '@holdpoint/contracts';
import type { SessionMemory } from './inbox';

export type CallPrefix = `call-${number}-`;

export interface ToolCall {
  type: 'call';
  sessionId: string;
  callId: string;
  /** For an agent that gives its calls no ids: how the made-up one begins, which is all that its result will know. */
  prefix?: CallPrefix;
  /** With it, the flow adds the ask's context, and the files that a shell call runs. */
  cwd?: string;
  /** The folder that the agent was started in, where the event says. */
  root?: string;
  ask: AskInput;
  intent?: string;
  boundaries?: Boundary[];
  /** The folders beside the root that its user has given the agent to work in. */
  folders?: string[];
  /** One of the agent's own deny rules matches, so the call is logged and denied, and nobody is asked. */
  isRefused?: boolean;
  /** Given where the hook will hear of the agent's own dialog for this call. */
  dialog?: {
    /** The same for a call and for its dialog. */
    key: string;
    /** Only if `open` is certain to show a dialog, and nothing but a person at the terminal will answer it. */
    canOpen: boolean;
  };
}

export interface ToolResult {
  type: 'result';
  sessionId: string;
  callId: string;
  /** For an agent that gives its calls no ids: `callId` is only how the id of this call begins. */
  isPrefix?: boolean;
  hasFailed: boolean;
  error?: string;
  /** For the log, about a call that is not known to have failed. */
  remark?: string;
  /** For a question, the answer to each, in their order. */
  answers?: string[];
}

/** The agent is asking its user about a call. That call's id is not needed, since `dialog.key` finds it. */
export interface Dialog<Call extends ToolCall = ToolCall> {
  type: 'dialog';
  sessionId: string;
  call: Call;
  /** It is on the screen while the hook waits. */
  isShown?: boolean;
  /** What it asks beyond the call itself, which no approval of the call has covered. */
  widens?: string;
}

/** What was answered in a dialog, from an agent that says so. A result is a yes too. */
export interface DialogAnswer {
  type: 'answer';
  sessionId: string;
  callId: string;
  verdict: Verdict;
}

/** Only one that a person wrote, because it undoes a stop. */
export interface Prompt {
  type: 'prompt';
  sessionId: string;
  text: string;
  /** From an agent that does not say whether a person wrote it. It undoes no stop. */
  mayBeAutomatic?: boolean;
  /** For an agent that says so only later: what `wasTyped` needs to find that out. */
  clue?: string;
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

/** How a hook opens the agent's own dialog, and closes it with the answer from a card. */
export interface DialogProtocol<Output, Call extends ToolCall = ToolCall> {
  /** The answer to a call. `reason` is for the user. */
  open(call: Call, reason: string): Output;
  allow(call: Call, decision: Decision): Output;
  deny(reason: string): Output;
  stop(reason: string, notice: string): Output;
  /** The signal by which the agent tells a waiting hook that its user said no. */
  refusalSignal?: NodeJS.Signals;
  /** Resolves when its user has said yes, for an agent that tells a waiting hook nothing. */
  allowed?(call: Call, signal: AbortSignal): Promise<void>;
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
  read(input: unknown): Call | Dialog<Call> | DialogAnswer | ToolResult | Prompt | Reply | SessionEnd | null;
  /** False only for input that is surely another event, even one that `read` refuses. */
  mayBeCall(input: unknown): boolean;
  /** `context` is for the model, and may be empty. Unless it `silences`, the agent's own checks must still follow. */
  allow(call: Call, decision: Decision, context: string, silences: boolean): Output;
  deny(reason: string): Output;
  /** Denies, and ends the run with a notice for the user. */
  stop(reason: string, notice: string): Output;
  /** Gives the model a text. After a reply, that makes it go on. */
  tell(event: ToolResult | Prompt | Reply, text: string): Output;
  /** Gives the user a text. */
  warn(text: string): Output;
  /** Whether a person wrote the prompt with this clue. Undefined where the agent has not said, or not yet. */
  wasTyped?(clue: string): boolean | undefined;
  /** For an agent whose events do not name the call's `folders`. */
  foldersOf?(call: Call, memory: SessionMemory): string[];
  dialog?: DialogProtocol<Output, Call>;
}
