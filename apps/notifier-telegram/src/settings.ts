import { z } from 'zod';

export const TelegramSettings = z.object({
  // It becomes part of each request's path, hence the small alphabet.
  HOLDPOINT_TELEGRAM_TOKEN: z
    .string()
    .trim()
    .regex(/^[\w:-]{1,200}$/, 'must be the token that BotFather gave, which looks like 123456:ABC-DEF')
    .describe("The bot's token, which turns the notifier on under `up`."),
  HOLDPOINT_TELEGRAM_API_URL: z
    .url({ protocol: /^https?$/, error: 'must be an http or https URL' })
    .transform((url) => url.replace(/\/$/, ''))
    .default('https://api.telegram.org')
    .describe('The address of the Bot API server.'),
});
export type TelegramSettings = z.infer<typeof TelegramSettings>;
