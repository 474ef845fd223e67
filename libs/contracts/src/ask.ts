import { z } from 'zod';
import { AnyJson, AnyObject, optional, RunnerKey, text } from './fields';
import { LIMITS } from './limits';

/** Stands for an attachment's digest wherever an ask is stored or shown: a short file could be guessed from it. */
export const HIDDEN_DIGEST = '[masked:digest]';

/** A file that the call runs or applies. */
export const Attachment = z
  .strictObject({
    path: text(LIMITS.pathLength),
    digest: z
      .string()
      .regex(/^(?:[0-9a-f]{64}|\[masked:digest\])$/, 'must be a SHA-256 in lower-case hex')
      .describe("The SHA-256 of its bytes. Only the ask's HMAC keeps it."),
    content: optional(z.string().max(LIMITS.attachmentLength)),
    omitted: optional(
      z.enum(['outside', 'credential', 'too_large', 'binary', 'missing']).describe('Why there is no content'),
    ),
  })
  .refine(
    ({ content, omitted }) => (content === undefined) !== (omitted === undefined),
    'must have either content or omitted',
  );
export type Attachment = z.infer<typeof Attachment>;

const ToolAsk = z.strictObject({
  kind: z.literal('tool'),
  name: RunnerKey,
  args: AnyObject,
  server: optional(RunnerKey.describe('The MCP server that has the tool')),
  context: optional(AnyObject.describe('Where the call runs, such as `cwd`. Part of what is approved.')),
  attachments: optional(
    z.array(Attachment).max(LIMITS.attachments).describe('The files that it runs. Part of what is approved.'),
  ),
});

const Question = z.strictObject({
  id: RunnerKey.refine((id) => id !== '__proto__', 'must not be __proto__'),
  text: text(LIMITS.noteLength),
  options: optional(
    z
      .array(z.strictObject({ label: text(LIMITS.titleLength), description: optional(z.string()) }))
      .max(LIMITS.options),
  ),
  multiple: optional(z.boolean()),
});

const QuestionAsk = z.strictObject({
  kind: z.literal('question'),
  questions: z
    .array(Question)
    .min(1)
    .max(LIMITS.questions)
    .refine((all) => new Set(all.map(({ id }) => id)).size === all.length, 'must each have a different id'),
});

const VisualAsk = z.strictObject({
  kind: z.literal('visual'),
  captures: z
    .array(
      z.strictObject({
        label: text(LIMITS.titleLength),
        before: optional(RunnerKey),
        after: optional(RunnerKey),
      }),
    )
    .min(1)
    .max(LIMITS.captures),
  judge: optional(
    z.strictObject({ verdict: z.enum(['pass', 'fail']), reasons: z.array(z.string()).max(LIMITS.options) }),
  ),
});

const ModelChangeAsk = z.strictObject({
  kind: z.literal('model_change'),
  from: RunnerKey,
  to: RunnerKey,
  reason: optional(z.string()),
});

const PlanAsk = z.strictObject({ kind: z.literal('plan'), text: z.string().min(1) });

const WorkflowAsk = z.strictObject({
  kind: z.literal('workflow'),
  workflow: RunnerKey,
  step: RunnerKey,
  data: optional(AnyJson),
});

/** What an agent wants. */
export const Ask = z
  .discriminatedUnion('kind', [ToolAsk, QuestionAsk, VisualAsk, ModelChangeAsk, PlanAsk, WorkflowAsk])
  .meta({ id: 'Ask' });
export type Ask = z.infer<typeof Ask>;
export type AskOf<K extends Kind> = Extract<Ask, { kind: K }>;

export const Kind = z.enum(['tool', 'question', 'visual', 'model_change', 'plan', 'workflow']);
export type Kind = z.infer<typeof Kind>;
