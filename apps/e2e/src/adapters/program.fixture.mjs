// A user's program, in a process of its own. It is an ES module, and imports the built client by its name.
import { Holdpoint } from '@holdpoint/client';
import { z } from 'zod';

const aborts = new Map();

/** Does one step with one framework, and answers with what the tool ran with and what the model was told. */
async function step({ id, framework, action, client, options, rounds, ...fields }) {
  const [file, variant] = framework.split(':');
  const driver = await (await import(`./${file}.fixture.mjs`)).driver(variant);
  const [ran, told] = [[], {}];
  aborts.set(id, new AbortController());
  const result = await driver[action]({
    ...fields,
    holdpoint: new Holdpoint(client),
    options: { ...options, perCall: ({ args }) => ({ intent: `Pay ${args.amount}` }) },
    signal: aborts.get(id).signal,
    schema: z.object({ amount: z.number(), currency: z.string().default('EUR') }),
    pay(args) {
      ran.push(args);
      if (args.amount < 0) throw new Error('The bank said no.');
      return `Paid ${args.amount} ${args.currency}.`;
    },
    /** The model's mind: it takes each result so far, as [call id, text], and gives the calls to make next. */
    next(results) {
      Object.assign(told, Object.fromEntries(results));
      return rounds.find(([call]) => !results.some(([callId]) => callId === call.id)) ?? [];
    },
  }).catch((error) => ({ error: `${error}` }));
  return { id, ran, told, ...result };
}

process.on('message', async (message) => {
  if (message.abort) aborts.get(message.abort).abort();
  else process.send(await step(message));
});
process.on('disconnect', () => process.exit());
