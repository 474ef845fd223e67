import type {
  Actor,
  Bridge,
  DecisionRequest,
  Digest,
  EventData,
  GateRequest,
  GrantScope,
  Inspection,
  MessageRequest,
  OutcomeRequest,
  ProblemCode,
  ReassignmentRequest,
  RestartRequest,
  Review,
  Risk,
  Ruling,
  SignedIn,
  TaskRequest,
  TerminalAnswerRequest,
  TerminalPolicy,
} from '@holdpoint/contracts';
import type { Voter } from './authority';
import type { Roster } from './roster';
import type { TaskState } from './state';

/** Who sent a command, and from where. */
export interface Origin {
  by: Actor;
  via: string;
}

/** One value's HMAC under each key that this replica has. The first is the one to store. */
export type Digests = readonly [Digest, ...Digest[]];

export interface StartTask extends Origin {
  type: 'start';
  taskId: string;
  task: TaskRequest;
  defaultOwner: string;
}

export type LimitUse = Omit<EventData<'holdpoint.limit.used.v1'>, 'agent' | 'task' | 'gateId'>;

/** Every text in a command is already masked. */
export interface OpenGate extends Origin {
  type: 'open';
  gateId: string;
  taskId: string;
  defaultOwner: string;
  request: GateRequest;
  askDigests: Digests;
  /** Of a request with a `claimKey`. */
  keyDigests?: Digests;
  inspection: Inspection;
  risk: Risk;
  ruling: Ruling;
  /** What the call adds to the limits under which it is allowed. */
  limitUses?: readonly LimitUse[];
  grantOffer: GrantScope | null;
  claimWithinSeconds: number;
  /** Where the agent's policy has that part. The owner is the agent's, whom an admin named, not the runner. */
  terminal?: { policy: TerminalPolicy; isOwnersToDecide: boolean };
  /** How long a model has for a review, or why none can be had. */
  reviewer: { deadlineSeconds: number } | { missing: string };
  /** Where the key in `delegation.fromTask` is masked. */
  sourceTaskId?: string;
  /** Of a request with `revises`. */
  revision?: {
    /** Null unless it is a gate of this task. */
    gateId: string | null;
    /** Of what the runner says that it asked then. */
    firstDigests: Digests;
    /** The raw ask is that one, with the offer's patch. */
    isPatchOfFirst: boolean;
    roster: Roster;
  };
}

export interface DecideGate extends Origin, Voter, DecisionRequest {
  type: 'decide';
  gateId: string;
  masked: boolean;
  /** The gate whose offer this approval is. */
  offer?: string;
  bridge?: Bridge;
  signedIn?: SignedIn;
}

/** An agent's verdict. */
interface CoordinateGate extends Origin, DecisionRequest {
  type: 'coordinate';
  gateId: string;
  masked: boolean;
  /** What keeps the gate from its coordinator, and lies outside its own task. */
  obstacle: string | null;
}

export interface ClaimGate extends Origin {
  type: 'claim';
  gateId: string;
  askDigests: Digests;
  keyDigests: Digests;
  /** Today's policy rules otherwise on the presented call than the gate was ruled on. */
  isRulingChanged: boolean;
}

export interface RestartTask extends Origin, Omit<RestartRequest, 'agent'> {
  type: 'restart';
  /** The text of the task's `prompt`, as it is stored. Null if there is none, or it is gone. */
  earlierPrompt?: string | null;
  /** Another agent, and the id that its task will have. */
  handTo?: { agent: string; taskId: string };
}

/** Starts the task of the agent to which `from` has just been handed. */
export interface TakeOver {
  type: 'takeOver';
  from: TaskState;
  key: string;
}

export type Command =
  | RestartTask
  | TakeOver
  | StartTask
  | OpenGate
  | DecideGate
  | CoordinateGate
  | ClaimGate
  | (OutcomeRequest & { type: 'complete'; gateId: string })
  | (Origin & { type: 'withdraw'; gateId: string; note?: string })
  | (Origin & TerminalAnswerRequest & { type: 'answerAtTerminal'; gateId: string })
  | (Origin & ReassignmentRequest & { type: 'reassign'; gateId: string; roster: Roster })
  | { type: 'recheck'; gateId: string; roster: Roster }
  | { type: 'review'; gateId: string; review: Omit<Review, 'at'> }
  | { type: 'lapse'; gateId: string }
  /** Only does what is due, as every command does first. */
  | { type: 'tick'; gateId: string }
  | (Origin & { type: 'stop' | 'end'; note?: string })
  | (Origin & MessageRequest & { type: 'message'; messageId: string; masked: boolean })
  | (Origin & { type: 'revoke'; grantId: string })
  /** The log was put back to an earlier state. */
  | (Origin & { type: 'restore' })
  /** `pin` is left out where the agent's policy was saved. */
  | (Origin & { type: 'changePolicy'; changedGateIds: readonly string[]; pin?: number | null });

export type CommandOf<T extends Command['type']> = Command & { type: T };

/** An expected "no". `gateId` is the gate to show with it. */
export interface Refusal {
  code: ProblemCode;
  detail: string;
  gateId?: string;
}
