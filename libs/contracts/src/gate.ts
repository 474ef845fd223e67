// A gate and a task, as the API shows them.
import { z } from 'zod';
import { Ask, Kind } from './ask';
import { Effect } from './effects';
import { Actor, AnyObject, Labels, SignedIn, Time, Via } from './fields';
import { Risk } from './inspection';
import { ApprovalTerms, Grant, GrantScope, Ruling } from './policy';
import { Answers, Boundary, Delegation, Impact, OnBehalfOf, PlanMode, SafetyHold, Verdict } from './requests';
import { Restart, StoredConfig } from './restart';
import { TerminalAnswer, TerminalTerms } from './terminal';

export const GateStatus = z.enum(['pending', 'approved', 'claimed', 'rejected', 'expired', 'withdrawn']);
export type GateStatus = z.infer<typeof GateStatus>;

export const Awaiting = z.enum(['person', 'model']).nullable();
export type Awaiting = z.infer<typeof Awaiting>;

export const TaskRef = z.object({ id: z.string(), key: z.string(), title: z.string().nullable() });
export type TaskRef = z.infer<typeof TaskRef>;

/** Who did something, where and when, and what they said. */
export const Act = z.object({ by: Actor, via: Via, note: z.string().nullable(), at: Time });
export type Act = z.infer<typeof Act>;

const shownHash = z
  .string()
  .optional()
  .describe('The SHA-256 of what the person was shown, where the surface gave one');

const coverFor = Actor.optional().describe('The person who was away, and whose vote this is');

export const Bridge = z
  .object({ tokenId: z.string(), name: z.string().describe("Of the token's holder") })
  .describe('The application that passed on the verdict, with a token that is a bridge for this person');
export type Bridge = z.infer<typeof Bridge>;

/** How a verdict came, where the person did not send it to this gate themselves. */
const indirectly = {
  offer: z.string().optional().describe('The gate on which the person offered this very call'),
  bridge: Bridge.optional(),
};

const signedIn = SignedIn.optional().describe('For a person. 0.1.0 did not keep it.');

export const Decision = Act.extend({
  coverFor,
  shownHash,
  signedIn,
  ...indirectly,
  suggest: AnyObject.optional().describe('A counter-offer: a JSON merge patch on the arguments'),
  verdict: Verdict,
  answers: Answers.nullable(),
  mode: PlanMode.nullable(),
  grant: z.boolean(),
  lasting: z.boolean().optional().describe('The grant is for the project'),
  onBehalfOf: OnBehalfOf.nullable(),
  masked: z.boolean().describe('A secret in the note or the answers was masked'),
});
export type Decision = z.infer<typeof Decision>;

/** An approval that counts towards a quorum. */
export const Vote = Act.extend({
  coverFor,
  onBehalfOf: OnBehalfOf.nullable(),
  shownHash,
  signedIn,
  ...indirectly,
});
export type Vote = z.infer<typeof Vote>;

export const WithdrawalReason = z.enum([
  'agent_ended',
  'task_stopped',
  'superseded',
  'runner_lost',
  'call_changed',
  'policy_changed',
  'unclaimed',
  'restored',
  'answered_at_terminal',
]);
export type WithdrawalReason = z.infer<typeof WithdrawalReason>;

export const Withdrawal = Act.extend({ reason: WithdrawalReason });
export type Withdrawal = z.infer<typeof Withdrawal>;

/** What became of a rejection's `suggest`. */
export const Offer = z.object({
  status: z.enum(['open', 'taken', 'withdrawn']),
  takeBy: Time.describe('When it is withdrawn, if it is still open'),
  takenBy: z.string().nullable().describe('The gate that was opened for the offered call'),
});
export type Offer = z.infer<typeof Offer>;

export const Revision = z.object({
  gateId: z.string().nullable().describe('Null if the task has no gate of the id that was sent'),
  whyNot: z.string().nullable().describe("Why that gate's offer is no approval of this one. Null if it is."),
});
export type Revision = z.infer<typeof Revision>;

export const Outcome = z.object({
  result: z.enum(['succeeded', 'failed']),
  summary: z.string().nullable(),
  at: Time,
});
export type Outcome = z.infer<typeof Outcome>;

export const Usage = z.object({ inputTokens: z.int().min(0), outputTokens: z.int().min(0) });
export type Usage = z.infer<typeof Usage>;

export const Review = z.object({
  verdict: z.enum(['approve', 'deny', 'escalate', 'none']).describe('`none` where no model gave one'),
  reason: z.string(),
  model: z.string().nullable(),
  usage: Usage.nullable(),
  at: Time,
});
export type Review = z.infer<typeof Review>;

/** How one card's delivery stands. */
export const Delivery = z.object({
  platform: z.string().max(20),
  chat: z.string().max(200).describe("The platform's id of the chat"),
  to: z.string().max(300).describe('The person or team whose chat it is'),
  status: z.enum(['delivered', 'retrying', 'failed']),
  detail: z.string().max(500).nullable().describe('Why it is not delivered'),
  at: Time,
});
export type Delivery = z.infer<typeof Delivery>;

export const Erasure = z.object({
  requestedAt: Time.optional().describe('When the gate was opened. 0.1.0 did not keep it.'),
  gateId: z
    .string()
    .describe('An HMAC of the agent, task key and call id, so that call cannot be opened again'),
  agent: z.string(),
  taskId: z.string(),
  positions: z.array(z.string()).describe('The events that are now tombstones'),
  reason: z.string(),
  by: Actor,
  via: Via,
});
export type Erasure = z.infer<typeof Erasure>;

