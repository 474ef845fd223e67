import { rangesSetting } from '@holdpoint/outbound';
import { DatabaseUrl, wholeNumber } from '@holdpoint/service';
import { z } from 'zod';

const itemsOf = (list: string) => list.split(/[\s,]+/).filter(Boolean);

// Close together at first, while an approval can still be claimed, and nearly four days in all.
const RETRY_SECONDS = '5,30,120,600,1800,3600,7200,18000,36000,86400,86400,86400';

const KEYS =
  'must be secrets of 32 characters or more, separated by commas. Make one with `openssl rand -hex 32`';

export const Settings = z.object({
  DATABASE_URL: DatabaseUrl,
  HOLDPOINT_WEBHOOK_KEYS: z
    .string(KEYS)
    .transform((keys) => keys.split(',').map((key) => key.trim()))
    .refine((keys) => keys.every((key) => key.length >= 32), KEYS)
    .describe(
      "Secrets of 32 characters or more, separated by commas and the same on every replica, of which the first seals webhooks' URLs and secrets.",
    ),
  HOLDPOINT_WEBHOOK_ALLOW_CIDRS: rangesSetting.describe(
    'Private ranges or addresses that webhooks may reach, by `http` too, such as `10.2.0.0/16,127.0.0.1,::1`.',
  ),
  HOLDPOINT_WEBHOOK_RETRY_SECONDS: z
    .string()
    .transform((list) => itemsOf(list).map(Number))
    .refine(
      (waits) => waits.every((seconds) => seconds >= 1 && seconds <= 604_800),
      'must be a list of waits from 1 to 604800 seconds, such as 5,30,120',
    )
    .prefault(RETRY_SECONDS)
    .describe('The waits between the attempts at one delivery.'),
  HOLDPOINT_WEBHOOK_TIMEOUT_SECONDS: wholeNumber(1, 300)
    .default(15)
    .describe('How long one attempt may take from start to end, at most 300.'),
  HOLDPOINT_WEBHOOK_RETENTION_DAYS: wholeNumber(1, 3650).default(14).describe('How long a delivery is kept.'),
});
export type Settings = z.infer<typeof Settings>;

export const SETTINGS = Symbol('settings');
