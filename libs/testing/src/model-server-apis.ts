// The two providers' HTTP APIs, as far as a structured, one-turn completion goes.
import type { IncomingHttpHeaders } from 'node:http';
import { z } from 'zod';

export type ModelProvider = 'openai' | 'anthropic';

export interface Prompted {
  model: string;
  system: string;
  user: string;
  /** `max_tokens` of chat completions, which is the only limit that Ollama reads. */
  oldLimit?: number;
}

export interface Completed {
  model: string;
  text: string;
  ending: 'finished' | 'refused' | 'cut_off';
  usage: { inputTokens: number; outputTokens: number };
}

export interface ModelApi {
  provider: ModelProvider;
  keyOf(headers: IncomingHttpHeaders): string | undefined;
  /** Throws if the request is not one that the provider takes. */
  read(body: unknown, headers: IncomingHttpHeaders): Prompted;
  completion(completed: Completed): object;
  error(message: string): object;
}

const Text = z.string().min(1);

/** Both providers want a closed object with every property required. */
const OutputSchema = z
  .strictObject({
    type: z.literal('object'),
    properties: z.record(z.string(), z.looseObject({ type: Text })),
    required: z.array(Text),
    additionalProperties: z.literal(false),
  })
  .refine(({ properties, required }) => Object.keys(properties).every((name) => required.includes(name)));

const message = (role: string) => z.strictObject({ role: z.literal(role), content: Text });

const ChatRequest = z.strictObject({
  model: Text,
  max_completion_tokens: z.int().min(1),
  max_tokens: z.int().min(1).optional(),
  messages: z.tuple([message('system'), message('user')]),
  response_format: z.strictObject({
    type: z.literal('json_schema'),
    json_schema: z.strictObject({
      name: z.string().regex(/^[\w-]{1,64}$/),
      strict: z.literal(true),
      schema: OutputSchema,
    }),
  }),
});

const MessagesRequest = z.strictObject({
  model: Text,
  max_tokens: z.int().min(1),
  system: Text,
  messages: z.tuple([message('user')]),
  output_config: z.strictObject({
    format: z.strictObject({ type: z.literal('json_schema'), schema: OutputSchema }),
  }),
});

const openai: ModelApi = {
  provider: 'openai',
  keyOf: ({ authorization }) => authorization?.replace(/^Bearer /, ''),
  read(body) {
    const { model, messages, max_tokens: oldLimit } = ChatRequest.parse(body);
    return { model, system: messages[0].content, user: messages[1].content, oldLimit };
  },
  completion: ({ model, text, ending, usage }) => ({
    id: 'chatcmpl-1',
    object: 'chat.completion',
    created: 0,
    model,
    choices: [
      {
        index: 0,
        message: {
          role: 'assistant',
          ...(ending === 'refused' ? { content: null, refusal: text } : { content: text, refusal: null }),
        },
        finish_reason: ending === 'cut_off' ? 'length' : 'stop',
      },
    ],
    usage: {
      prompt_tokens: usage.inputTokens,
      completion_tokens: usage.outputTokens,
      total_tokens: usage.inputTokens + usage.outputTokens,
    },
  }),
  error: (message) => ({ error: { message, type: 'api_error', param: null, code: null } }),
};

const anthropic: ModelApi = {
  provider: 'anthropic',
  keyOf: (headers) => headers['x-api-key']?.toString(),
  read(body, headers) {
    if (headers['anthropic-version'] !== '2023-06-01') throw new Error('anthropic-version is required');
    const { model, system, messages } = MessagesRequest.parse(body);
    return { model, system, user: messages[0].content };
  },
  completion: ({ model, text, ending, usage }) => ({
    id: 'msg_1',
    type: 'message',
    role: 'assistant',
    model,
    content: [{ type: 'text', text, citations: null }],
    stop_reason: { finished: 'end_turn', refused: 'refusal', cut_off: 'max_tokens' }[ending],
    stop_sequence: null,
    usage: { input_tokens: usage.inputTokens, output_tokens: usage.outputTokens },
  }),
  error: (message) => ({ type: 'error', error: { type: 'api_error', message } }),
};

export const MODEL_APIS = new Map([
  ['POST /v1/chat/completions', openai],
  ['POST /v1/messages', anthropic],
]);
