// Every stored event. A type's name and fields are for ever: add fields, or add a `.v2`.
import { z } from 'zod';
import { Absence } from './absence';
import { Agent, Group, Person, Token } from './access';
import { Ask } from './ask';
import { ChatLink } from './chat';
import { TaskErasure } from './erasure';
import { Actor, Labels, Time, Via } from './fields';
import {
  Act,
  Awaiting,
  Decision,
  Delivery,
  Erasure,
  GateStatus,
  Message,
  Outcome,
  Review,
  Revision,
  TaskRef,
  TurnGate,
  Vote,
  Withdrawal,
} from './gate';
import { Inspection, Masking, Risk } from './inspection';
import { NotificationChoice } from './notifications';
import { AgentPolicy, Grant, GrantScope, PolicySource, Ruling } from './policy';
import { Pruning } from './pruning';
import { Delegation, Impact, SafetyHold } from './requests';
import { LoggedRestart, StoredConfig } from './restart';
import { TerminalAnswer, TerminalTerms } from './terminal';
import { WEBHOOK_EVENTS } from './webhooks';
import { WorkspaceRuleList } from './workspace-rules';

/** An HMAC, with what is needed to compute it again: the version of the canonical form and the key's id. */
export const Digest = z.object({ form: z.int(), keyId: z.string(), value: z.string() });
export type Digest = z.infer<typeof Digest>;

const OfTask = z.object({ agent: z.string(), task: TaskRef });

/** `status`, `awaiting` and `dueAt` are the gate's when the whole command had ended. */
const OfGate = OfTask.extend({
  callId: z.string(),
  turn: z.string().nullable(),
  labels: Labels,
  status: GateStatus,
  awaiting: Awaiting,
  dueAt: Time.nullable().describe('When time alone will next change the gate'),
});
export type GateEventBase = z.infer<typeof OfGate>;

const ByAdmin = z.object({ by: Actor, via: Via });

const LimitUse = z.object({
  measure: z.string(),
  variant: z.string(),
  per: Digest.nullable(),
  amount: z.number(),
  max: z.number(),
  withinSeconds: z.int(),
});

const GATE_EVENTS = {
  'holdpoint.gate.requested.v1': OfGate.extend({
    owner: z.string().optional().describe("The task's"),
    ask: Ask,
    digest: Digest,
    via: Via,
    intent: z.string().nullable(),
    userRequest: z.string().nullable(),
    impacts: z.array(Impact),
    delegation: Delegation.nullable(),
    sourceTaskId: z.string().optional().describe('The id of `delegation.fromTask`, where that key is masked'),
    safetyHold: SafetyHold.nullable(),
    inspection: Inspection,
    risk: Risk,
    ruling: Ruling,
    grantOffer: GrantScope.nullable(),
    deadline: Time.nullable(),
    reviewBy: Time.nullable(),
    claimWithinSeconds: z.int(),
    leaseSeconds: z.int().nullable(),
    revises: Revision.optional(),
    terminal: TerminalTerms.optional(),
  }),
  'holdpoint.gate.reviewed.v1': OfGate.extend({ review: Review }),
  'holdpoint.gate.voted.v1': OfGate.extend({ vote: Vote }),
  'holdpoint.gate.vote-dropped.v1': OfGate.extend({
    voter: Actor.describe('Someone who may no longer decide the gate'),
    coverFor: Actor.optional().describe('For whom they had voted'),
  }),
  'holdpoint.gate.quorum-raised.v1': OfGate.extend({ quorum: z.int(), reason: z.string() }),
  'holdpoint.gate.stuck.v1': OfGate.extend({ reason: z.string() }),
  'holdpoint.gate.unstuck.v1': OfGate,
  'holdpoint.gate.reminded.v1': OfGate,
  'holdpoint.gate.escalated.v1': OfGate.extend({ to: z.array(z.string()) }),
  'holdpoint.gate.reassigned.v1': OfGate.extend({
    approvers: z.array(z.string()),
    quorum: z.int(),
    reason: z.string(),
    ...ByAdmin.shape,
  }),
  'holdpoint.gate.decided.v1': OfGate.extend({ decision: Decision }),
  'holdpoint.gate.offer-taken.v1': OfGate.extend({
    takenBy: z.string().describe('The gate that was opened for the offered call'),
  }),
  'holdpoint.gate.offer-withdrawn.v1': OfGate.extend({ withdrawal: Withdrawal }),
  'holdpoint.gate.expired.v1': OfGate.extend({ deadline: Time }),
  'holdpoint.gate.withdrawn.v1': OfGate.extend({ withdrawal: Withdrawal }),
  'holdpoint.gate.claimed.v1': OfGate.extend({
    claimKey: Digest,
    via: Via,
    taskStops: z.int().describe('How often the task had been stopped. A later stop spends the claim key.'),
  }),
  'holdpoint.gate.completed.v1': OfGate.extend({ outcome: Outcome }),
  'holdpoint.gate.answered-at-terminal.v1': OfGate.extend({ answer: TerminalAnswer }),
};

