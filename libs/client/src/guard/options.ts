import type { Gate, GateRequest, OutcomeRequest, TaskRequest } from '@holdpoint/contracts';
import type { GateInput } from '../inputs';
import type { Retry } from '../retry';
import type { ObserveOptions } from './observation';
import type { OfferStore, TakeOffer } from './offers';

/** The fields of a request, and how to wait for its answer. */
export interface AskOptions extends Omit<GateInput, 'ask' | 'task' | 'callId'> {
  /** A task's key, or the task. With no key, the call is a task of its own, which is ended afterwards. */
  task?: string | Partial<TaskRequest>;
  /** Random by default. Pass your own, and a repeat finds the same gate, so that the action runs once. */
  callId?: string;
  /** Defaults to `join`. */
  onBusy?: GateRequest['onBusy'];
  /** Withdraws the gate, and rejects with the signal's reason. */
  signal?: AbortSignal;
  /**
   * How long to keep trying a server that has never answered this call, which may be a wrong address. After its
   * first answer, outages are waited out for as long as they last. Defaults to 60, and may be `Infinity`.
   */
  connectSeconds?: number;
  /** The gate has to wait. Called again when it changes, as on a vote or an escalation. */
  onPending?: (gate: Gate) => void;
  /** A request failed, and will be sent again. */
  onRetry?: (retry: Retry) => void;
  /** The server answered again, after `onRetry`. */
  onRecover?: () => void;
  /** The id of the last message that you have, or `''` if none. The gate that you get then has `messages`. */
  messagesAfter?: string;
  /** @internal For a runner whose calls are each a process of their own. */
  offerStore?: OfferStore;
}

export interface GuardOptions<T = unknown> extends AskOptions, ObserveOptions {
  /**
   * When a rejection offers other arguments, ask for those and run the action with them. `true` takes an offer that only
   * replaces values with others of their type; a function decides for itself. By default it is a `RejectedError`.
   */
  takeOffer?: TakeOffer;
  /** What to report when the action returns. By default `succeeded`, with no summary. */
  outcome?: (result: T) => OutcomeRequest;
  /** How long to keep trying to report the outcome. Defaults to 30. */
  reportSeconds?: number;
  /** The outcome could not be reported, so the gate stays "claimed, outcome unknown". */
  onUnreported?: (error: unknown, gate: Gate) => void;
}
