// An OpenAI Agents tool that waits in place for a person.
//   HOLDPOINT_TOKEN=… node examples/openai-agents/wait.mjs
import { Holdpoint } from '@holdpoint/client';
import { guardTool } from '@holdpoint/client/openai-agents';
import { Agent, run, tool } from '@openai/agents';
import { z } from 'zod';
import { model } from './model.mjs';

const refund = {
  name: 'refund',
  description: 'Refund an order',
  parameters: z.object({ order: z.number(), amount: z.number() }),
  execute: ({ order, amount }) => `Refunded ${amount} EUR for order ${order}.`,
};

const guarded = guardTool(new Holdpoint(), refund, {
  task: 'openai-agents-wait',
  onPending: (gate) => console.log(`Waiting. Decide with: holdpoint approve ${gate.id}`),
});

const agent = new Agent({ name: 'Support', model, tools: [tool(guarded)] });
const { finalOutput } = await run(agent, 'Refund 40 EUR for order 7.');
console.log(finalOutput);
