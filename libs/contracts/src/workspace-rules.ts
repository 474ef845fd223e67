// The rules that come before every agent's own.
import { z } from 'zod';
import { Actor, Time } from './fields';
import { LIMITS } from './limits';
import { Rule } from './policy';

export const WorkspaceRuleList = z
  .array(Rule)
  .max(LIMITS.rules)
  .describe("They come before every agent's own rules, and can only tighten them");

export const WorkspaceRules = z
  .object({
    version: z.int().describe('0 where none were ever saved'),
    rules: WorkspaceRuleList,
    savedAt: Time.nullable(),
    savedBy: Actor.nullable(),
  })
  .meta({ id: 'WorkspaceRules' });
export type WorkspaceRules = z.infer<typeof WorkspaceRules>;
