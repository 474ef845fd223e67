// Never run: `npm run typecheck` fails if a guarded tool loses its types, or a framework stops taking one.
import type { Holdpoint } from '@holdpoint/client';
import * as forAi from '@holdpoint/client/ai';
import * as forLangChain from '@holdpoint/client/langchain';
import * as forOpenAi from '@holdpoint/client/openai-agents';
import * as openai from '@openai/agents';
import * as ai from 'ai';
import * as langchain from 'langchain';
import { z } from 'zod';

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
/** Compiles only if the value's type is exactly `Expected`, which `any` is not. */
declare function is<Expected>(): <Actual>(
  value: Actual,
  ...same: Same<Actual, Expected> extends true ? [] : [never]
) => void;

declare const holdpoint: Holdpoint;
const schema = z.object({ amount: z.number(), currency: z.string().default('EUR') });
const task = 'task';

export async function aiSdk(
  model: ai.LanguageModel,
  saved: ai.ModelMessage[],
  chat: ai.UIMessage<{ at: 1 }>[],
) {
  const pay = ai.tool({ inputSchema: schema, execute: ({ amount }) => ({ amount }) });
  const tools = forAi.guardTools(holdpoint, { pay }, { task, park: true });
  const { staticToolResults } = await ai.generateText({ model, tools, prompt: '' });
  is<number | undefined>()(staticToolResults[0]?.output.amount);
  is<typeof saved | null>()(await forAi.resume(holdpoint, saved, { task }));
  is<typeof chat | null>()(await forAi.resume(holdpoint, chat, { task }));
}

export async function openAiAgents(saved: string) {
  const pay = openai.tool(
    forOpenAi.guardTool(
      holdpoint,
      { name: 'pay', description: '', parameters: schema, execute: ({ currency }) => is<string>()(currency) },
      { task: ({ context }: openai.RunContext<{ ticket: string }>) => context.ticket },
    ),
  );
  const agent = new openai.Agent<{ ticket: string }>({ name: 'Clerk', tools: [pay] });
  const state = await forOpenAi.resume(
    holdpoint,
    await openai.RunState.fromString<{ ticket: string }, typeof agent>(agent, saved),
    { task },
  );
  if (state) await openai.run(agent, state);
}

export async function langChain() {
  const pay = langchain.tool(({ amount }) => amount, { name: 'pay', schema });
  const tools = forLangChain.guardTools(holdpoint, [pay], { park: true });
  is<[typeof pay]>()(tools);
  const agent = langchain.createAgent({ model: 'any', tools });
  await forLangChain.canResume(holdpoint, await agent.invoke({ messages: [] }));
  if (await forLangChain.canResume(holdpoint, await agent.graph.getState({}))) await agent.invoke(null);
}