const TASK_EVENTS = {
  'holdpoint.task.started.v1': OfTask.extend({
    owner: z.string(),
    unattended: z.boolean(),
    config: StoredConfig.optional(),
  }),
  'holdpoint.task.stopped.v1': OfTask.extend(Act.shape),
  'holdpoint.task.restarted.v1': OfTask.extend({
    ...Act.shape,
    restart: LoggedRestart.optional().describe('Absent where a request opened an ended task again'),
  }),
  /** This task stays as it is. The other agent's own task is started and restarted in the same commit. */
  'holdpoint.task.handed-over.v1': OfTask.extend({ ...Act.shape, restart: LoggedRestart }),
  'holdpoint.task.ended.v1': OfTask.extend(Act.shape),
  'holdpoint.task.messaged.v1': OfTask.extend({ message: Message }),
  'holdpoint.task.pinned.v1': OfTask.extend({ policyVersion: z.int().nullable(), ...ByAdmin.shape }),
  'holdpoint.turn.ready.v1': OfTask.extend({ turn: z.string().nullable(), gates: z.array(TurnGate) }),
  /** It is the task's, so that erasing the gate does not give the amount back. */
  'holdpoint.limit.used.v1': OfTask.extend({ gateId: z.string(), ...LimitUse.shape }),
  'holdpoint.grant.given.v1': OfTask.extend({ grant: Grant }),
  'holdpoint.lasting-grant.given.v1': OfTask.extend({ grant: Grant.required({ project: true }) }),
  'holdpoint.grant.ended.v1': OfTask.extend({
    grantId: z.string(),
    reason: z.enum(['revoked', 'task_stopped', 'task_ended', 'policy_changed', 'mode_changed', 'restored']),
    ...ByAdmin.shape,
  }),
};

export const ACCESS_EVENTS = {
  'holdpoint.workspace.created.v1': ByAdmin,
  'holdpoint.workspace.restored.v1': ByAdmin.extend({
    backupAt: Time.nullable().describe('When the backup was taken. Null if it was restored by other means.'),
    retiredOrigins: z.array(z.string()).describe('The checkpoint origins that end here'),
  }),
  'holdpoint.person.added.v1': ByAdmin.extend({ person: Person }),
  'holdpoint.person.changed.v1': ByAdmin.extend({ person: Person }),
  'holdpoint.person.removed.v1': ByAdmin.extend({ name: z.string() }),
  'holdpoint.absence.set.v1': ByAdmin.extend({ absence: Absence }),
  'holdpoint.absence.ended.v1': ByAdmin.extend({ person: z.string() }),
  'holdpoint.group.saved.v1': ByAdmin.extend({ group: Group }),
  'holdpoint.group.removed.v1': ByAdmin.extend({ name: z.string() }),
  'holdpoint.agent.added.v1': ByAdmin.extend({ agent: Agent.omit({ policyVersion: true }) }),
  'holdpoint.agent.changed.v1': ByAdmin.extend({
    name: z.string(),
    labels: Labels,
    owner: z.string().optional(),
  }),
  'holdpoint.agent.removed.v1': ByAdmin.extend({ name: z.string() }),
  'holdpoint.policy.saved.v1': ByAdmin.extend({
    agent: z.string(),
    version: z.int(),
    policy: AgentPolicy,
    source: PolicySource.optional(),
    restoredFrom: z.int().nullable(),
  }),
  'holdpoint.lasting-grant.ended.v1': ByAdmin.extend({
    agent: z.string(),
    grantId: z.string(),
    reason: z.enum(['revoked', 'lapsed', 'restored', 'agent_removed', 'task_erased']),
  }),
  'holdpoint.token.issued.v1': ByAdmin.extend({ token: Token }),
  'holdpoint.token.revoked.v1': ByAdmin.extend({ token: Token }),
  'holdpoint.nats-user.issued.v1': ByAdmin.extend({ agent: z.string() }),
  'holdpoint.nats-user.revoked.v1': ByAdmin.extend({ agent: z.string() }),
  /** For an agent's runners on NATS: the stream dropped events before their consumer had acknowledged them. */
  'holdpoint.nats-user.events-missed.v1': z.object({
    agent: z.string(),
    after: z.string().describe('The position after which to read them from GET /v1/events'),
    until: z.string().describe('The last position that the stream had dropped'),
  }),
  'holdpoint.chat.linked.v1': ByAdmin.extend({ link: ChatLink }),
  'holdpoint.chat.unlinked.v1': ByAdmin.extend({ link: ChatLink }),
  'holdpoint.notifications.chosen.v1': ByAdmin.extend({ choice: NotificationChoice }),
  ...WEBHOOK_EVENTS,
  'holdpoint.rules.saved.v1': ByAdmin.extend({ version: z.int(), rules: WorkspaceRuleList }),
  'holdpoint.masking.saved.v1': ByAdmin.extend(Masking.shape),
  'holdpoint.decision.refused.v1': ByAdmin.extend({ gateId: z.string(), reason: z.string() }),
  'holdpoint.content.pruned.v1': Pruning,
};

