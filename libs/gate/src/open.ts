import { type Kind, LIMITS, type Timeout } from '@holdpoint/contracts';
import { claim } from './claim';
import type { OpenGate, Refusal } from './commands';
import type { Draft } from './draft';
import { secondsAfter } from './due';
import { takeOffer, type Weighed, weighRevision } from './offer';
import { isSame, missingKey, refuse } from './refusals';
import { denialLimitReached, passToPerson, policyOrigin } from './review';
import { startTask, stopTask } from './task';
import { terminalTermsOf } from './terminal';

const HOLD: Timeout = { mode: 'hold' };
const DEFAULT_TIMEOUTS: Record<Kind, Timeout> = {
  tool: { mode: 'expire', seconds: 300 },
  question: { mode: 'expire', seconds: 1800 },
  visual: { mode: 'expire', seconds: 3600 },
  model_change: HOLD,
  plan: HOLD,
  workflow: HOLD,
};

// TurnReady lists the turn's gates, and must fit a broker's default limit of 1 MiB or the turn could never end.
const MAX_TURN_LENGTH = 300_000;

export function open(draft: Draft, command: OpenGate): Refusal | void {
  const { request } = command;
  if (draft.find(command.gateId)) return repeat(draft, command);

  const stopped = startTask(draft, { task: request.task, ...command, type: 'start' });
  if (stopped) return stopped;

  const offer = weighRevision(draft, command, (trial) => raise(trial, command));
  const busy = courseOf(draft, command, offer).blocks ? makeRoom(draft, command) : undefined;
  if (busy) return busy;
  raise(draft, command, offer);
  if (offer) takeOffer(draft, command, offer);
  const { status, claimable } = draft.gate(command.gateId);
  if (status === 'approved' && claimable) return claimWithKey(draft, command);
}

function claimWithKey(draft: Draft, { keyDigests, gateId, askDigests, by, via }: OpenGate): Refusal | void {
  if (keyDigests)
    return claim(draft, { type: 'claim', gateId, by, via, askDigests, keyDigests, isRulingChanged: false });
}

/** Whom the gate will wait for, if anyone. */
function courseOf(draft: Draft, command: OpenGate, offer?: Weighed) {
  const outcome = offer?.isApproved ? 'allow' : command.ruling.outcome;
  const noReview = outcome === 'review' ? whyNoReview(draft, command) : undefined;
  const needsPerson = outcome === 'manual' || (noReview !== undefined && !draft.task.unattended);
  const needsModel = outcome === 'review' && noReview === undefined;
  const waits = needsPerson || needsModel;
  const blocks = waits && command.request.safetyHold?.enforcement !== 'soft';
  return { outcome, noReview, needsModel, waits, blocks };
}

function raise(draft: Draft, command: OpenGate, offer?: Weighed): void {
  const { request, ruling } = command;
  const { outcome, noReview, needsModel, waits, blocks } = courseOf(draft, command, offer);
  const ownTurn = request.turn ?? null;
  const { id, key, title, agent, owner, turn } = draft.task;
  const reviewSeconds =
    needsModel && 'deadlineSeconds' in command.reviewer ? command.reviewer.deadlineSeconds : 0;
  const timeout = timeoutOf(command, reviewSeconds);
  draft.record({
    type: 'holdpoint.gate.requested.v1',
    subject: command.gateId,
    time: draft.now,
    data: {
      agent,
      task: { id, key, title },
      callId: request.callId,
      turn: blocks && turn?.status === 'waiting' ? turn.id : ownTurn,
      labels: request.labels ?? {},
      // The task's turn is folded from `status`. The draft sets all three for good when the command ends.
      status: waits ? 'pending' : outcome === 'allow' ? 'approved' : 'rejected',
      awaiting: null,
      dueAt: null,
      owner,
      ask: request.ask,
      digest: command.askDigests[0],
      via: command.via,
      intent: request.intent ?? null,
      userRequest: request.userRequest ?? null,
      impacts: request.impacts ?? [],
      delegation: request.delegation ?? null,
      ...(command.sourceTaskId && { sourceTaskId: command.sourceTaskId }),
      safetyHold: request.safetyHold ?? null,
      inspection: command.inspection,
      risk: command.risk,
      ruling,
      grantOffer: waits && request.offerGrant !== false ? command.grantOffer : null,
      deadline: waits && timeout.mode === 'expire' ? secondsAfter(draft.now, timeout.seconds) : null,
      reviewBy: reviewSeconds ? secondsAfter(draft.now, reviewSeconds) : null,
      claimWithinSeconds: command.claimWithinSeconds,
      leaseSeconds: request.leaseSeconds ?? null,
      ...(offer && { revises: offer.revises }),
      ...(command.terminal && { terminal: terminalTermsOf(draft, command) }),
    },
  });

  if (noReview !== undefined) passToPerson(draft, command.gateId, noReview);
  else if (!waits && !offer?.isApproved) settleByPolicy(draft, command);
}

