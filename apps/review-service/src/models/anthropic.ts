import { Anthropic } from '@anthropic-ai/sdk';
import type { ModelSettings } from '../settings';
import { ANSWER_SCHEMA, clientOptions, MAX_OUTPUT_TOKENS, type Model, usageOf } from './model';

export function createModel({ name, url, apiKey }: ModelSettings): Model {
  const headers = { 'anthropic-version': '2023-06-01', ...(apiKey && { 'x-api-key': apiKey }) };
  // This library adds the `/v1` that OpenAI's expects to be given.
  const client = new Anthropic({ ...clientOptions(url.replace(/\/v1\/?$/, ''), headers), authToken: null });
  return {
    name,
    async complete({ instructions, data }, signal) {
      const { content, stop_reason, usage } = await client.messages.create(
        {
          model: name,
          max_tokens: MAX_OUTPUT_TOKENS,
          system: instructions,
          messages: [{ role: 'user', content: data }],
          output_config: { format: { type: 'json_schema', schema: ANSWER_SCHEMA } },
        },
        { signal },
      );
      return {
        ending:
          stop_reason === 'refusal' ? 'refused' : stop_reason === 'end_turn' ? 'finished' : 'unfinished',
        text: content.map((block) => (block.type === 'text' ? block.text : '')).join(''),
        usage: usageOf(usage?.input_tokens, usage?.output_tokens),
      };
    },
  };
}
