import { Usage } from '@holdpoint/contracts';
import type { Prompt } from '../prompt';

/** Far more than a verdict needs, since a model's reasoning counts against it too. */
export const MAX_OUTPUT_TOKENS = 4096;

/**
 * The reason comes first, so that the model has reasoned before it commits to a verdict. The marks come last, to
 * show that the prompt was still in its context then.
 */
export const ANSWER_SCHEMA = {
  type: 'object',
  properties: {
    reason: { type: 'string' },
    verdict: { type: 'string', enum: ['approve', 'deny', 'escalate'] },
    marks: { type: 'string' },
  },
  required: ['reason', 'verdict', 'marks'],
  additionalProperties: false,
};

export interface Completion {
  ending: 'finished' | 'refused' | 'unfinished';
  text: string;
  usage: Usage | null;
}

export interface Model {
  name: string;
  /** Rejects with the client library's own error, which can quote the response and so must not be passed on. */
  complete(prompt: Prompt, signal: AbortSignal): Promise<Completion>;
}

/** Whether a 400 is about the prompt's length, in the words of vLLM, llama.cpp, Ollama, OpenAI or Anthropic. */
export const isAboutLength = (error: unknown): boolean =>
  /context[ _](length|size|window)|prompt is too long|max_model_len|maximum model length/i.test(
    String(error),
  );

export const usageOf = (inputTokens: unknown, outputTokens: unknown): Usage | null =>
  Usage.safeParse({ inputTokens, outputTokens }).data ?? null;

/**
 * Options that both client libraries take. Left alone they would add keys and headers from the environment, log
 * what they send, and follow a redirect with the key. So every header that is sent is set here.
 */
export function clientOptions(url: string, headers: Record<string, string>) {
  const send: typeof fetch = (input, init) =>
    fetch(input, {
      ...init,
      redirect: 'manual',
      headers: {
        accept: 'application/json',
        'content-type': 'application/json',
        'user-agent': 'holdpoint',
        ...headers,
      },
    });
  // A person is the fallback, and is better asked now than after a retry.
  return { baseURL: url, apiKey: 'unused', fetch: send, maxRetries: 0, logLevel: 'off' } as const;
}
