// A LangChain tool that waits in place for a person.
//   HOLDPOINT_TOKEN=… node examples/langchain/wait.mjs
import { Holdpoint } from '@holdpoint/client';
import { guardTools } from '@holdpoint/client/langchain';
import { createAgent, tool } from 'langchain';
import { z } from 'zod';
import { model } from './model.mjs';

const refund = tool(({ order, amount }) => `Refunded ${amount} EUR for order ${order}.`, {
  name: 'refund',
  description: 'Refund an order',
  schema: z.object({ order: z.number(), amount: z.number() }),
});

const tools = guardTools(new Holdpoint(), [refund], {
  task: 'langchain-wait',
  onPending: (gate) => console.log(`Waiting. Decide with: holdpoint approve ${gate.id}`),
});

const { messages } = await createAgent({ model, tools }).invoke({ messages: 'Refund 40 EUR for order 7.' });
console.log(messages.at(-1).text);
