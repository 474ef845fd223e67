import { DatabaseUrl } from '@holdpoint/service';
import { z } from 'zod';

const KEYS =
  'must be one or more secrets of at least 32 characters, separated by commas. Make one with: openssl rand -hex 32';
const RATE = 'must be a whole number of requests a second, from 1';

export const Settings = z.object({
  DATABASE_URL: DatabaseUrl,
  /** The first signs. The others are kept for gates that were stored under them. */
  HOLDPOINT_DIGEST_KEYS: z
    .string(KEYS)
    .transform((keys) => keys.split(',').map((key) => key.trim()))
    .refine((keys) => keys.every((key) => key.length >= 32), KEYS),
  HOLDPOINT_RATE_LIMIT: z
    .string()
    .regex(/^[1-9]\d{0,8}$/, RATE)
    .transform(Number)
    .prefault('5000'),
});
export type Settings = z.infer<typeof Settings>;

export const SETTINGS = Symbol('Settings');
