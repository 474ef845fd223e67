import { z } from 'zod';
import { isJsonObject, type Json, type JsonObject } from './json';
import { LIMITS } from './limits';

/** A field of a request that may be left out. `null` means the same. */
export const optional = <T extends z.ZodType>(schema: T) =>
  schema
    .nullable()
    .transform((value) => value ?? undefined)
    .optional();

export const text = (maxLength: number) => z.string().min(1).max(maxLength);

/** A key that a runner chooses: a task's key, a call id, a turn id. */
export const RunnerKey = text(LIMITS.keyLength);
export const Note = z.string().max(LIMITS.noteLength);
export const Seconds = z.int().min(1).max(LIMITS.seconds);
export const Time = z.string().meta({ format: 'date-time' });
/** A time in a request, where it may have any offset. */
export const Instant = z.iso.datetime({
  offset: true,
  error: 'must be an RFC 3339 time, such as 2026-01-31T09:00:00Z',
});
export const Id = z.string().regex(/^[a-z0-9]{1,64}$/, 'must be an id as Holdpoint gave it');

/** The name of a workspace or an agent. It is part of NATS subjects, hence the small alphabet. */
export const Slug = z
  .string()
  .regex(
    /^[a-z0-9][a-z0-9-]{0,62}$/,
    'must be 1 to 63 lower-case letters, digits or "-", not starting with "-"',
  );

/** The name of a person or a group. */
export const Name = z
  .string()
  .regex(
    /^[\p{L}\p{N}](?:[\p{L}\p{M}\p{N} ._@+'-]{0,98}[\p{L}\p{M}\p{N}._])?$/u,
    `must be 1 to 100 letters or digits, with spaces and . _ @ + ' - between them`,
  );

/** One address, as a browser's form would take it. It has no space, quote or comma, so it is safe in a header. */
export const Email = z
  .string()
  .max(254)
  .regex(z.regexes.html5Email, 'must be one email address, such as ana@example.com');

export const folded = (name: string) => name.normalize('NFKC').trim().toLowerCase();

/** Names differ by more than letter case, Unicode form or the space around them. */
export const isSameName = (one: string, other: string): boolean => folded(one) === folded(other);

/** Passed through untouched: a parsed copy would lose exact numbers and a `__proto__` member. */
export const AnyObject = z.custom<JsonObject>(isJsonObject, 'must be a JSON object').meta({ type: 'object' });
export const AnyJson = z.custom<Json>().meta({ description: 'Any JSON value' });

export const Labels = z
  .record(
    z.string().regex(/^[\w./-]{1,128}$/, 'must be 1 to 128 letters, digits or . / _ -'),
    z.string().max(LIMITS.labelLength),
  )
  .refine(
    (labels) => Object.keys(labels).length <= LIMITS.labels,
    `must have at most ${LIMITS.labels} labels`,
  );
export type Labels = z.infer<typeof Labels>;

export const Timeout = z.discriminatedUnion('mode', [
  z.strictObject({ mode: z.literal('expire'), seconds: Seconds }),
  z.strictObject({ mode: z.literal('hold') }),
]);
export type Timeout = z.infer<typeof Timeout>;

/** Who or what caused something. */
export const Actor = z.object({
  type: z.enum(['person', 'agent', 'policy', 'grant', 'model', 'system', 'chat_account']),
  id: z.string(),
  name: z.string(),
});
export type Actor = z.infer<typeof Actor>;

/** Where it was caused: `api`, `cli`, `web`, `nats`, a chat platform, or `holdpoint` itself. An open set. */
export const Via = z.string();

/** How someone had shown who they were. A session counts as whatever began it. */
export const SignedIn = z.object({
  method: z.string().describe('`oidc`, `invitation`, `token`, `chat` or `bridge`. An open set.'),
  id: z.string().describe("The provider's subject, the token's id, or the chat account as `PLATFORM:ID`"),
  issuer: z.string().optional().describe('For `oidc`'),
});
export type SignedIn = z.infer<typeof SignedIn>;

export const page = <T extends z.ZodType>(item: T) =>
  z.object({ items: z.array(item), nextCursor: z.string().nullable() });
export interface Page<T> {
  items: T[];
  nextCursor: string | null;
}
