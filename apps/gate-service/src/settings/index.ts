import { isAbsolute } from 'node:path';
import { DatabaseUrl, PublicUrl } from '@holdpoint/service';
import type { DynamicModule } from '@nestjs/common';
import { z } from 'zod';
import { COMPANY_SETTINGS, requireAllOrNone } from './company';
import { STORAGE_SETTINGS } from './storage';

const KEYS =
  'must be one or more secrets of at least 32 characters, separated by commas. Make one with: openssl rand -hex 32';
const RATE = 'must be a whole number of requests a second, from 1';
const TRACE =
  'must be an http or https address with {traceId} in it and no password, such as http://localhost:16686/trace/{traceId}';

// It goes to browsers as it is written: a URL's parser would escape the braces.
const isTraceUrl = (url: string) =>
  /^https?:\/\//.test(url) && url.includes('{traceId}') && URL.canParse(url) && !new URL(url).password;

export const Settings = z
  .object({
    DATABASE_URL: DatabaseUrl,
    HOLDPOINT_DIGEST_KEYS: z
      .string(KEYS)
      .transform((keys) => keys.split(',').map((key) => key.trim()))
      .refine((keys) => keys.every((key) => key.length >= 32), KEYS)
      .describe(
        'Secrets of 32 characters or more, separated by commas and the same on every replica, of which the first is used for new gates.',
      ),
    HOLDPOINT_PUBLIC_URL: PublicUrl.optional().describe(
      'Where people reach the web app, for the links on cards, invitations and company sign-in.',
    ),
    HOLDPOINT_TRACE_URL: z
      .string()
      .refine(isTraceUrl, TRACE)
      .optional()
      .describe(
        "The address of a trace in your tracing backend, with `{traceId}` in place of its id, for the link on a gate's page.",
      ),
    HOLDPOINT_RATE_LIMIT: z
      .string()
      .regex(/^[1-9]\d{0,8}$/, RATE)
      .transform(Number)
      .prefault('5000')
      .describe('Requests a second for each person or agent.'),
    ...STORAGE_SETTINGS,
    HOLDPOINT_RETENTION_DAYS: z
      .string()
      .regex(
        /^[1-9]\d{0,3}$/,
        'must be a whole number of days from 1 to 9999, such as 90. Leave it out to keep everything',
      )
      .transform(Number)
      .optional()
      .describe(
        '[Prunes](retention.md), every hour, the tasks that ended more than this many days ago. Without it, nothing is pruned.',
      ),
    HOLDPOINT_RETENTION_ARCHIVE: z
      .string()
      .refine(isAbsolute, 'must be the whole path of a folder, such as /var/lib/holdpoint-archive')
      .optional()
      .describe('A folder that gets the events before the schedule prunes them.'),
    ...COMPANY_SETTINGS,
  })
  .superRefine(requireAllOrNone);
export type Settings = z.infer<typeof Settings>;

export const SETTINGS = Symbol('Settings');

export class SettingsModule {
  static of(useValue: Settings): DynamicModule {
    return { module: this, global: true, providers: [{ provide: SETTINGS, useValue }], exports: [SETTINGS] };
  }
}
