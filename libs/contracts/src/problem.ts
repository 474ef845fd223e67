import { z } from 'zod';
import { Gate } from './gate';

const PROBLEMS = {
  invalid_request: [400, 'Invalid request'],
  unauthenticated: [401, 'Not signed in'],
  forbidden: [403, 'Forbidden'],
  not_found: [404, 'Not found'],
  already_settled: [409, 'Already settled'],
  not_approved: [409, 'Not approved'],
  already_claimed: [409, 'Already claimed'],
  call_changed: [409, 'The call changed'],
  task_busy: [409, 'The task is busy'],
  task_stopped: [409, 'The task is stopped'],
  name_taken: [409, 'The name is taken'],
  in_use: [409, 'Still in use'],
  conflict: [409, 'Changed by someone else'],
  not_settled: [409, 'Not settled'],
  erased: [410, 'Erased'],
  too_large: [413, 'Too large'],
  rate_limited: [429, 'Too many requests'],
  internal: [500, 'Internal error'],
  unavailable: [503, 'Unavailable'],
} as const;
export type ProblemCode = keyof typeof PROBLEMS;

/** An error, as RFC 9457 has it. `code` is stable; `detail` names the cause and the remedy. */
export const Problem = z
  .object({
    type: z.string(),
    title: z.string(),
    status: z.int(),
    code: z.enum(Object.keys(PROBLEMS) as [ProblemCode]),
    detail: z.string(),
    gate: Gate.optional().describe('On a 409 about a gate. For `task_busy`, the one that blocks.'),
    errors: z
      .array(z.object({ path: z.array(z.union([z.string(), z.int()])), message: z.string() }))
      .optional()
      .describe('On a 400, each field that is wrong'),
  })
  .meta({ id: 'Problem' });
export type Problem = z.infer<typeof Problem>;
export type FieldError = NonNullable<Problem['errors']>[number];

/** Carries a problem to whichever transport answers the caller. */
export class ProblemError extends Error {
  override readonly name = 'ProblemError';
  readonly problem: Problem;

  constructor(code: ProblemCode, detail: string, more: Pick<Problem, 'gate' | 'errors'> & ErrorOptions = {}) {
    const { cause, ...fields } = more;
    super(detail, cause === undefined ? undefined : { cause });
    const [status, title] = PROBLEMS[code];
    this.problem = { type: `urn:holdpoint:problem:${code}`, title, status, code, detail, ...fields };
  }

  get code(): ProblemCode {
    return this.problem.code;
  }
}