export const ErasedGate = Erasure.omit({ positions: true }).extend({
  requestedAt: Time.describe('Where that was not kept, the time of the erasure'),
  erasedAt: Time,
});
export type ErasedGate = z.infer<typeof ErasedGate>;

export const Barred = z.object({
  coverFor: z.string().optional().describe('The person for whom they would decide, as their cover'),
  approve: z.string().nullable(),
  reject: z.string().nullable(),
  lasting: z
    .string()
    .nullable()
    .optional()
    .describe('The same for `grant: "project"`, where that is offered'),
});
export type Barred = z.infer<typeof Barred>;

/** From a person to a task, or an agent's open question. It blocks nothing. */
export const Message = z
  .object({
    id: z.string(),
    from: Actor,
    via: Via,
    text: z.string(),
    replyTo: z.string().nullable(),
    masked: z.boolean().describe('A secret in the text was masked'),
    at: Time,
  })
  .meta({ id: 'Message' });
export type Message = z.infer<typeof Message>;

export const Gate = z
  .object({
    id: z.string(),
    kind: Kind,
    status: GateStatus,
    awaiting: Awaiting,
    version: z.int(),
    agent: z.string(),
    task: TaskRef,
    owner: z
      .string()
      .nullable()
      .describe("The task's. A gate opened by 0.1.0 has it only when a person reads it."),
    callId: z.string(),
    turn: z.string().nullable(),
    intent: z.string().nullable(),
    ask: Ask,
    risk: Risk,
    effects: z.array(Effect).optional().describe('What a tool call does. A gate opened by 0.1.0 has none.'),
    project: z.string().optional().describe('The project that a lasting grant would be for, masked'),
    requestedAt: Time,
    deadline: Time.nullable().describe('Null for a gate that holds'),
    decision: Decision.nullable(),
    offer: Offer.optional(),
    revises: Revision.optional(),
    claim: z.object({ at: Time, outcome: Outcome.nullable() }).nullable(),
    withdrawal: Withdrawal.nullable(),
    terminal: TerminalTerms.extend({ answer: TerminalAnswer.nullable() })
      .optional()
      .describe("Given where the agent's policy has a `terminal`"),
    labels: Labels,
    userRequest: z.string().nullable(),
    boundaries: z.array(Boundary),
    impacts: z.array(Impact),
    delegation: Delegation.nullable(),
    safetyHold: SafetyHold.nullable(),
    ruling: Ruling.omit({ terms: true, timeout: true }),
    review: Review.nullable(),
    advice: z.string().nullable().describe('What a rejected delegate should do next'),
    approval: ApprovalTerms.extend({
      votes: z.array(Vote),
      remindedAt: Time.nullable(),
      escalatedAt: Time.nullable(),
      raised: z.string().nullable().describe("Why the quorum is one more than the rule's"),
    }),
    stuck: z.string().nullable().describe('Why nobody can approve this pending gate'),
    barred: Barred.optional().describe(
      'Given when a person reads a pending gate: why they may not give each verdict, or null if they may',
    ),
    grantOffer: GrantScope.nullable(),
    claimable: z.boolean().describe('An approval of this gate must be claimed before the action runs'),
    claimBy: Time.nullable().describe('When an unclaimed approval is withdrawn'),
    leaseSeconds: z.int().nullable(),
    deliveries: z
      .array(Delivery)
      .optional()
      .describe('Given when a person reads the gate, or anyone reads a pending one'),
    messages: z
      .array(Message)
      .optional()
      .describe("With `messagesAfter`: people's next messages to the task, unless they could not be read"),
    runnerSeenAt: Time.nullable().describe(
      'When the runner of a pending gate last waited on it, to within seconds',
    ),
  })
  .meta({ id: 'Gate' });
export type Gate = z.infer<typeof Gate>;

export const Reassignments = z.object({
  reassigned: z.array(z.string()).describe('Gate ids'),
  refused: z.array(z.object({ gateId: z.string(), detail: z.string() })),
});
export type Reassignments = z.infer<typeof Reassignments>;

export const GateTrace = z.object({
  traceId: z.string().describe('Of the request that opened the gate'),
  sampled: z.boolean().describe('If not, no tracing backend has it'),
  url: z.string().nullable().describe('From HOLDPOINT_TRACE_URL, for a sampled trace'),
});
export type GateTrace = z.infer<typeof GateTrace>;

export const TaskStatus = z.enum(['active', 'stopped', 'ended']);
export type TaskStatus = z.infer<typeof TaskStatus>;

export const TurnGate = z.object({
  id: z.string(),
  callId: z.string(),
  status: GateStatus.exclude(['claimed']),
  verdict: Verdict.nullable(),
});
export type TurnGate = z.infer<typeof TurnGate>;

export const Task = TaskRef.extend({
  agent: z.string(),
  owner: z.string(),
  unattended: z.boolean(),
  status: TaskStatus,
  stop: Act.nullable().describe('Who stopped it, while it is stopped'),
  config: StoredConfig.describe('As it was stated, with the changes of its restarts'),
  restart: Restart.nullable().describe('What it was last restarted with, until it stops or ends'),
  haltedBy: z.string().nullable().describe('The gate of a safety hold from which its run cannot resume'),
  turn: z
    .object({ id: z.string().nullable(), status: z.enum(['waiting', 'ready']), gates: z.array(TurnGate) })
    .nullable()
    .describe('The last turn that had to wait'),
  mode: PlanMode.nullable(),
  grants: z.array(Grant),
  pinnedPolicyVersion: z.int().nullable(),
  usage: Usage.describe('Summed over its reviews'),
  startedAt: Time,
  updatedAt: Time,
}).meta({ id: 'Task' });
export type Task = z.infer<typeof Task>;
