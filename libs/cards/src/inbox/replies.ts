// Text that is not a command.
import type { Context } from '../context';
import { dataOfPrompt } from '../delivery/wanted';
import type { Answer, Said } from '../platform';
import { notice } from './answers';
import { GateInChat } from './gate-in-chat';
import { answerQuestion, onTap, stop } from './taps';

const HINT = 'To answer a card, tap one of its buttons or reply to it. /approvals lists what is waiting.';

/** Text is never matched to a card by guessing: a newer card may have come while it was typed. */
export async function onText(context: Context, said: Said): Promise<Answer | undefined> {
  const { account, chat, text, isPrivate, thread, replyTo } = said;
  const client = context.gates.clientOf(account);
  const message = thread ?? replyTo;
  let post = message === undefined ? undefined : await context.posts.at(chat, message);
  if (post?.role === 'thread') {
    if (text.trim().toLowerCase() === '!stop') return stop(client, post.taskId);
    // By what the chat shows: if that card has just been settled, the person is told so and no older one is answered.
    post = await context.posts.latestOpen(chat, post.taskId, said.at ?? new Date());
    if (!post)
      return isPrivate
        ? notice('Nothing is open in this thread. /intervene sends its task a message.')
        : undefined;
  }
  // A receipt does not show the request, so it cannot stand for it.
  if (!post?.message || post.role === 'receipt') return isPrivate ? notice(HINT) : undefined;
  if (post.role === 'question') return answerQuestion(client, post.taskId, post.subject, text);
  if (post.role === 'prompt')
    return onTap(context, { account, chat, message: post.message, data: dataOfPrompt(post), typed: text });
  return (await GateInChat.open(context, client, post.subject, chat)).reply(text);
}
