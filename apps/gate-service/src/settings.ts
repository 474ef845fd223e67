import { DatabaseUrl } from '@holdpoint/service';
import { z } from 'zod';

const KEYS =
  'must be one or more secrets of at least 32 characters, separated by commas. Make one with: openssl rand -hex 32';
const ADDRESS = 'must be an address with no path, such as https://holdpoint.example.com';
const RATE = 'must be a whole number of requests a second, from 1';

export const Settings = z.object({
  DATABASE_URL: DatabaseUrl,
  /** The first signs. The others are kept for gates that were stored under them. */
  HOLDPOINT_DIGEST_KEYS: z
    .string(KEYS)
    .transform((keys) => keys.split(',').map((key) => key.trim()))
    .refine((keys) => keys.every((key) => key.length >= 32), KEYS),
  /** Where people reach this server. Cards link to it. */
  HOLDPOINT_PUBLIC_URL: z
    .url({ protocol: /^https?$/, error: ADDRESS })
    .refine((url) => URL.canParse(url) && new URL(url).href === `${new URL(url).origin}/`, ADDRESS)
    .transform((url) => new URL(url).origin)
    .optional(),
  HOLDPOINT_RATE_LIMIT: z
    .string()
    .regex(/^[1-9]\d{0,8}$/, RATE)
    .transform(Number)
    .prefault('5000'),
});
export type Settings = z.infer<typeof Settings>;

export const SETTINGS = Symbol('Settings');
