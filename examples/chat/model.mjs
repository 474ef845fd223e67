import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { MockLanguageModelV4 } from 'ai/test';
import { inFolder } from './store.mjs';

const finish = (unified) => ({
  type: 'finish',
  finishReason: { unified },
  usage: { inputTokens: {}, outputTokens: {} },
});

function* refunds() {
  for (const input of ['{"order":7,"amount":40}', '{"order":8,"amount":15}'])
    yield { type: 'tool-call', toolCallId: randomUUID(), toolName: 'refund', input };
  yield finish('tool-calls');
}

/** It stops half-way while the folder has a file named `pause`, which gives you time to reload or to kill it. */
async function* report(results) {
  const told = results
    .map(({ output }) => output.value ?? output.reason)
    .sort()
    .reverse()
    .join(' ');
  yield { type: 'text-start', id: 'text' };
  for (const half of ['Here is how it went. ', `${told} That is all.`]) {
    for (const delta of half.split(/(?<= )/))
      yield await delay(80, { type: 'text-delta', id: 'text', delta });
    while (existsSync(inFolder('pause'))) await delay(100);
  }
  yield { type: 'text-end', id: 'text' };
  yield finish('stop');
}

/** Needs no API key: whatever you say, it asks for two refunds at once, and then reports on them. */
const mock = new MockLanguageModelV4({
  async doStream({ prompt }) {
    const { role, content } = prompt.at(-1);
    return { stream: ReadableStream.from(role === 'tool' ? report(content) : refunds()) };
  },
});

// For a real model, set AI_GATEWAY_API_KEY and put its name here, such as 'openai/gpt-5'.
export const model = mock;
