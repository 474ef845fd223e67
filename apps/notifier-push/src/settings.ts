import { rangesSetting } from '@holdpoint/outbound';
import { PublicUrl } from '@holdpoint/service';
import { z } from 'zod';

const SECRET = 'must be a secret of at least 32 characters, as `openssl rand -hex 32` makes';

export const PushSettings = z.object({
  HOLDPOINT_PUSH_KEY: z
    .string(SECRET)
    .trim()
    .min(32, SECRET)
    .describe(
      "A secret of 32 characters or more that signs pushes and seals devices' keys, and turns the notifier on under `up`.",
    ),
  // Not the webhooks' list: only an admin adds a webhook, but any approver adds a device.
  HOLDPOINT_PUSH_ALLOW_CIDRS: rangesSetting.describe(
    'Private ranges or addresses where a push service may be, and be reached by `http` too.',
  ),
  HOLDPOINT_PUBLIC_URL: PublicUrl.describe(
    'Where people reach the web app. Push services are told it as the sender.',
  ),
});
export type PushSettings = z.infer<typeof PushSettings>;
