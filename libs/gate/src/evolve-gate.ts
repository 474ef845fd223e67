import type { Decision, Fact, GateEventType } from '@holdpoint/contracts';
import { secondsAfter } from './due';
import { type GateState, howItCame } from './state';

const DELEGATE_ADVICE =
  'Try something less risky. If there is no such way, tell the agent that delegated this what stopped you.';

export function evolveGate(gate: GateState | undefined, fact: Fact<GateEventType>): GateState {
  if (fact.type === 'holdpoint.gate.requested.v1') return requested(fact);
  if (!gate) throw new Error(`The gate ${fact.subject} has ${fact.type} before it was requested.`);
  return { ...gate, ...changeOf(gate, fact), version: gate.version + 1 };
}

function requested({ subject, time, data }: Fact<'holdpoint.gate.requested.v1'>): GateState {
  const { terms, timeout: _timeout, ...ruling } = data.ruling;
  const runs = data.ask.kind === 'tool' || data.ask.kind === 'workflow';
  return {
    id: subject,
    kind: data.ask.kind,
    status: 'pending',
    awaiting: data.reviewBy ? 'model' : 'person',
    version: 1,
    agent: data.agent,
    task: data.task,
    owner: data.owner ?? null,
    callId: data.callId,
    turn: data.turn,
    intent: data.intent,
    ask: data.ask,
    risk: data.risk,
    ...(data.inspection.effects && { effects: data.inspection.effects }),
    ...(data.inspection.project && { project: data.inspection.project }),
    requestedAt: time,
    deadline: data.deadline,
    decision: null,
    ...(data.revises && { revises: data.revises }),
    claim: null,
    withdrawal: null,
    ...(data.terminal && { terminal: { ...data.terminal, answer: null } }),
    labels: data.labels,
    userRequest: data.userRequest,
    boundaries: data.inspection.boundaries,
    impacts: data.impacts,
    delegation: data.delegation,
    safetyHold: data.safetyHold,
    ruling,
    review: null,
    advice: null,
    approval: { votes: [], remindedAt: null, escalatedAt: null, raised: null, ...terms },
    stuck: null,
    grantOffer: data.grantOffer,
    // Only a paused run can go on. Any other safety hold just records the verdict.
    claimable: runs && (!data.safetyHold || data.safetyHold.enforcement === 'paused'),
    claimBy: null,
    leaseSeconds: data.leaseSeconds,
    runnerSeenAt: null,
    internal: {
      digest: data.digest,
      inspection: data.inspection,
      ruling: data.ruling,
      reviewBy: data.reviewBy,
      ...(data.sourceTaskId && { sourceTaskId: data.sourceTaskId }),
      personAskedAt: time,
      claimWithinSeconds: data.claimWithinSeconds,
      votesCast: [],
      claim: null,
    },
  };
}

type LaterFact = Fact<Exclude<GateEventType, 'holdpoint.gate.requested.v1'>>;

/** Once a gate has been handed to people, it is no longer its coordinator's. */
const forPeople = ({ coordinator: _coordinator, ...approval }: GateState['approval']) => approval;

function changeOf(gate: GateState, { type, time, data }: LaterFact): Partial<GateState> {
  const { approval, internal } = gate;
  switch (type) {
    case 'holdpoint.gate.reviewed.v1':
      return { review: data.review, awaiting: 'person', internal: { ...internal, personAskedAt: time } };
    case 'holdpoint.gate.voted.v1':
      return {
        approval: { ...approval, votes: [...approval.votes, data.vote] },
        internal: { ...internal, votesCast: [...internal.votesCast, data.vote] },
      };
    case 'holdpoint.gate.quorum-raised.v1':
      return { approval: { ...approval, quorum: data.quorum, raised: data.reason } };
    case 'holdpoint.gate.stuck.v1':
      return { stuck: data.reason };
    case 'holdpoint.gate.unstuck.v1':
      return { stuck: null };
    case 'holdpoint.gate.vote-dropped.v1':
      return { approval: { ...approval, votes: approval.votes.filter(({ by }) => by.id !== data.voter.id) } };
    case 'holdpoint.gate.reminded.v1':
      return { approval: { ...approval, remindedAt: time } };
    case 'holdpoint.gate.escalated.v1': {
      const approvers = approval.approvers && [...new Set([...approval.approvers, ...data.to])];
      return { approval: { ...forPeople(approval), approvers, escalatedAt: time } };
    }
    case 'holdpoint.gate.reassigned.v1':
      return {
        approval: {
          ...forPeople(approval),
          approvers: data.approvers,
          quorum: data.quorum,
          raised: null,
          votes: [],
        },
        grantOffer: null,
        // Named people are to decide it now, not a model.
        awaiting: 'person',
      };
    case 'holdpoint.gate.decided.v1':
      return { ...decided(gate, data.decision), stuck: null };
    case 'holdpoint.gate.offer-taken.v1':
      return { offer: { ...gate.offer!, status: 'taken', takenBy: data.takenBy } };
    case 'holdpoint.gate.offer-withdrawn.v1':
      return { offer: { ...gate.offer!, status: 'withdrawn' } };
    case 'holdpoint.gate.expired.v1':
      return { status: 'expired', awaiting: null, stuck: null };
    case 'holdpoint.gate.withdrawn.v1':
      return { status: 'withdrawn', awaiting: null, stuck: null, claimBy: null, withdrawal: data.withdrawal };
    case 'holdpoint.gate.claimed.v1':
      return {
        status: 'claimed',
        claimBy: null,
        claim: { at: time, outcome: null },
        internal: { ...internal, claim: { key: data.claimKey, taskStops: data.taskStops } },
      };
    case 'holdpoint.gate.completed.v1':
      return { claim: gate.claim && { ...gate.claim, outcome: data.outcome } };
    case 'holdpoint.gate.answered-at-terminal.v1':
      return { terminal: gate.terminal && { ...gate.terminal, answer: data.answer } };
  }
}

function decided(gate: GateState, decision: Decision): Partial<GateState> {
  if (decision.verdict === 'reject') {
    const takeBy = () => secondsAfter(decision.at, gate.internal.claimWithinSeconds);
    return {
      status: 'rejected',
      awaiting: null,
      decision,
      advice: gate.delegation && DELEGATE_ADVICE,
      ...(decision.suggest && { offer: { status: 'open', takeBy: takeBy(), takenBy: null } }),
    };
  }
  const { by, via, note, at, onBehalfOf } = decision;
  const { approval } = gate;
  const isLastVote = approval.quorum > 1 && by.type === 'person';
  return {
    status: 'approved',
    awaiting: null,
    decision,
    claimBy: gate.claimable ? secondsAfter(at, gate.internal.claimWithinSeconds) : null,
    approval: isLastVote
      ? { ...approval, votes: [...approval.votes, { by, via, note, at, onBehalfOf, ...howItCame(decision) }] }
      : approval,
  };
}
