// The application's three requests. No process keeps anything between them.
import { appendFileSync } from 'node:fs';
import { GateError, Holdpoint } from '@holdpoint/client';
import { Continuations, guardTools, resume } from '@holdpoint/client/ai';
import {
  convertToModelMessages,
  createUIMessageStreamResponse,
  generateId,
  readUIMessageStream,
  stepCountIs,
  streamText,
  tool,
} from 'ai';
import { z } from 'zod';
import { model } from './model.mjs';
import { inFolder, load, save } from './store.mjs';

const holdpoint = new Holdpoint();
const approver = new Holdpoint({ token: process.env.APPROVER_TOKEN });
const continuations = new Continuations(holdpoint, { secret: process.env.CHAT_SECRET });

const refund = tool({
  description: 'Refund an order',
  inputSchema: z.object({ order: z.number(), amount: z.number() }),
  execute({ order, amount }) {
    appendFileSync(inFolder('refunds.log'), `order ${order}\n`);
    return `Refunded ${amount} EUR for order ${order}.`;
  },
});

/** Runs the agent until it is done or parks, and saves the chat. */
async function answer(task, messages, continued, { turn, signal } = {}) {
  return streamText({
    model,
    tools: guardTools(holdpoint, { refund }, { task, turn, park: true, timeout: { mode: 'hold' } }),
    messages: await convertToModelMessages(messages, { ignoreIncompleteToolCalls: true }),
    stopWhen: stepCountIs(5),
    abortSignal: signal,
  }).toUIMessageStream({
    originalMessages: messages,
    generateMessageId: generateId,
    onError: (error) => (error instanceof GateError ? error.message : 'An error occurred.'),
    onFinish: ({ messages }) => save(task, { messages, continued }),
  });
}

/** Every process may call this, and one runs the agent. */
const goOn = (task, id) =>
  continuations.start(id, async (run) =>
    answer(task, await resume(holdpoint, load(task).messages, { task }), id, run),
  );

/** The saved chat, and the continuation whose answer it lacks. That may end meanwhile, so the chat is read second. */
async function standing(task) {
  const { waitingFor, running, next } = await continuations.find(task);
  const chat = load(task);
  const isParked = chat.messages.at(-1)?.parts.some(({ state }) => state === 'approval-requested');
  const last = running ?? next;
  return { ...chat, waitingFor, running, unsaved: isParked && last?.id !== chat.continued ? last : null };
}

export const join = (id) => createUIMessageStreamResponse({ stream: continuations.join(id) });

/** A chat that a person has stopped is still shown, and goes on after a restart. */
function unlessStopped(error) {
  if (error.code !== 'task_stopped') throw error;
}

/** For a page that loads. The last verdict may have been given elsewhere, such as in Holdpoint's inbox. */
export async function show(task) {
  const { messages, waitingFor, unsaved } = await standing(task);
  const started = unsaved && (await goOn(task, unsaved.id).catch(unlessStopped));
  if (!started) return Response.json({ messages, waitingFor });
  // useChat goes on from a message only if its approvals are answered.
  const answered = await resume(holdpoint, messages, { task });
  return Response.json({ messages: answered, waitingFor, continuation: unsaved.id });
}

export async function decide(task, { callId, verdict }) {
  const decided = await continuations.decide({ task, callId, verdict, approver });
  if (decided.status === 'waiting') return new Response('', { status: 202 });
  await goOn(task, decided.id);
  return join(decided.id);
}

export async function say(task, text) {
  const { messages, continued, waitingFor, running, unsaved } = await standing(task);
  if (running || waitingFor.length > 0 || unsaved?.status === 'ready')
    return new Response('The last answer is not finished.', { status: 409 });
  if (unsaved) {
    // Its runner died before it could save. What it had streamed says which tools ran.
    const stream = continuations.join(unsaved.id);
    const message = (await resume(holdpoint, messages, { task })).at(-1);
    for await (const grown of readUIMessageStream({ message, stream })) messages[messages.length - 1] = grown;
  }
  messages.push({ id: generateId(), role: 'user', parts: [{ type: 'text', text }] });
  return createUIMessageStreamResponse({ stream: await answer(task, messages, unsaved?.id ?? continued) });
}
