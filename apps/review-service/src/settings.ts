import { wholeNumber } from '@holdpoint/service';
import { z } from 'zod';

const Provider = z.enum(['openai', 'anthropic']);

const PROVIDER_URLS = { openai: 'https://api.openai.com/v1', anthropic: 'https://api.anthropic.com' };

export interface ModelSettings {
  provider: z.infer<typeof Provider>;
  name: string;
  url: string;
  apiKey: string | undefined;
}

export interface ReviewSettings {
  /** Null when review is not set up. */
  model: ModelSettings | null;
  deadlineSeconds: number;
}

function isBaseUrl(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, username, password, search, hash } = new URL(text);
  return /^https?:$/.test(protocol) && !(username || password || search || hash);
}

export const ReviewSettings: z.ZodType<ReviewSettings> = z
  .object({
    HOLDPOINT_REVIEW_PROVIDER: z
      .string()
      .trim()
      .toLowerCase()
      .pipe(Provider)
      .optional()
      .describe('The API that the model speaks: `openai` (chat completions) or `anthropic` (messages).'),
    HOLDPOINT_REVIEW_MODEL: z
      .string()
      .trim()
      .max(256, 'must be at most 256 characters')
      .optional()
      .describe('The name of a model that supports structured output with a JSON Schema.'),
    HOLDPOINT_REVIEW_URL: z
      .string()
      .trim()
      .refine(isBaseUrl, 'must be a URL such as http://localhost:11434/v1, with no password or query')
      .optional()
      .describe("The API's base address, where it is not the provider's own."),
    HOLDPOINT_REVIEW_API_KEY: z
      .string()
      .trim()
      .regex(/^[!-~]+$/, 'must be plain ASCII with no spaces')
      .optional()
      .describe("The API's key, which may be left out when the URL is set."),
    HOLDPOINT_REVIEW_DEADLINE_SECONDS: wholeNumber(1, 600, 'a whole number of seconds')
      .default(30)
      .describe('How long a review may take, from 1 to 600.'),
  })
  .transform((env, context) => {
    const {
      HOLDPOINT_REVIEW_PROVIDER: provider,
      HOLDPOINT_REVIEW_MODEL: name,
      HOLDPOINT_REVIEW_URL: url,
      HOLDPOINT_REVIEW_API_KEY: apiKey,
      HOLDPOINT_REVIEW_DEADLINE_SECONDS: deadlineSeconds,
    } = env;
    if (!provider && !name && !url && !apiKey) return { model: null, deadlineSeconds };
    if (provider && name && (url || apiKey))
      return { model: { provider, name, url: url ?? PROVIDER_URLS[provider], apiKey }, deadlineSeconds };

    const need = (variable: string, message: string) =>
      context.addIssue({ code: 'custom', path: [variable], message });
    if (!provider) need('HOLDPOINT_REVIEW_PROVIDER', 'must be openai or anthropic for review to work');
    if (!name) need('HOLDPOINT_REVIEW_MODEL', 'must name the model for review to work');
    if (!url && !apiKey)
      need(
        'HOLDPOINT_REVIEW_API_KEY',
        'is required unless HOLDPOINT_REVIEW_URL names a server that needs none',
      );
    return z.NEVER;
  });
