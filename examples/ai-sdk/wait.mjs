// An AI SDK tool that waits in place for a person.
//   HOLDPOINT_TOKEN=… node examples/ai-sdk/wait.mjs
import { Holdpoint } from '@holdpoint/client';
import { guardTools } from '@holdpoint/client/ai';
import { generateText, stepCountIs, tool } from 'ai';
import { z } from 'zod';
import { model } from './model.mjs';

const refund = tool({
  description: 'Refund an order',
  inputSchema: z.object({ order: z.number(), amount: z.number() }),
  execute: ({ order, amount }) => `Refunded ${amount} EUR for order ${order}.`,
});

const tools = guardTools(
  new Holdpoint(),
  { refund },
  {
    task: 'ai-sdk-wait',
    onPending: (gate) => console.log(`Waiting. Decide with: holdpoint approve ${gate.id}`),
  },
);

const { text } = await generateText({
  model,
  tools,
  prompt: 'Refund 40 EUR for order 7.',
  stopWhen: stepCountIs(5),
});
console.log(text);
