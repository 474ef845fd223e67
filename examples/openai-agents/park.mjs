// An OpenAI Agents run that parks in a file and exits. Decide, and run the same command again.
//   HOLDPOINT_TOKEN=… node examples/openai-agents/park.mjs parked.json
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { Holdpoint } from '@holdpoint/client';
import { guardTool, resume } from '@holdpoint/client/openai-agents';
import { Agent, run, RunState, tool } from '@openai/agents';
import { z } from 'zod';
import { model } from './model.mjs';

const [file = 'parked.json'] = process.argv.slice(2);
const holdpoint = new Holdpoint();
const options = {
  task: 'openai-agents-park',
  park: true,
  timeout: { mode: 'hold' },
  onPending: (gate) => console.log(`Parked. Decide with: holdpoint approve ${gate.id}`),
};

const refund = {
  name: 'refund',
  description: 'Refund an order',
  parameters: z.object({ order: z.number(), amount: z.number() }),
  execute: ({ order, amount }) => `Refunded ${amount} EUR for order ${order}.`,
};
const agent = new Agent({ name: 'Support', model, tools: [tool(guardTool(holdpoint, refund, options))] });

const input = existsSync(file)
  ? await resume(holdpoint, await RunState.fromString(agent, readFileSync(file, 'utf8')), options)
  : 'Refund 40 EUR for order 7.';
const result = input && (await run(agent, input));

if (!result) {
  console.log('Still waiting.');
} else if (result.interruptions.length > 0) {
  writeFileSync(file, result.state.toString());
} else {
  console.log(result.finalOutput);
  rmSync(file, { force: true });
}
