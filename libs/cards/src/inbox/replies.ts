// Text that is not a command.
import { setTimeout as delay } from 'node:timers/promises';
import type { ChatContext } from '../context';
import { dataOfPrompt } from '../delivery/wanted';
import type { Feedback, Said } from '../platform';
import type { Post } from '../store/posts';
import { notice, refusal } from './feedback';
import { GateInChat } from './gate-in-chat';
import { answerQuestion, onTap, stop } from './taps';

const HINT = 'To answer a card, tap one of its buttons or reply to it. /approvals lists what is waiting.';
const UNSURE =
  'I cannot tell which card this answers, since a newer one is still being sent. Nothing changed. Tap a button on the card.';
const CONFIRM_WITHIN_MS = 3000;
const LOOK_EVERY_MS = 50;

/** Text is never matched to a card by guessing: a newer card may have come while it was typed. */
export async function onText(context: ChatContext, said: Said): Promise<Feedback | undefined> {
  const { account, chat, text, isPrivate, thread, replyTo, at = new Date() } = said;
  const client = context.gates.clientOf(account);
  const message = thread ?? replyTo;
  let post = message === undefined ? undefined : await postAt(context, chat, message, at);
  if (post?.role === 'thread') {
    if (text.trim().toLowerCase() === '!stop') return stop(client, post.taskId);
    const { taskId } = post;
    const isAnswerable = (each: Post) => each.taskId === taskId && ['card', 'question'].includes(each.role);
    // Otherwise a "yes" under a card that is not yet on record would approve the one before it.
    if (!(await areConfirmed(context, chat, at, isAnswerable))) return refusal(UNSURE);
    // By what the chat shows: if that card has just been settled, the person is told so and no older one is answered.
    post = await context.posts.latestOpen(chat, taskId, at);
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
  return (await GateInChat.open(context, account, post.subject, chat)).reply(text);
}

/** A reply can overtake the answer to the send that made its message. */
async function postAt(
  context: ChatContext,
  chat: string,
  message: string,
  at: Date,
): Promise<Post | undefined> {
  const known = await context.posts.at(chat, message);
  if (known) return known;
  await areConfirmed(context, chat, at, ({ message: placed }) => !placed);
  return context.posts.at(chat, message);
}

/** Waits a moment for those sends to be answered. */
async function areConfirmed({ posts }: ChatContext, chat: string, at: Date, which: (post: Post) => boolean) {
  const untilMs = performance.now() + CONFIRM_WITHIN_MS;
  while ((await posts.unconfirmed(chat, at)).some(which)) {
    if (performance.now() > untilMs) return false;
    await delay(LOOK_EVERY_MS);
  }
  return true;
}
