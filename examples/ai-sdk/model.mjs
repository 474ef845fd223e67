import { randomUUID } from 'node:crypto';
import { MockLanguageModelV4 } from 'ai/test';

/** Needs no API key: it asks for one refund, and then repeats what it was told. */
const mock = new MockLanguageModelV4({
  async doGenerate({ prompt }) {
    const told = prompt.at(-1).content[0].output;
    const part = told
      ? { type: 'text', text: told.value ?? told.reason }
      : { type: 'tool-call', toolCallId: randomUUID(), toolName: 'refund', input: '{"order":7,"amount":40}' };
    const finishReason = { unified: told ? 'stop' : 'tool-calls' };
    return { content: [part], finishReason, usage: { inputTokens: {}, outputTokens: {} }, warnings: [] };
  },
});

// For a real model, set AI_GATEWAY_API_KEY and put its name here, such as 'openai/gpt-5'.
export const model = mock;
