import { OpenAI } from 'openai';
import type { ModelSettings } from '../settings';
import { ANSWER_SCHEMA, clientOptions, isAboutLength, MAX_OUTPUT_TOKENS, type Model, usageOf } from './model';

const refusesOldLimit = (error: unknown) =>
  error instanceof OpenAI.APIError &&
  [400, 422].includes(Number(error.status)) &&
  error.message.includes('max_tokens') &&
  !isAboutLength(error);

/** Chat completions, which local model servers speak too. */
export function createModel({ name, url, apiKey }: ModelSettings): Model {
  const client = new OpenAI(clientOptions(url, apiKey ? { authorization: `Bearer ${apiKey}` } : {}));
  // Ollama reads only `max_tokens`. OpenAI refuses it, also behind a proxy, and is then never sent it again.
  let takesOldLimit = new URL(url).hostname !== 'api.openai.com';
  return {
    name,
    async complete({ instructions, data }, signal) {
      const ask = (hasOldLimit: boolean) =>
        client.chat.completions.create(
          {
            model: name,
            max_completion_tokens: MAX_OUTPUT_TOKENS,
            ...(hasOldLimit && { max_tokens: MAX_OUTPUT_TOKENS }),
            messages: [
              { role: 'system', content: instructions },
              { role: 'user', content: data },
            ],
            response_format: {
              type: 'json_schema',
              json_schema: { name: 'review', strict: true, schema: ANSWER_SCHEMA },
            },
          },
          { signal },
        );
      const hasOldLimit = takesOldLimit;
      const { choices, usage } = await ask(hasOldLimit).catch((error: unknown) => {
        if (!hasOldLimit || !refusesOldLimit(error)) throw error;
        takesOldLimit = false;
        return ask(false);
      });
      const [choice] = choices;
      const isRefused = Boolean(choice?.message.refusal) || choice?.finish_reason === 'content_filter';
      return {
        ending: isRefused ? 'refused' : choice?.finish_reason === 'stop' ? 'finished' : 'unfinished',
        text: choice?.message.content ?? '',
        usage: usageOf(usage?.prompt_tokens, usage?.completion_tokens),
      };
    },
  };
}
