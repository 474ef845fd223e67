import { asGateId, inOwnTrace } from '@holdpoint/tracing';
import { actionOf } from '../card/actions';
import type { Card } from '../card/model';
import type { ChatContext } from '../context';
import type { Feedback, Inbox, Said, Tap } from '../platform';
import { feedbackOn, shortened } from './feedback';
import { cardOfFeedback, commandIn, onCommand } from './commands';
import { onText } from './replies';
import { onTap } from './taps';

/** Acts on what happens in one chat in the order that it happened, so that a pick is there for its Submit. */
export class ChatInbox implements Inbox {
  private readonly queues = new Map<string, Promise<unknown>>();

  constructor(private readonly context: ChatContext) {}

  async tap(tap: Tap): Promise<Feedback> {
    const action = actionOf(tap.data);
    // These two buttons name a task.
    const gateId = action?.verb === 'stop' || action?.verb === 'reply' ? undefined : asGateId(action?.id);
    const work = () => inOwnTrace(`${this.context.name} tap`, gateId, () => onTap(this.context, tap));
    return shortened(await this.inTurn(tap.chat, work, gateId));
  }

  async say(said: Said): Promise<Card[]> {
    if (!said.text.trim()) return [];
    const command = commandIn(said.text);
    // Taken before the wait for its turn, in which another card may come.
    const dated = { ...said, at: said.at ?? new Date() };
    const answer = await this.inTurn<Feedback | Card[] | undefined>(said.chat, () =>
      command ? onCommand(this.context, said, command.name, command.rest) : onText(this.context, dated),
    );
    if (Array.isArray(answer)) return answer;
    // The card says what was done, and a second message would be a second ping.
    return !answer || answer.kind === 'done' ? [] : [cardOfFeedback(answer)];
  }

  private inTurn<T>(chat: string, work: () => Promise<T>, gateId?: string): Promise<T | Feedback> {
    const { posts, logger } = this.context;
    const result = (this.queues.get(chat) ?? Promise.resolve())
      .then(() => posts.retryIn(chat))
      .then(work)
      .catch((error: unknown) => feedbackOn(error, logger.child({ gateId })))
      .finally(() => this.queues.get(chat) === result && this.queues.delete(chat));
    this.queues.set(chat, result);
    return result;
  }
}
