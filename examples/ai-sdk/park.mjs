// An AI SDK run that parks in a file and exits. Decide, and run the same command again.
//   HOLDPOINT_TOKEN=… node examples/ai-sdk/park.mjs parked.json
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { Holdpoint } from '@holdpoint/client';
import { guardTools, resume } from '@holdpoint/client/ai';
import { generateText, stepCountIs, tool } from 'ai';
import { z } from 'zod';
import { model } from './model.mjs';

const [file = 'parked.json'] = process.argv.slice(2);
const holdpoint = new Holdpoint();
const options = {
  task: 'ai-sdk-park',
  park: true,
  timeout: { mode: 'hold' },
  onPending: (gate) => console.log(`Parked. Decide with: holdpoint approve ${gate.id}`),
};

const refund = tool({
  description: 'Refund an order',
  inputSchema: z.object({ order: z.number(), amount: z.number() }),
  execute: ({ order, amount }) => `Refunded ${amount} EUR for order ${order}.`,
});
const tools = guardTools(holdpoint, { refund }, options);

const messages = existsSync(file)
  ? await resume(holdpoint, JSON.parse(readFileSync(file, 'utf8')), options)
  : [{ role: 'user', content: 'Refund 40 EUR for order 7.' }];
const result = messages && (await generateText({ model, tools, messages, stopWhen: stepCountIs(5) }));

if (!result) {
  console.log('Still waiting.');
} else if (result.content.some(({ type }) => type === 'tool-approval-request')) {
  writeFileSync(file, JSON.stringify([...messages, ...result.responseMessages]));
} else {
  console.log(result.text);
  rmSync(file, { force: true });
}
