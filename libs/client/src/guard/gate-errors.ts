// Why an action did not run. Each message is written to be handed to a model as the tool's result.
import type { Actor, Gate, WithdrawalReason } from '@holdpoint/contracts';
import { type JsonObject, writeJson } from '@holdpoint/contracts/json';
import { HoldpointError } from '../errors';

/** The action was not run by this call. */
export class GateError extends HoldpointError {
  override readonly name: string = 'GateError';

  constructor(
    /** Stable, and one for each subclass. */
    readonly code:
      | 'rejected'
      | 'expired'
      | 'withdrawn'
      | 'task_stopped'
      | 'already_claimed'
      | 'call_changed'
      | 'not_claimable',
    readonly gate: Gate | null,
    /** What the person wrote, or the reason that policy or a model gave. */
    readonly note: string | null,
    message: string,
  ) {
    super(note ? `${message} Note: ${note}` : message);
  }
}

const DECIDERS: Partial<Record<Actor['type'], string>> = {
  policy: 'policy',
  model: 'a reviewing model',
  agent: 'the coordinator',
};

/** A person, a coordinator, policy or a reviewing model said no. */
export class RejectedError extends GateError {
  override readonly name = 'RejectedError';
  declare readonly gate: Gate;
  /** The approver's counter-offer: a JSON merge patch on the arguments. */
  readonly suggest: JsonObject | null;

  constructor(gate: Gate) {
    const { by, onBehalfOf, note, suggest } = gate.decision ?? {};
    const who = (by && DECIDERS[by.type]) ?? onBehalfOf?.name ?? by?.name ?? 'an approver';
    const reason =
      by?.type === 'model' ? gate.review?.reason : by?.type === 'policy' ? gate.ruling.reason : null;
    const advice =
      suggest && gate.offer?.status !== 'taken'
        ? `They suggest these changes to its arguments, as a JSON merge patch: ${writeJson(suggest)} If that serves the task, make the call again with exactly those changes, and every other argument as it was.`
        : (gate.advice ?? 'Do not try it again unchanged.');
    super(
      'rejected',
      gate,
      note ?? reason ?? null,
      `The action was rejected by ${who}, and was not run. ${advice}`,
    );
    this.suggest = suggest ?? null;
  }
}

/** Nobody decided before the deadline. */
export class ExpiredError extends GateError {
  override readonly name = 'ExpiredError';
  declare readonly gate: Gate;

  constructor(gate: Gate) {
    super(
      'expired',
      gate,
      null,
      'The request expired before it was decided, so the action was not run. Go on without it, or ask again later.',
    );
  }
}

const WITHDRAWALS: Partial<Record<WithdrawalReason, string>> = {
  agent_ended: 'its agent gave it up',
  superseded: 'a newer turn replaced it',
  runner_lost: 'its runner was out of touch for too long',
  policy_changed: 'the policy changed',
  unclaimed: 'its approval was not used in time',
  restored: 'Holdpoint was restored from a backup',
  answered_at_terminal: 'it was answered at the terminal',
};

/** The gate stopped applying. `gate.withdrawal.reason` says why. */
export class WithdrawnError extends GateError {
  override readonly name = 'WithdrawnError';
  declare readonly gate: Gate;

  constructor(gate: Gate) {
    const why = gate.withdrawal && WITHDRAWALS[gate.withdrawal.reason];
    super(
      'withdrawn',
      gate,
      gate.withdrawal?.note ?? null,
      `The request was withdrawn${why ? ` because ${why}` : ''}, so the action was not run. Ask again if it is still needed.`,
    );
  }
}

/** A person stopped the task. `gate` is null if that was before this request. */
export class TaskStoppedError extends GateError {
  override readonly name = 'TaskStoppedError';
  /** The person's name, if it could be found. */
  readonly stoppedBy: string | null;

  constructor(gate: Gate | null, stop: { by: Actor; note: string | null } | null) {
    super(
      'task_stopped',
      gate,
      stop?.note ?? null,
      `The task was stopped by ${stop?.by.name ?? 'a person'}, so the action was not run. Stop work until the task is restarted.`,
    );
    this.stoppedBy = stop?.by.name ?? null;
  }
}

/** Another attempt spent the approval. `gate.claim.outcome` says how that went, if it is known. */
export class AlreadyClaimedError extends GateError {
  override readonly name = 'AlreadyClaimedError';

  constructor(gate: Gate | null) {
    const outcome = gate?.claim?.outcome;
    const before = outcome
      ? `It ${outcome.result} then.`
      : 'Its outcome is unknown: check before asking again.';
    super(
      'already_claimed',
      gate,
      null,
      `The approval was already used, so the action was not run again. ${before}`,
    );
  }
}

/** The call is not the one that the gate was opened for. */
export class CallChangedError extends GateError {
  override readonly name = 'CallChangedError';

  constructor(
    gate: Gate | null,
    /** The files, or the facts such as the branch, that changed while the gate waited. */
    readonly changes: string[] = [],
  ) {
    super(
      'call_changed',
      gate,
      null,
      changes.length > 0
        ? `The action was not run, because ${changes.join(' and ')} changed after it was asked for. Ask again as a new call.`
        : 'The call differs from the one that was first asked for under this call id, so it was not run. Ask again as a new call.',
    );
  }
}

/** The gate was approved, but only records a verdict, as a safety hold that is not `paused` does. */
export class NotClaimableError extends GateError {
  override readonly name = 'NotClaimableError';
  declare readonly gate: Gate;

  constructor(gate: Gate) {
    super(
      'not_claimable',
      gate,
      gate.decision?.note ?? null,
      'The approval only records a verdict and cannot start an action, so the action was not run.',
    );
  }
}

/** Why a settled gate cannot be claimed, or null if it can. */
export function obstacleOf(gate: Gate): GateError | null {
  switch (gate.status) {
    case 'approved':
      return gate.claimable ? null : new NotClaimableError(gate);
    case 'rejected':
      return new RejectedError(gate);
    case 'expired':
      return new ExpiredError(gate);
    case 'claimed':
      return new AlreadyClaimedError(gate);
    default:
      if (gate.withdrawal?.reason === 'task_stopped') return new TaskStoppedError(gate, gate.withdrawal);
      if (gate.withdrawal?.reason === 'call_changed') return new CallChangedError(gate);
      return new WithdrawnError(gate);
  }
}
