import { anyOf, CHANNEL_PLATFORMS } from '@holdpoint/catalogue';
import { DatabaseUrl } from '@holdpoint/service';
import { z } from 'zod';

const SECRET = 'must be a secret of at least 32 characters, as `openssl rand -hex 32` makes';
const Secret = z.string(SECRET).trim().min(32, SECRET);

const SECONDS = 'must be a whole number of seconds, from 1 to 31536000';
const Seconds = z.coerce.number(SECONDS).int(SECONDS).min(1, SECONDS).max(31_536_000, SECONDS);

const Chat = z
  .string()
  .regex(
    new RegExp(`^(${CHANNEL_PLATFORMS.join('|')}):\\S{1,100}$`),
    `must be ${anyOf(CHANNEL_PLATFORMS)}, a colon and the chat's id, such as slack:C0123456789`,
  );

export const Settings = z
  .object({
    DATABASE_URL: DatabaseUrl,
    HOLDPOINT_SIGNING_KEY: Secret.describe(
      'The secret, of 32 characters or more, from which the key that signs checkpoints is derived.',
    ),
    HOLDPOINT_PREVIOUS_SIGNING_KEY: Secret.optional().describe(
      'The former signing secret, which signs as well during a rotation.',
    ),
    HOLDPOINT_COMPARE_EVERY_SECONDS: Seconds.default(60).describe(
      'The rest between two comparisons of a whole log with its tree; longer in proportion past 60 workspaces.',
    ),
    HOLDPOINT_CHECKPOINT_EVERY_SECONDS: Seconds.default(3600).describe(
      'The least time between two checkpoints that are sent out.',
    ),
    HOLDPOINT_CHECKPOINT_PATH: z
      .string()
      .optional()
      .describe('A file to append checkpoints to, which `audit verify --against` takes as it is.'),
    HOLDPOINT_CHECKPOINT_CHAT: Chat.optional().describe(
      "A chat that its platform's notifier posts checkpoints to: `slack:ID`, `discord:ID` or `telegram:ID`.",
    ),
    HOLDPOINT_CHECKPOINT_WEBHOOK_URL: z
      .url({ protocol: /^https?$/, error: 'must be an http or https URL' })
      .refine((url) => !/^\w+:\/\/[^/]*@/.test(url), 'must have no user name or password')
      .optional()
      .describe('A URL that checkpoints are posted to.'),
    HOLDPOINT_CHECKPOINT_WEBHOOK_SECRET: z
      .string()
      .regex(
        /^(whsec_)?([A-Za-z0-9+/]{4}){8,99}([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/,
        'must be 24 bytes or more in base64, as `openssl rand -base64 32` makes',
      )
      .optional()
      .describe('The secret that signs those posts as Standard Webhooks does: 24 bytes or more, in base64.'),
  })
  .refine((all) => !all.HOLDPOINT_CHECKPOINT_WEBHOOK_URL || all.HOLDPOINT_CHECKPOINT_WEBHOOK_SECRET, {
    path: ['HOLDPOINT_CHECKPOINT_WEBHOOK_SECRET'],
    error: 'is needed to sign what goes to HOLDPOINT_CHECKPOINT_WEBHOOK_URL',
  });
export type Settings = z.infer<typeof Settings>;

export const SETTINGS = Symbol('Settings');
