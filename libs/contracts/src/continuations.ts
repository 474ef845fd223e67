// The run that follows a ready turn, and its answer as sealed chunks. Both are kept beside the log.
import { z } from 'zod';
import { optional, Time } from './fields';
import { WaitQuery } from './queries';
import { AGENT, type Route } from './route';

/** Of one continuation. A single chunk must also fit a request's body. */
export const CONTINUATION_LIMITS = { chunks: 100_000, bytes: 16 * 2 ** 20, chunksInRequest: 1000 } as const;

export const ContinuationFailure = z.enum([
  'error',
  'too_large',
  'runner_lost',
  'task_stopped',
  'erased',
  'restored',
]);
export type ContinuationFailure = z.infer<typeof ContinuationFailure>;

export const Continuation = z
  .object({
    id: z.string().describe('Also the `turn` of the requests that its run makes'),
    taskId: z.string(),
    status: z.enum(['ready', 'running', 'finished', 'failed']),
    failure: ContinuationFailure.nullable(),
    chunkCount: z.int(),
    keptUntil: Time.nullable().describe('When its chunks are dropped. Null until it has ended.'),
  })
  .meta({ id: 'Continuation' });
export type Continuation = z.infer<typeof Continuation>;

export const TaskContinuation = z.object({
  waitingFor: z.array(z.string()).describe("The call ids of the turn's pending gates"),
  next: Continuation.nullable().describe("Of the task's last turn. Null while that waits, or if none has."),
  running: Continuation.nullable().describe('It may be of the turn before, and have opened the last one.'),
});
export type TaskContinuation = z.infer<typeof TaskContinuation>;

const runKey = z
  .string()
  .min(16)
  .max(256)
  .describe('Made at random for one attempt to run it, and repeated only after a lost reply');

export const RunRequest = z.strictObject({
  runKey,
  leaseSeconds: optional(z.int().min(3).max(300)).describe(
    'It fails after so long with no write. Default 15.',
  ),
  keepSeconds: optional(z.int().min(1).max(86_400)).describe('From its end. Default 3600.'),
});
export type RunRequest = z.infer<typeof RunRequest>;

const Sealed = z
  .string()
  .regex(/^[A-Za-z0-9+/]+={0,2}$/, 'must be sealed, and then written in base64')
  .describe('Encrypted by the application, in base64. Holdpoint can neither read nor mask it.');

export const ChunksRequest = z.strictObject({
  runKey,
  after: z.int().min(0).describe('How many chunks came before these'),
  chunks: z.array(Sealed).max(CONTINUATION_LIMITS.chunksInRequest),
  end: optional(z.enum(['finished', 'error', 'too_large'])),
});
export type ChunksRequest = z.infer<typeof ChunksRequest>;

const ChunksQuery = WaitQuery.extend({
  after: z
    .string()
    .regex(/^\d{1,9}$/, 'must be the number of chunks that you have')
    .transform(Number)
    .prefault('0'),
});

export const ContinuationChunks = z.object({ continuation: Continuation, chunks: z.array(Sealed) });
export type ContinuationChunks = z.infer<typeof ContinuationChunks>;

// prettier-ignore
export const CONTINUATION_ROUTES = {
  findContinuation: { at: 'POST /v1/tasks/{id}/continuation', summary: "The continuation of a task's last turn, which is made if that is ready. Safe to repeat.", roles: AGENT, answer: TaskContinuation },
  runContinuation: { at: 'POST /v1/continuations/{id}/run', summary: 'Win the one right to run a continuation', roles: AGENT, body: RunRequest, answer: Continuation },
  appendChunks: { at: 'POST /v1/continuations/{id}/chunks', summary: "Add to a continuation's answer, renew its lease, or end it. Safe to repeat.", roles: AGENT, body: ChunksRequest, answer: Continuation },
  readChunks: { at: 'GET /v1/continuations/{id}/chunks', summary: "Read a continuation's next chunks, or wait for one or for its end", roles: AGENT, query: ChunksQuery, answer: ContinuationChunks },
} as const satisfies Record<string, Route>;
