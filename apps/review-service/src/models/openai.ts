import { OpenAI } from 'openai';
import type { ModelSettings } from '../settings';
import { ANSWER_SCHEMA, clientOptions, MAX_OUTPUT_TOKENS, type Model, usageOf } from './model';

/** Chat completions, which local model servers speak too. */
export function createModel({ name, url, apiKey }: ModelSettings): Model {
  const client = new OpenAI(clientOptions(url, apiKey ? { authorization: `Bearer ${apiKey}` } : {}));
  return {
    name,
    async complete({ instructions, data }, signal) {
      const { choices, usage } = await client.chat.completions.create(
        {
          model: name,
          max_completion_tokens: MAX_OUTPUT_TOKENS,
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
