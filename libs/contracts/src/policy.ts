import { z } from 'zod';
import { Effect } from './effects';
import { Actor, Instant, Name, optional, RunnerKey, Seconds, Slug, text, Time, Timeout } from './fields';
import { DangerFamily, Risk } from './inspection';
import { LIMITS } from './limits';
import { Boundary, GateRequest, TaskRequest } from './requests';
import { TerminalPolicy } from './terminal';

export const RuleRuling = z.enum(['allow', 'deny', 'manual', 'review']);
export type RuleRuling = z.infer<typeof RuleRuling>;

const Approvers = z.array(Name).min(1).max(100).describe('Names of people or groups');

export const Limit = z.strictObject({
  max: z.number().positive().max(1e15).describe('The most calls, or the highest total of `sum`'),
  withinSeconds: Seconds.describe('The length of the window, which slides'),
  sum: optional(text(4000).describe('CEL for the number that a call adds. Without it, each adds 1.')),
  per: optional(text(4000).describe('CEL for a value, such as a customer, that has a total of its own')),
});
export type Limit = z.infer<typeof Limit>;

export const Rule = z.strictObject({
  tool: optional(
    RunnerKey.describe("A tool's name, or a workflow's as `WORKFLOW/STEP`. `*` and `?` are wildcards."),
  ),
  server: optional(RunnerKey.describe('The MCP server. Without it, `tool` matches no MCP tool.')),
  boundary: optional(Boundary),
  when: optional(text(4000).describe('A CEL condition')),
  ruling: RuleRuling,
  limit: optional(Limit.describe('How much an `allow` rule allows. Past it, a person decides.')),
  description: optional(text(500).describe('Shown as the reason for the ruling')),
  timeout: optional(Timeout),
  approvers: optional(Approvers),
  quorum: optional(z.int().min(1).max(100).describe('How many different people must approve')),
  barOwner: optional(z.boolean().describe("The task's owner may not approve")),
  coordinator: optional(Slug.describe('An agent that may also decide, where it has delegated routine work')),
  remindAfterSeconds: optional(Seconds),
  escalate: optional(z.strictObject({ afterSeconds: Seconds, to: Approvers })),
});
export type Rule = z.infer<typeof Rule>;

/** The first rule that matches wins. */
export const Policy = z.strictObject({
  default: RuleRuling,
  rules: z
    .array(Rule)
    .max(LIMITS.rules)
    .nullish()
    .transform((rules) => rules ?? []),
});
export type Policy = z.infer<typeof Policy>;

const Tools = z
  .union(
    [z.literal('all'), z.array(text(2 * LIMITS.keyLength)).max(LIMITS.rules)],
    'must be a list of tool names, or "all"',
  )
  .describe('The tools that the agent has, MCP ones as `server/name`');
const ClaimWithinSeconds = Seconds.describe('An approval that is not claimed in this time is withdrawn');
const IgnoreDanger = z.array(DangerFamily).max(100).describe('Danger families that do not hold this agent');

/** Everything that rules on one agent's calls. */
export const AgentPolicy = z.object({
  interactive: Policy,
  unattended: Policy,
  tools: Tools,
  claimWithinSeconds: ClaimWithinSeconds,
  ignoreDanger: IgnoreDanger,
  terminal: TerminalPolicy.optional(),
});
export type AgentPolicy = z.infer<typeof AgentPolicy>;

/** What a save changes, and a policy file. A part that is sent replaces the old one whole; one left out is kept. */
export const PolicyChange = z.strictObject({
  interactive: optional(Policy),
  unattended: optional(Policy),
  tools: optional(Tools),
  claimWithinSeconds: optional(ClaimWithinSeconds),
  ignoreDanger: optional(IgnoreDanger),
  terminal: optional(TerminalPolicy),
});
export type PolicyChange = z.infer<typeof PolicyChange>;

export const PolicySource = z
  .string()
  .max(LIMITS.policySourceLength)
  .describe('The text as it was typed, with its comments. It is only shown, and rules nothing.');

export const PolicySave = PolicyChange.extend({ source: optional(PolicySource) });
export type PolicySave = z.infer<typeof PolicySave>;

export const PolicyVersion = AgentPolicy.extend({
  source: PolicySource.optional(),
  agent: z.string(),
  version: z.int(),
  savedAt: Time,
  savedBy: Actor,
  restoredFrom: z.int().nullable(),
}).meta({ id: 'PolicyVersion' });
export type PolicyVersion = z.infer<typeof PolicyVersion>;

export const Preset = z.enum(['coding', 'backstop']);
export type Preset = z.infer<typeof Preset>;

