// What redaction-service finds out about a raw call.
import { z } from 'zod';
import { Effect } from './effects';
import { optional, text } from './fields';
import { LIMITS } from './limits';
import { Boundary } from './requests';

export const RiskLevel = z.enum(['read_only', 'other', 'danger']);
export type RiskLevel = z.infer<typeof RiskLevel>;

export const DangerFamily = z.enum([
  'deletion',
  'git_history',
  'data_loss',
  'infrastructure',
  'deploy',
  'migration',
  'publish',
  'downloaded_code',
  'disk',
  'permissions',
  'credentials',
  /** Reaches for Holdpoint's own credentials, settings or deciding commands. */
  'holdpoint',
  /** Too big, too deep or too obscured to read to the end, so it may hide any of the others. */
  'uninspectable',
]);
export type DangerFamily = z.infer<typeof DangerFamily>;

export const Finding = z.object({
  family: DangerFamily,
  reason: z.string().describe('One sentence for a person. It holds no text of the call.'),
  excerpt: z.string().nullable().describe('The part of the call that it is about, masked and possibly cut'),
});
export type Finding = z.infer<typeof Finding>;

export const Risk = z.object({ level: RiskLevel, reasons: z.array(z.string()), findings: z.array(Finding) });
export type Risk = z.infer<typeof Risk>;

/** Stored with the gate, because the raw call is gone once the request has been answered. */
export const Inspection = z.object({
  /** It is a shell, and every part only reads. */
  readOnly: z.boolean(),
  /** Every danger found, also of families that the agent's policy switches off. */
  findings: z.array(Finding),
  /** The runner's, with `command` added for a shell and `mcp` for an MCP tool. */
  boundaries: z.array(Boundary),
  /** Null unless the tool is a shell. */
  shell: z
    .object({
      /** The one program and subcommand that the line amounts to, such as `npm test`, if there is one. */
      scope: z.string().nullable(),
    })
    .nullable(),
  /** At least one for a tool call. 0.1.0 kept none. */
  effects: z.array(Effect).optional(),
  /** What a lasting grant belongs to. Absent if the runner does not say, or if it had to be masked. */
  project: z.string().optional(),
});
export type Inspection = z.infer<typeof Inspection>;

/** A workspace's own secret format, in RE2 syntax. If it has a group, only the first group is masked. */
export const MaskPattern = z.strictObject({
  name: z.string().regex(/^[a-z][a-z0-9-]{0,39}$/, 'must be 1 to 40 lower-case letters, digits or "-"'),
  pattern: text(500),
});
export type MaskPattern = z.infer<typeof MaskPattern>;

export const Masking = z.strictObject({ patterns: z.array(MaskPattern).max(LIMITS.maskPatterns) });
export type Masking = z.infer<typeof Masking>;

export const MaskingSave = Masking.extend({
  replaces: optional(
    Masking.shape.patterns.describe(
      'The patterns as you read them. If they have changed since, it is a `conflict`.',
    ),
  ),
});
export type MaskingSave = z.infer<typeof MaskingSave>;
