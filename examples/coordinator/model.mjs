import { randomUUID } from 'node:crypto';
import { MockLanguageModelV4 } from 'ai/test';

const call = (toolName, input) => ({
  type: 'tool-call',
  toolCallId: randomUUID(),
  toolName,
  input: JSON.stringify(input),
});

/** Needs no API key. It approves whatever it is shown, so it is Holdpoint that keeps the destructive call from it. */
const mock = new MockLanguageModelV4({
  async doGenerate({ prompt }) {
    const { toolName, output } = prompt.at(-1).content[0];
    const approve = ({ gateId }) =>
      call('decide_call', { gateId, verdict: 'approve', note: 'Part of the job.' });
    const calls = {
      undefined: () => [call('list_waiting_calls', {})],
      list_waiting_calls: () => JSON.parse(output.value).map(approve),
      decide_call: () => [],
    }[toolName]();
    return {
      content: calls.length > 0 ? calls : [{ type: 'text', text: 'Nothing more waits for me.' }],
      finishReason: { unified: calls.length > 0 ? 'tool-calls' : 'stop' },
      usage: { inputTokens: {}, outputTokens: {} },
      warnings: [],
    };
  },
});

// For a real model, set AI_GATEWAY_API_KEY and put its name here, such as 'openai/gpt-5'.
export const model = mock;