/** What a grant covers. */
export const GrantScope = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('tool'),
    tool: z.string(),
    server: z.string().nullable(),
    command: z.string().nullable().describe('For a shell, the program and subcommand'),
    effects: z
      .array(Effect)
      .optional()
      .describe('What it covers, through any tool. The other fields name the call that it came from.'),
    lasting: z.boolean().optional().describe('It may be given for the project, and not only for the task'),
  }),
  z.object({ type: z.literal('edits') }),
]);
export type GrantScope = z.infer<typeof GrantScope>;

export const Grant = z.object({
  id: z.string().describe('The id of the gate on which it was given'),
  scope: GrantScope,
  by: Actor,
  at: Time,
  project: z.string().optional().describe('Only a lasting grant has one'),
});
export type Grant = z.infer<typeof Grant>;

/** "Always in this project". */
export const LastingGrant = Grant.extend({
  agent: z.string(),
  project: z.string(),
  uses: z.int(),
  lastUsedAt: Time.nullable(),
  lapsesAt: Time.describe('Unless it is used before then'),
});
export type LastingGrant = z.infer<typeof LastingGrant>;

/** Who must decide, and what happens while they do not. */
export const ApprovalTerms = z.object({
  approvers: z.array(z.string()).nullable().describe('People or groups. Null is any approver.'),
  quorum: z.int(),
  barOwner: z.boolean(),
  coordinator: z.string().optional().describe('The agent that may decide too'),
  remindAfterSeconds: z.int().nullable(),
  escalate: z.object({ afterSeconds: z.int(), to: z.array(z.string()) }).nullable(),
});
export type ApprovalTerms = z.infer<typeof ApprovalTerms>;

/** How a rule's limit stood when a call met it. */
export const Tally = z.object({
  rule: z.int(),
  measure: z
    .string()
    .describe('Names what is added up. It stays the same from one policy version to the next.'),
  max: z.number(),
  withinSeconds: z.int(),
  used: z.number().nullable().describe('Before this call. Null where that could not be worked out.'),
  hasRoom: z.boolean(),
});
export type Tally = z.infer<typeof Tally>;

/** What policy says of one call, and why. */
export const Ruling = z.object({
  outcome: RuleRuling,
  cause: z.enum([
    /** Policy does not rule on this kind of ask. */
    'kind',
    /** A rule of the workspace, or its failed condition. */
    'workspace',
    'unknown_tool',
    'danger',
    'safety_hold',
    'delegation',
    'condition_failed',
    /** A rule would allow it, but for its limit. */
    'limit',
    'grant',
    'rule',
    'default',
    /** It needs a person, and the task cannot wait for one. */
    'unattended',
    /** The agent's own permissions refuse it, or ask about what policy allows. */
    'own_check',
  ]),
  reason: z.string().describe('One or two sentences for a person. They hold no text of the call.'),
  policy: z.enum(['interactive', 'unattended']),
  policyVersion: z.int(),
  rule: z.int().nullable().describe('The rule that matched, counted from 1'),
  workspace: z
    .object({ version: z.int(), rule: z.int().nullable().describe('The strictest that had a say') })
    .optional()
    .describe("The workspace's rules that were tried, where it has any"),
  grant: Grant.nullable().describe('The grant that approved it'),
  grantIds: z.array(z.string()).optional().describe('Every grant that it took, where grants approved it'),
  uncovered: z.array(Effect).optional().describe('The effects that neither policy nor a grant allows'),
  limits: z.array(Tally).optional().describe('The limits that it met'),
  timeout: Timeout.nullable().describe("Wins over the runner's"),
  terms: ApprovalTerms,
});
export type Ruling = z.infer<typeof Ruling>;

export const PolicyTestRequest = GateRequest.pick({
  ask: true,
  labels: true,
  boundaries: true,
  impacts: true,
  delegation: true,
  safetyHold: true,
}).extend({
  task: optional(TaskRequest.partial()),
  now: optional(Instant.describe('What conditions see as `now`. Limits are as they stand.')),
  draft: optional(PolicyChange.describe('Test these parts in place of the saved ones')),
});
export type PolicyTestRequest = z.infer<typeof PolicyTestRequest>;

export const RuleTrace = z.object({
  rule: z.int(),
  workspace: z.boolean().optional().describe("It is the workspace's rule, and not the agent's"),
  result: z.enum(['matched', 'skipped', 'failed', 'limited']),
  why: z.string(),
});
export type RuleTrace = z.infer<typeof RuleTrace>;

export const PolicyTest = z.object({
  ruling: Ruling,
  risk: Risk,
  effects: z.array(Effect).optional(),
  grantOffer: GrantScope.nullable(),
  trace: z.array(RuleTrace).describe('Each rule that was tried, in order'),
});
export type PolicyTest = z.infer<typeof PolicyTest>;
