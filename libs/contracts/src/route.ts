import type { z } from 'zod';
import type { Role } from './access';

export interface Route {
  /** The method and the path, with `{name}` for a parameter. */
  at: `${'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE'} /${string}`;
  summary: string;
  /** Any one of them will do. An admin is also an approver and an auditor. With none, no token is needed. */
  roles: readonly Role[];
  query?: z.ZodType;
  body?: z.ZodType;
  /** For a body that is bytes of these media types, not JSON. */
  takes?: readonly string[];
  /** Null for an answer with no body. */
  answer: z.ZodType | null;
  /** The answer's media type, where it is not JSON. For a stream, `answer` is one of its items. */
  gives?: string;
  status?: 201 | 204;
}

export const ANYONE = ['agent', 'approver', 'auditor'] as const;
export const PERSON = ['approver', 'auditor'] as const;
export const AGENT = ['agent'] as const;
export const APPROVER = ['approver'] as const;
export const ADMIN = ['admin'] as const;
export const AUDITOR = ['auditor'] as const;