/** Unless its rule sets a timeout, a gate outlives the rule's last timer: whoever is told then gets the whole time. */
function timeoutOf({ ruling, request }: OpenGate, reviewSeconds: number): Timeout {
  if (ruling.timeout) return ruling.timeout;
  const timeout = request.timeout ?? DEFAULT_TIMEOUTS[request.ask.kind];
  const { remindAfterSeconds, escalate } = ruling.terms;
  const lastTimer = Math.max(remindAfterSeconds ?? 0, escalate?.afterSeconds ?? 0);
  if (timeout.mode === 'hold' || lastTimer === 0 || timeout.seconds > reviewSeconds + lastTimer)
    return timeout;
  return { mode: 'expire', seconds: reviewSeconds + lastTimer + timeout.seconds };
}

/** It never spends an approval: its ask may have been read from the machine long before the verdict. */
function repeat(draft: Draft, command: OpenGate): Refusal | void {
  const gate = draft.gate(command.gateId);
  const same = isSame(gate.internal.digest, command.askDigests);
  if (same === undefined) return missingKey(gate.internal.digest);
  if (!same) {
    return refuse(
      'call_changed',
      'This task already used this callId for a different ask. Give the new ask its own callId.',
      gate,
    );
  }
  if (gate.status === 'claimed') return claimWithKey(draft, command);
}

function whyNoReview(draft: Draft, { request, reviewer }: OpenGate): string | undefined {
  return 'missing' in reviewer ? reviewer.missing : denialLimitReached(draft.task, request.turn ?? null);
}

/** Leaves the task with no waiting turn, or with one that the request may enter. */
function makeRoom(draft: Draft, command: OpenGate): Refusal | void {
  const { turn } = draft.task;
  if (turn?.status !== 'waiting') return;
  const { onBusy = 'refuse', turn: turnId } = command.request;
  const blocking = turn.gates.find(({ status }) => status === 'pending');

  if (turnId === turn.id || onBusy === 'join') {
    if (turn.gates.length < LIMITS.gatesInTurn && JSON.stringify(turn.gates).length < MAX_TURN_LENGTH) return;
    return refuse(
      'task_busy',
      `The waiting turn is full: it takes ${LIMITS.gatesInTurn} gates, fewer if their call ids are long. Wait until it is ready.`,
      blocking,
    );
  }
  if (onBusy === 'refuse') {
    return refuse(
      'task_busy',
      'The task is waiting on another turn. Wait for it, or send onBusy "join" or "supersede".',
      blocking,
    );
  }
  // The offer that a request takes is not among what it replaces.
  const inTurn = new Set(turn.gates.flatMap(({ id }) => (id === command.revision?.gateId ? [] : id)));
  for (const { id } of draft.openGates()) if (inTurn.has(id)) draft.withdraw(id, 'superseded', command);
  draft.closeTurn();
}

function settleByPolicy(draft: Draft, { gateId, ruling, request, limitUses = [] }: OpenGate): void {
  const policy = policyOrigin(ruling);
  if (ruling.outcome !== 'allow') {
    draft.decide(gateId, { verdict: 'reject', ...draft.act(policy, ruling.reason) });
    // The run goes on during a soft hold, so a rejection alone would stop nothing.
    if (request.safetyHold?.enforcement === 'soft') stopTask(draft, { ...policy, note: ruling.reason });
    return;
  }
  for (const use of limitUses) draft.onTask('holdpoint.limit.used.v1', { gateId, ...use });
  const by = ruling.grant
    ? { type: 'grant' as const, id: ruling.grant.id, name: ruling.grant.by.name }
    : policy.by;
  draft.decide(gateId, { verdict: 'approve', ...draft.act({ ...policy, by }) });
}
