import { z } from 'zod';

const TOKEN = 'must be the token from the Bot page of the Developer Portal, with no "Bot " before it';
const API_URL = 'must be an http or https URL with no version, such as https://discord.com/api';

export const DiscordSettings = z.object({
  HOLDPOINT_DISCORD_TOKEN: z
    .string(TOKEN)
    .regex(/^[!-~]+$/, TOKEN)
    .describe("The bot's token, which turns the notifier on under `up`."),
  HOLDPOINT_DISCORD_API_URL: z
    .url({ protocol: /^https?$/, error: API_URL })
    .transform((url) => url.replace(/\/+$/, ''))
    .refine((url) => !/\/v\d+$|[?#]/.test(url), API_URL)
    .default('https://discord.com/api')
    .describe("The address of Discord's API, with no version."),
});
export type DiscordSettings = z.infer<typeof DiscordSettings>;
