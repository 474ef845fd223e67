// The bodies that runners and approvers send.
import { z } from 'zod';
import { Ask } from './ask';
import { AnyObject, Id, Labels, Name, Note, optional, RunnerKey, Seconds, text, Timeout } from './fields';
import { LIMITS } from './limits';
import { TaskConfig } from './restart';

export const Boundary = z.enum([
  'app_write',
  'mcp',
  'schedule',
  'command',
  'public_share',
  'skill',
  'delegation',
  'network',
  'knowledge_write',
]);
export type Boundary = z.infer<typeof Boundary>;

export const Impact = z.enum(['destructive', 'permissions', 'financial', 'legal', 'credentials']);
export type Impact = z.infer<typeof Impact>;

export const Delegation = z.strictObject({
  fromAgent: RunnerKey,
  fromTask: optional(RunnerKey),
  team: optional(RunnerKey),
});
export type Delegation = z.infer<typeof Delegation>;

export const SafetyHold = z.strictObject({
  reason: text(LIMITS.noteLength),
  enforcement: z.enum(['paused', 'stopped', 'unknown', 'not_enforced', 'soft']),
});
export type SafetyHold = z.infer<typeof SafetyHold>;

export const OwnCheck = z
  .enum(['ask', 'deny'])
  .describe("What the agent's own permissions say of the call. It can only make the ruling stricter.");
export type OwnCheck = z.infer<typeof OwnCheck>;

/** The first request of a task fixes its title, owner, `unattended` and config. */
export const TaskRequest = z.strictObject({
  key: RunnerKey,
  title: optional(z.string().max(LIMITS.titleLength)),
  owner: optional(RunnerKey.describe("A person's name or email. Defaults to the person who made the agent")),
  unattended: optional(z.boolean().describe('The task cannot wait for a person')),
  config: optional(TaskConfig.describe('What it runs with, such as its model. A restart may change it.')),
});
export type TaskRequest = z.infer<typeof TaskRequest>;

export const GateRequest = z.strictObject({
  task: TaskRequest,
  callId: RunnerKey.describe('Names the call within its task. Sending it again returns the same gate.'),
  ask: Ask,
  turn: optional(RunnerKey.describe('Shared by calls that are made in parallel')),
  intent: optional(Note.describe("Why, in the agent's own words")),
  timeout: optional(Timeout),
  onBusy: optional(z.enum(['refuse', 'join', 'supersede'])),
  leaseSeconds: optional(Seconds.describe("How long the gate outlives its runner's last wait")),
  labels: optional(Labels),
  userRequest: optional(z.string().max(LIMITS.userRequestLength)),
  boundaries: optional(z.array(Boundary).max(100)),
  impacts: optional(z.array(Impact).max(100)),
  delegation: optional(Delegation),
  safetyHold: optional(SafetyHold),
  offerGrant: optional(z.boolean().describe('False hides "allow for this task"')),
  revises: optional(
    z
      .strictObject({
        gateId: Id,
        ask: Ask.describe('As it was sent then. It is only compared, and not kept.'),
      })
      .describe('An earlier gate of this task, whose rejection offered this call'),
  ),
  terminal: optional(z.boolean().describe("The runner can open the agent's own dialog beside the cards")),
  ownCheck: optional(OwnCheck),
});
export type GateRequest = z.infer<typeof GateRequest>;

export const Verdict = z.enum(['approve', 'reject']);
export type Verdict = z.infer<typeof Verdict>;

export const PlanMode = z.enum(['accept_edits', 'ask_edits']);
export type PlanMode = z.infer<typeof PlanMode>;

/** Question ids to the chosen labels or typed text. */
export const Answers = z.record(RunnerKey, z.array(text(LIMITS.noteLength)).max(LIMITS.options));
export type Answers = z.infer<typeof Answers>;

export const OnBehalfOf = z.strictObject({ id: RunnerKey, name: RunnerKey });
export type OnBehalfOf = z.infer<typeof OnBehalfOf>;

export const DecisionRequest = z.strictObject({
  verdict: Verdict,
  note: optional(Note),
  answers: optional(Answers),
  mode: optional(PlanMode),
  grant: optional(
    z
      .union([z.boolean(), z.literal('project')], 'must be true, false or "project"')
      .describe("Also allow the gate's `grantOffer` for the rest of the task, or always in its project"),
  ),
  suggest: optional(
    AnyObject.describe(
      "With a rejection: a JSON merge patch on a tool call's arguments that you would approve",
    ),
  ),
  onBehalfOf: optional(OnBehalfOf),
  shownHash: optional(
    z
      .string()
      .regex(/^[0-9a-f]{64}$/, 'must be a SHA-256 in lower-case hex')
      .describe('Of what the person was shown'),
  ),
});
export type DecisionRequest = z.infer<typeof DecisionRequest>;

const ClaimKey = z.string().min(16).max(128);

/** The key is a secret, so it is no part of the `GateRequest` that is masked and ruled on. */
export const OpenRequest = GateRequest.extend({
  claimKey: optional(
    ClaimKey.describe('As for a claim. A call that is approved at once is then claimed too.'),
  ),
});
export type OpenRequest = z.infer<typeof OpenRequest>;

export const ClaimRequest = z.strictObject({
  claimKey: ClaimKey.describe('Random, and kept only in the memory of one attempt to run'),
  ask: Ask,
});
export type ClaimRequest = z.infer<typeof ClaimRequest>;

export const OutcomeRequest = z.strictObject({
  result: z.enum(['succeeded', 'failed']),
  summary: optional(Note),
});
export type OutcomeRequest = z.infer<typeof OutcomeRequest>;

export const CallOutcomeRequest = OutcomeRequest.extend({ taskKey: RunnerKey, callId: RunnerKey });
export type CallOutcomeRequest = z.infer<typeof CallOutcomeRequest>;

export const NoteRequest = z.strictObject({ note: optional(Note) });
export type NoteRequest = z.infer<typeof NoteRequest>;

export const ReassignmentRequest = z.strictObject({
  approvers: z.array(Name).min(1).max(100),
  quorum: optional(z.int().min(1).max(100).describe("Defaults to the gate's own")),
  reason: text(LIMITS.noteLength),
});
export type ReassignmentRequest = z.infer<typeof ReassignmentRequest>;

export const ReassignmentsRequest = ReassignmentRequest.extend({
  gateIds: z.array(Id).min(1).max(LIMITS.pageSize),
});
export type ReassignmentsRequest = z.infer<typeof ReassignmentsRequest>;

export const MessageRequest = z.strictObject({
  text: text(LIMITS.noteLength),
  replyTo: optional(RunnerKey.describe('The id of the message that this answers')),
});
export type MessageRequest = z.infer<typeof MessageRequest>;

export const ErasureRequest = z.strictObject({ reason: text(LIMITS.noteLength) });
export type ErasureRequest = z.infer<typeof ErasureRequest>;
