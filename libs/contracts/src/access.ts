// People, groups, agents and their tokens.
import { z } from 'zod';
import { Email, Labels, Name, optional, Seconds, Slug, text, Time } from './fields';
import { Preset } from './policy';

export const PersonRole = z.enum(['approver', 'auditor', 'admin']);
export type PersonRole = z.infer<typeof PersonRole>;
export type Role = PersonRole | 'agent';

const Roles = z.array(PersonRole).min(1).max(3);
const AgentLimit = z
  .union(
    [z.literal('all'), z.array(Slug).min(1).max(1000)],
    'must be a list of one or more agent names, or "all"',
  )
  .describe('The agents whose gates an approver may see and decide');

export const NewPerson = z.strictObject({
  name: Name,
  roles: Roles,
  agents: optional(AgentLimit),
  email: optional(Email),
});
export type NewPerson = z.infer<typeof NewPerson>;

export const PersonChange = z.strictObject({
  roles: optional(Roles),
  agents: optional(AgentLimit),
  email: optional(
    z.union([Email, z.literal('')], 'must be one email address, such as ana@example.com, or "" for none'),
  ),
});
export type PersonChange = z.infer<typeof PersonChange>;

const AgentsInReach = z
  .union([z.literal('all'), z.array(Slug)])
  .describe('The agents whose gates they may decide. The list is empty once all on it have been removed.');

/** An account at the company's provider. */
export const Identity = z.object({
  issuer: z.string(),
  subject: z.string(),
  groups: z.array(z.string()).describe('The groups here that the provider puts them in'),
});
export type Identity = z.infer<typeof Identity>;

export const Person = z
  .object({
    id: z.string(),
    name: z.string(),
    roles: Roles,
    agents: AgentsInReach,
    email: z.string().optional().describe("A task's `owner` may name them by it"),
    identity: Identity.optional().describe(
      'Once they have used company sign-in. Their roles then come from it.',
    ),
    suspended: z
      .string()
      .optional()
      .describe('Why they have no rights for now: the provider does not vouch for them'),
    createdAt: Time,
  })
  .meta({ id: 'Person' });
export type Person = z.infer<typeof Person>;

const Members = z.array(Name).max(1000);

export const GroupChange = z.strictObject({
  members: Members,
  replaces: optional(
    Members.describe('The members as you read them. If they have changed, it is a `conflict`.'),
  ),
});
export type GroupChange = z.infer<typeof GroupChange>;

export const Group = z.object({ name: z.string(), members: z.array(z.string()) }).meta({ id: 'Group' });
export type Group = z.infer<typeof Group>;

export const NewAgent = z.strictObject({ name: Slug, preset: optional(Preset), labels: optional(Labels) });
export type NewAgent = z.infer<typeof NewAgent>;

export const AgentChange = z.strictObject({ labels: optional(Labels), owner: optional(Name) });
export type AgentChange = z.infer<typeof AgentChange>;

export const Agent = z
  .object({
    id: z.string(),
    name: z.string(),
    labels: Labels,
    owner: z.string().describe('The person who answers for it: at first, the one who made it'),
    policyVersion: z.int(),
    createdAt: Time,
  })
  .meta({ id: 'Agent' });
export type Agent = z.infer<typeof Agent>;

export const Holder = z.strictObject({ type: z.enum(['person', 'agent']), name: Name.or(Slug) });
export type Holder = z.infer<typeof Holder>;

export const NewToken = z.strictObject({
  holder: Holder,
  label: optional(text(200)),
  expiresInSeconds: optional(Seconds),
  bridgeFor: optional(
    z
      .array(Name)
      .min(1)
      .max(1000)
      .describe(
        "Makes a person's token a bridge: it decides only as whichever of these people `onBehalfOf.id` names",
      ),
  ),
});
export type NewToken = z.infer<typeof NewToken>;

export const Token = z
  .object({
    id: z.string(),
    holder: Holder,
    label: z.string().nullable(),
    createdAt: Time,
    expiresAt: Time.nullable(),
    revokedAt: Time.nullable(),
    bridgeFor: z.array(z.string()).optional().describe('The people whose verdicts it passes on'),
    isInvitation: z
      .boolean()
      .optional()
      .describe('Nobody has its secret: it stands behind the sessions of an invitation'),
  })
  .meta({ id: 'Token' });
export type Token = z.infer<typeof Token>;

export const ListedToken = Token.extend({
  lastUsedAt: Time.nullable().describe('To within a minute'),
  isCurrent: z.boolean().describe('This request came with it, or with its session'),
});
export type ListedToken = z.infer<typeof ListedToken>;

/** A change to one person or group that has not been made yet. With only the name, it is a removal. */
export const PlannedChange = z
  .strictObject({
    person: optional(Name),
    roles: PersonChange.shape.roles,
    agents: PersonChange.shape.agents,
    group: optional(Name),
    members: optional(Members),
  })
  .refine(
    ({ person, roles, agents, group, members }) => (person ? !group && !members : group && !roles && !agents),
    'must have either person, with any roles and agents, or group, with any members',
  );
export type PlannedChange = z.infer<typeof PlannedChange>;

export const Consequences = z.object({
  rules: z
    .array(
      z.object({
        agent: z.string(),
        policy: z.enum(['interactive', 'unattended']),
        rule: z.int().describe('Counted from 1'),
        stuck: z.string().nullable().describe('Why nobody could meet it any more'),
      }),
    )
    .describe('The rules that would lose an approver'),
  workspaceRules: z
    .array(z.object({ rule: z.int(), stuck: z.string().nullable() }))
    .describe("The same, of the workspace's own"),
  gates: z
    .array(
      z.object({
        id: z.string(),
        agent: z.string(),
        stuck: z.string().nullable().describe('Null for a gate that would only lose a vote'),
      }),
    )
    .describe('The first hundred pending gates that would be stuck, or lose a vote'),
  gateCount: z.int(),
  agents: z
    .array(z.string())
    .describe('Those that would lose their owner. Their cards then go to the admins.'),
});
export type Consequences = z.infer<typeof Consequences>;

export const SHOWN_ONCE = { token: z.string().describe('Shown this once') };
export type WithToken<T> = T & { token: string };

export const Me = z.object({
  workspace: z.string(),
  type: z.enum(['person', 'agent']),
  id: z.string(),
  name: z.string(),
  roles: z.array(z.enum([...PersonRole.options, 'agent'])),
  agents: AgentsInReach,
  email: z.string().optional(),
  groups: z.array(z.string()),
  covers: z.array(z.string()).optional().describe('The people who are away, and for whom they decide'),
});
export type Me = z.infer<typeof Me>;

/** What a runner needs to use the bus instead of HTTP. */
export const NatsUser = z.object({
  url: z.string(),
  user: z.string(),
  password: z.string().describe('Shown this once'),
  inboxPrefix: z.string(),
  requestPrefix: z.string().describe('Followed by `.open`, `.wait`, `.claim`, `.outcome` or `.withdrawal`'),
  events: z.object({ subject: z.string(), stream: z.string(), consumer: z.string() }),
  config: z
    .string()
    .nullable()
    .describe(
      "Null once the user works. On a broker that Holdpoint does not run, the text to add to that broker's configuration.",
    ),
});
export type NatsUser = z.infer<typeof NatsUser>;
