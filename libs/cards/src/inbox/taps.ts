import { randomUUID } from 'node:crypto';
import type { Holdpoint } from '@holdpoint/client';
import { execute, firstWord, looksLikeCommand, textOf } from '@holdpoint/console';
import { actionOf } from '../card/actions';
import type { ChatContext } from '../context';
import type { Account, Feedback, Tap } from '../platform';
import { copyOf } from '../store/posts';
import { done, notice, refusal } from './feedback';
import { GateInChat } from './gate-in-chat';

export async function onTap(context: ChatContext, tap: Tap): Promise<Feedback> {
  const { account, chat, data, typed } = tap;
  const action = actionOf(data);
  if (!action) return refusal("This button is not one of Holdpoint's.");
  if (typed?.trim() === '') return refusal('Nothing was typed, so nothing changed.');
  const { verb, id, args } = action;
  const client = context.gates.clientOf(account);
  if (verb === 'stop') return stop(client, id);
  if (verb === 'open') return showPrivately(context, account, id);
  if (verb === 'reply') return reply(context, client, tap, id, args[0] ?? '');

  await keepTrue(context, tap, id);
  const gate = await GateInChat.open(context, account, id, chat);
  switch (verb) {
    case 'approve':
    case 'reject':
      return gate.decide({ verdict: verb });
    case 'grant':
      return gate.decide({ verdict: 'approve', grant: true });
    case 'always':
      return gate.decide({ verdict: 'approve', grant: 'project' });
    case 'edits':
      return gate.decide({ verdict: 'approve', mode: 'accept_edits' });
    case 'whole':
    case 'payload':
      return gate.deliver(verb);
    case 'pick':
      return gate.pick(Number(args[0]), Number(args[1]));
    case 'page':
      return gate.turnTo(Number(args[0]));
    case 'submit':
      return gate.submit();
    case 'write':
      if (typed === undefined) return gate.askForText(data);
      if (args[0] === 'answer') return gate.answer(typed);
      await gate.holdIfAstray(typed);
      return gate.decide({ verdict: 'reject', note: typed });
  }
}

/** A tap on a message that is not on record has found a duplicate, from a send whose answer was lost. */
async function keepTrue({ posts }: ChatContext, { chat, message }: Tap, subject: string): Promise<void> {
  if (await posts.at(chat, message)) return posts.prompt([subject]);
  const first = (await posts.about(subject)).find(
    (post) => post.chat === chat && (post.role === 'card' || post.role === 'question'),
  );
  if (first) await posts.add([copyOf(first, message)]);
}

export async function stop(client: Holdpoint, taskId: string): Promise<Feedback> {
  const { lines } = await execute(client, { name: 'stop', task: taskId });
  return notice(lines.map(textOf).join(' '));
}

/** Not where it was asked for, since others there may have no right to see it. */
export async function showPrivately(context: ChatContext, account: Account, gateId: string) {
  const chat = await context.platform.privateChat(account.id);
  const gate = await GateInChat.open(context, account, gateId, chat);
  await gate.show();
  return notice('Its card is in your private chat with me.');
}

async function reply(context: ChatContext, client: Holdpoint, tap: Tap, taskId: string, messageId: string) {
  await keepTrue(context, tap, messageId);
  if (tap.typed !== undefined) return answerQuestion(client, taskId, messageId, tap.typed);
  const [{ workspace }] = await Promise.all([client.getMe(), client.getTask(taskId)]);
  const part = `${tap.data} ${randomUUID()}`;
  await context.posts.add([
    { workspace, subject: messageId, taskId, role: 'prompt', part, chat: tap.chat, recipient: '' },
  ]);
  return done('Type it below.');
}

export async function answerQuestion(
  client: Holdpoint,
  taskId: string,
  replyTo: string,
  text: string,
): Promise<Feedback> {
  const [word] = firstWord(text);
  if (looksLikeCommand(word))
    return refusal(`Nothing changed. "${word}" is not a command. /help lists them.`);
  const { masked } = await client.sendMessage(taskId, { text, replyTo });
  return masked
    ? notice('Sent, but something in it looked like a secret, and was masked.')
    : done('Sent to the agent.');
}
