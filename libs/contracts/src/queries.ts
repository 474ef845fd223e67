// Query strings. Values arrive as text.
import { z } from 'zod';
import { Kind } from './ask';
import { Instant } from './fields';
import { GateStatus, TaskStatus } from './gate';
import { LIMITS } from './limits';
import { Verdict } from './requests';

const whole = z
  .string()
  .regex(/^\d{1,15}$/, 'must be a whole number')
  .transform(Number);
const clamped = (maximum: number) => (value: number) => Math.min(value, maximum);

const wait = z
  .string()
  .regex(/^\d{1,100}(\.\d{1,100})?$/, 'must be a number of seconds')
  .transform(Number)
  .transform(clamped(LIMITS.waitSeconds))
  .optional()
  .describe(`Seconds to wait, at most ${LIMITS.waitSeconds}`);

export const NoQuery = z.strictObject({});
export const WaitQuery = z.strictObject({ wait });

export const MessagesAfter = z
  .string()
  .max(LIMITS.keyLength)
  .describe(
    "The id of the last message that you have, or empty if none. The answer's gate then has `messages`.",
  );
export const RunnerQuery = z.strictObject({ messagesAfter: MessagesAfter.optional() });
export const RunnerWaitQuery = RunnerQuery.extend({ wait });

export const PageQuery = z.strictObject({
  limit: z
    .string()
    .regex(/^\d{1,100}$/, 'must be a whole number')
    .transform(Number)
    .pipe(z.number().min(1))
    .transform(clamped(LIMITS.pageSize))
    .prefault('50'),
  cursor: z
    .string()
    .regex(/^\d{1,15}$/, 'must be a `nextCursor` from an earlier page')
    .optional(),
});
export type PageQuery = z.infer<typeof PageQuery>;

const idPrefix = z.string().optional().describe('The first characters of the id');

const q = z
  .string()
  .max(LIMITS.searchLength)
  .optional()
  .describe(
    'Words that must all start a word of the masked text. Double quotes make a phrase of whole words.',
  );

const requested = {
  since: Instant.optional().describe('Requested at or after'),
  until: Instant.optional().describe('Requested at or before'),
};

export const GateQuery = PageQuery.extend({
  q,
  status: GateStatus.optional(),
  kind: Kind.optional(),
  agent: z.string().optional(),
  taskId: z.string().optional(),
  taskKey: z.string().optional(),
  callId: z.string().optional(),
  label: z
    .union([z.string().transform((label) => [label]), z.array(z.string())])
    // A label's name has neither sign, so the first of them ends it.
    .transform((labels) => labels.map((label) => label.replace(/[:=]/, ':')))
    .refine((labels) => labels.every((label) => label.includes(':')), 'must be NAME:VALUE or NAME=VALUE')
    .optional()
    .describe('NAME:VALUE or NAME=VALUE. May be repeated.'),
  stuck: z.literal('true').optional().describe('Only the pending gates that nobody can approve'),
  decidedBy: z
    .string()
    .optional()
    .describe('The name or id of anyone who decided or voted. The next three then mean their own verdict.'),
  verdict: Verdict.optional().describe('Whatever became of the gate afterwards'),
  decidedSince: Instant.optional().describe('Decided at or after'),
  decidedUntil: Instant.optional().describe('Decided at or before'),
  ...requested,
  idPrefix,
});
export type GateQuery = z.infer<typeof GateQuery>;

export const ErasureQuery = PageQuery.extend({ agent: z.string().optional(), ...requested });
export type ErasureQuery = z.infer<typeof ErasureQuery>;

export const GrantQuery = PageQuery.extend({ agent: z.string().optional(), idPrefix });
export type GrantQuery = z.infer<typeof GrantQuery>;

export const DeciderQuery = z.strictObject({ name: z.string().describe('As for `decidedBy`') });

export const TaskQuery = PageQuery.extend({
  q,
  status: TaskStatus.optional(),
  agent: z.string().optional(),
  key: z.string().optional(),
  hasGrants: z.literal('true').optional(),
  idPrefix,
});
export type TaskQuery = z.infer<typeof TaskQuery>;

export const MessageQuery = PageQuery.extend({
  from: z.enum(['person', 'agent']).optional(),
  after: z.string().optional().describe('The id of the last message that you have'),
  wait,
});
export type MessageQuery = z.infer<typeof MessageQuery>;

export const FeedQuery = z.strictObject({
  after: whole
    .optional()
    .describe('Start after this position. `Last-Event-ID` wins; with neither, start now.'),
  agent: z.string().optional(),
  taskId: z.string().optional(),
});
export type FeedQuery = z.infer<typeof FeedQuery>;

export const VersionQuery = z.strictObject({ version: whole.optional() });
