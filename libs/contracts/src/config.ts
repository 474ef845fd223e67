// A workspace's configuration as one document. docs/operate/workspace-file.md says what applying it does.
import { z } from 'zod';
import { PersonRole } from './access';
import { AnyObject, Email, Labels, Name, optional, Slug } from './fields';
import { Masking } from './inspection';
import { LIMITS } from './limits';
import { PolicyChange, Preset } from './policy';
import { VersionQuery } from './queries';
import { ADMIN, AUDITOR, type Route } from './route';
import { NewWebhook } from './webhooks';
import { WorkspaceRuleList, WorkspaceRules } from './workspace-rules';

const PersonEntry = z.strictObject({
  name: Name,
  email: optional(Email),
  roles: optional(z.array(PersonRole).min(1).max(3).describe('By default, approver')),
  agents: optional(
    z
      .union([z.literal('all'), z.array(Slug).max(1000)], 'must be a list of agent names, or "all"')
      .describe('Those whose gates they may decide. By default, all.'),
  ),
});
export type PersonEntry = z.infer<typeof PersonEntry>;

const GroupEntry = z.strictObject({ name: Name, members: optional(z.array(Name).max(1000)) });
export type GroupEntry = z.infer<typeof GroupEntry>;

const AgentEntry = z.strictObject({
  name: Slug,
  owner: optional(Name.describe('If it is left out, the owner stays. A new agent is yours.')),
  labels: optional(Labels),
  preset: optional(Preset.describe("Its rules follow the policy's own")),
  policy: optional(PolicyChange.describe('The whole policy. With no preset either, the saved one stays.')),
});
export type AgentEntry = z.infer<typeof AgentEntry>;

const entries = <T extends z.ZodType>(entry: T) => optional(z.array(entry).max(LIMITS.configEntries));

/** A section that is left out is left alone. */
export const Config = z.strictObject({
  people: entries(PersonEntry),
  groups: entries(GroupEntry),
  rules: optional(WorkspaceRuleList),
  agents: entries(AgentEntry),
  masking: optional(Masking.shape.patterns),
  webhooks: optional(z.array(NewWebhook).max(LIMITS.webhooks)),
});
export type Config = z.infer<typeof Config>;

export const ConfigRequest = Config.extend({
  dryRun: optional(z.boolean().describe('Say what would change, and change nothing')),
  prune: optional(z.boolean().describe('Remove what a section does not list')),
});
export type ConfigRequest = z.infer<typeof ConfigRequest>;

const Item = z.object({
  kind: z.enum(['person', 'group', 'rules', 'agent', 'pattern', 'webhook']),
  name: z.string().describe("For a webhook, its URL's scheme, host and port"),
});
export type ConfigItem = z.infer<typeof Item>;

export const ConfigChange = Item.extend({
  before: AnyObject.nullable().describe('Null for what is added'),
  after: AnyObject.nullable().describe('Null for what is removed'),
  secret: z.string().optional().describe("A new webhook's. It is shown this once."),
});
export type ConfigChange = z.infer<typeof ConfigChange>;

export const ConfigResult = z.object({
  applied: z.boolean().describe('False for a dry run'),
  changes: z.array(ConfigChange),
  unlisted: z.array(Item).describe('What stays, and `prune` would remove'),
  warnings: z.array(z.string()),
});
export type ConfigResult = z.infer<typeof ConfigResult>;

// prettier-ignore
export const CONFIG_ROUTES = {
  exportConfig: { at: 'GET /v1/config', summary: "The workspace's configuration, with no secret in it", roles: ADMIN, answer: Config },
  applyConfig: { at: 'POST /v1/config', summary: 'Make the workspace equal to a configuration, all or nothing', roles: ADMIN, body: ConfigRequest, answer: ConfigResult },
  getWorkspaceRules: { at: 'GET /v1/rules', summary: "The rules that come before every agent's own, by default the newest", roles: AUDITOR, query: VersionQuery, answer: WorkspaceRules },
} as const satisfies Record<string, Route>;
