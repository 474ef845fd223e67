import { randomUUID } from 'node:crypto';
import { setTracingDisabled } from '@openai/agents';
import { assistantMessage, functionCall, modelResponder, ScriptedModel } from '@openai/agents/testing';

// The SDK sends traces to OpenAI unless it is told not to.
setTracingDisabled(true);

/** Needs no API key: it asks for one refund, and then repeats what it was told. */
const reply = modelResponder(({ request }) => {
  const told = request.input.at(-1).output;
  return [
    told
      ? assistantMessage(told.text)
      : functionCall('refund', { order: 7, amount: 40 }, { callId: randomUUID() }),
  ];
});

// For a real model, set OPENAI_API_KEY and put its name here, such as 'gpt-5'.
export const model = new ScriptedModel([reply, reply]);
