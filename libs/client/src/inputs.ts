import type { Ask, AskOf, GateRequest, GateStatus, Kind, TaskStatus, Verdict } from '@holdpoint/contracts';

/** A tool call. `args` and `context` may hold any JSON, and bigints. */
export type ToolAsk = Omit<AskOf<'tool'>, 'args' | 'context'> & { args: object; context?: object };
/** A designed human step of a durable process. */
export type WorkflowAsk = Omit<AskOf<'workflow'>, 'data'> & { data?: unknown };
/** The kinds whose approval is claimed before an action runs. */
export type ActionAsk = ToolAsk | WorkflowAsk;
/** An ask as it is sent. A gate's `Ask` is the masked form that comes back. */
export type AskInput = ActionAsk | Exclude<Ask, { kind: 'tool' | 'workflow' }>;
export type GateInput = Omit<GateRequest, 'ask' | 'revises'> & {
  ask: AskInput;
  /** An earlier gate of this task whose rejection offered this call, and its ask as it was sent. */
  revises?: { gateId: string; ask: AskInput };
};

export interface CallOptions {
  signal?: AbortSignal;
}

export interface WaitOptions extends CallOptions {
  /** At most 60. */
  waitSeconds?: number;
}

export interface AnswerOptions extends CallOptions {
  /** The id of the last message that you have, or `''` if none. The gate that comes back then has `messages`. */
  messagesAfter?: string;
}

export interface PageOptions extends CallOptions {
  /** Items in a page: 50 by default, and at most 500. */
  limit?: number;
  /** The `nextCursor` of an earlier page. */
  cursor?: string;
}

export interface GateFilter extends PageOptions {
  /** Words that must all start a word of the gate's masked text. Double quotes make a phrase of whole words. */
  q?: string;
  status?: GateStatus;
  kind?: Kind;
  agent?: string;
  taskId?: string;
  taskKey?: string;
  callId?: string;
  /** `NAME:VALUE`, or several. */
  label?: string | string[];
  /** Only the pending gates that nobody can approve. */
  stuck?: true;
  /** The name or id of anyone who decided or voted. The next three then mean their own verdict. */
  decidedBy?: string;
  /** Whatever became of the gate afterwards. */
  verdict?: Verdict;
  decidedSince?: Date | string;
  decidedUntil?: Date | string;
  /** Requested at or after. */
  since?: Date | string;
  /** Requested at or before. */
  until?: Date | string;
  idPrefix?: string;
}

export type ErasureFilter = PageOptions & Pick<GateFilter, 'agent' | 'since' | 'until'>;

export interface TaskFilter extends PageOptions {
  /** As for gates. It finds a task by its key and title, by a message or a note, or by one of its gates. */
  q?: string;
  status?: TaskStatus;
  agent?: string;
  key?: string;
  hasGrants?: true;
  idPrefix?: string;
}

export interface MessageFilter extends PageOptions, WaitOptions {
  from?: 'person' | 'agent';
  /** The id of the last message that you have. */
  after?: string;
}
