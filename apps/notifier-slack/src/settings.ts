import { z } from 'zod';

export const TOKENS = {
  HOLDPOINT_SLACK_BOT_TOKEN: 'the Bot User OAuth Token (xoxb-…) under OAuth & Permissions',
  HOLDPOINT_SLACK_APP_TOKEN: 'an app-level token (xapp-…) with connections:write, under Basic Information',
};
export type TokenName = keyof typeof TOKENS;

// Slack is the judge of a token. This catches the other kind, and what fetch would quote in an error.
function token(name: TokenName, otherKind: RegExp) {
  const message = `must be ${TOKENS[name]}`;
  return z
    .string(message)
    .trim()
    .refine((value) => /^[!-~]+$/.test(value) && !otherKind.test(value), message);
}

const API_URL = 'must be a URL such as https://slack.com/api/, with no user or password';
const WORKSPACES = 'must be the names of Holdpoint workspaces, separated by commas';

export const SlackSettings = z.object({
  HOLDPOINT_SLACK_BOT_TOKEN: token('HOLDPOINT_SLACK_BOT_TOKEN', /^(xapp|xoxp)-/).describe(
    "The bot's token (`xoxb-…`), which turns the notifier on under `up`.",
  ),
  HOLDPOINT_SLACK_APP_TOKEN: token('HOLDPOINT_SLACK_APP_TOKEN', /^xox/).describe(
    'The app-level token (`xapp-…`), for Socket Mode.',
  ),
  HOLDPOINT_SLACK_API_URL: z
    .url({ protocol: /^https?$/, error: API_URL })
    .refine((url) => !/\/\/[^/]*@/.test(url), API_URL)
    .default('https://slack.com/api/')
    .describe("The address of Slack's Web API."),
  HOLDPOINT_SLACK_COLLAPSE: z
    .string()
    .regex(/^\s*[a-z0-9-]+\s*(,\s*[a-z0-9-]+\s*)*$/, WORKSPACES)
    .transform((names) => names.split(',').map((name) => name.trim()))
    .default([])
    .describe(
      'Holdpoint workspaces, separated by commas, whose settled cards shrink to the line that says what happened.',
    ),
});
export type SlackSettings = z.infer<typeof SlackSettings>;