/** Their subject is a gate, but they change nothing in it, so the aggregate does not fold them. */
const GATE_RECORDS = {
  'holdpoint.card.reported.v1': z.object({
    agent: z.string(),
    task: TaskRef.pick({ id: true }),
    delivery: Delivery,
  }),
  'holdpoint.content.erased.v1': Erasure,
};

/** What an erased task leaves. Their subject is that task, of which there is nothing more to fold. */
const TASK_RECORDS = {
  'holdpoint.task.erased.v1': TaskErasure,
  /** A `limit.used` that still counted when it was erased, so that an erasure gives no amount back. */
  'holdpoint.limit.kept.v1': LimitUse.extend({ agent: z.string(), usedAt: Time, usedPosition: z.string() }),
};

/** What stands in the log, on the bus and in an export for an erased event. */
export const Tombstone = z.object({ position: z.string(), erasedLeafHash: z.string() });
export type Tombstone = z.infer<typeof Tombstone>;
export const isTombstone = (line: object): line is Tombstone => 'erasedLeafHash' in line;

export const EVENTS = { ...GATE_EVENTS, ...TASK_EVENTS, ...GATE_RECORDS, ...TASK_RECORDS, ...ACCESS_EVENTS };
export type EventType = keyof typeof EVENTS;
export type GateEventType = keyof typeof GATE_EVENTS;
export type TaskEventType = keyof typeof TASK_EVENTS;
export type EventData<T extends EventType> = z.infer<(typeof EVENTS)[T]>;

/** What happened, before the log has given it a place. `subject` is the id of the gate, task, agent or person. */
export type Fact<T extends EventType = EventType> = T extends EventType
  ? { type: T; subject: string; time: string; data: EventData<T> }
  : never;

export const Envelope = z.object({
  specversion: z.literal('1.0'),
  id: z.string(),
  source: z.string(),
  datacontenttype: z.literal('application/json'),
  workspace: z.string(),
  position: z.string().describe('From 1, without gaps, in decimal'),
  streamversion: z.int(),
  traceparent: z.string(),
});

/** A structured CloudEvent, the same bytes in the log, on the bus and in the feed. Skip types that you do not know. */
export type LoggedEvent<T extends EventType = EventType> = Fact<T> & z.infer<typeof Envelope>;

export const AnyEvent = Envelope.extend({
  type: z.string(),
  subject: z.string(),
  time: Time,
  data: z.looseObject({}),
}).meta({ id: 'Event' });

export const isKnownEvent = (event: { type: string }): event is Fact => Object.hasOwn(EVENTS, event.type);
export const isGateEvent = <E extends { type: string }>(event: E): event is E & Fact<GateEventType> =>
  Object.hasOwn(GATE_EVENTS, event.type);
export const isTaskEvent = <E extends { type: string }>(event: E): event is E & Fact<TaskEventType> =>
  Object.hasOwn(TASK_EVENTS, event.type);
