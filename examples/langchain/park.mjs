// A LangGraph run that parks on an interrupt. With a database's checkpointer, any process can do the loop.
//   HOLDPOINT_TOKEN=… node examples/langchain/park.mjs
import { Holdpoint } from '@holdpoint/client';
import { canResume, guardTools } from '@holdpoint/client/langchain';
import { MemorySaver } from '@langchain/langgraph';
import { createAgent, tool } from 'langchain';
import { z } from 'zod';
import { model } from './model.mjs';

const refund = tool(({ order, amount }) => `Refunded ${amount} EUR for order ${order}.`, {
  name: 'refund',
  description: 'Refund an order',
  schema: z.object({ order: z.number(), amount: z.number() }),
});

const holdpoint = new Holdpoint();
const tools = guardTools(holdpoint, [refund], {
  park: true,
  onPending: (gate) => console.log(`Parked. Decide with: holdpoint approve ${gate.id}`),
});
const agent = createAgent({ model, tools, checkpointer: new MemorySaver() });
const config = { configurable: { thread_id: 'langchain-park' } };

let result = await agent.invoke({ messages: 'Refund 40 EUR for order 7.' }, config);
while (await canResume(holdpoint, result, { waitSeconds: Infinity }))
  result = await agent.invoke(null, config);
console.log(result.messages.at(-1).text);
