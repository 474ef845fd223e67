// What a post should show now.
import type { Audience, CardFacts } from '@holdpoint/contracts';
import { collapsedCard, gateCard } from '../card/gate-card';
import type { Card } from '../card/model';
import {
  erasedCard,
  erasedTaskCard,
  promptCard,
  questionCard,
  receiptCard,
  reminderCard,
  stuckCard,
  threadCard,
} from '../card/notices';
import { brief } from '../card/text';
import { detailOf } from '../card/whole';
import { teamOf } from '../channels';
import type { Context } from '../context';
import type { Upload } from '../platform';
import type { Post } from '../store/posts';
import { loadImages } from './images';
import { noChannel, RECIPIENT_UNITS } from './planner';

export interface Wanted {
  /** Files are loaded only if they are to be sent. */
  content: Card | (() => Promise<Upload[]>);
  /** False for what is only worth keeping true where it is already in the chat. */
  isWorthSending: boolean;
  /** The chat's owner may no longer see it. */
  isUnwelcome?: boolean;
  isUrgent?: boolean;
  isErased?: boolean;
  replyTo?: string;
  /** The recipient's, where the audience has it. */
  address?: string;
  facts?: CardFacts;
}

export async function wantedOf(context: Context, post: Post): Promise<Wanted | undefined> {
  const { gates, questions, platform, channels } = context;
  switch (post.role) {
    case 'prompt':
      return { content: promptCard(dataOfPrompt(post)), isWorthSending: true, isUrgent: true };
    case 'thread': {
      const audience = await gates.audience(post.workspace, post.subject);
      if (audience === 'erased') return ofErasedTask(post);
      // Only what goes in a thread starts it, so it reaches no chat that gets nothing else.
      return audience && { content: threadCard(audience.task), isWorthSending: false };
    }
    case 'question': {
      const asked = await questions.get(post.subject);
      const audience = await gates.audience(post.workspace, post.taskId);
      if (audience === 'erased') return ofErasedTask(post);
      if (!asked) return undefined;
      const isThere = post.message !== null || post.chat === channels.get(post.workspace);
      const isWelcome = isThere || isIn(audience, post.chat);
      return {
        address: linkIn(audience, post.chat)?.address,
        content: questionCard(asked.question, asked.answer, platform),
        isWorthSending: isWelcome && !asked.answer,
        isUnwelcome: !isWelcome,
        isUrgent: true,
      };
    }
    default: {
      const facts = await gates.facts(post.workspace, post.subject);
      if (typeof facts === 'object')
        return { ...(await ofGate(context, post, facts)), facts, address: linkIn(facts, post.chat)?.address };
      return { content: erasedCard(post.subject, facts === 'erased'), isWorthSending: false, isErased: true };
    }
  }
}

const ofErasedTask = ({ taskId }: Post): Wanted => ({
  content: erasedTaskCard(taskId),
  isWorthSending: false,
  isErased: true,
});

export const dataOfPrompt = ({ part }: Post): string => part.split(' ')[0] ?? '';

const linkIn = (audience: Audience | undefined, chat: string) =>
  audience?.links.find((link) => link.chat === chat);

/** Someone may have been unlinked or removed since a post was planned. */
const isIn = (audience: Audience | undefined, chat: string): boolean => linkIn(audience, chat) !== undefined;

async function ofGate(context: Context, post: Post, facts: CardFacts): Promise<Wanted> {
  const { gates, posts, views, platform, channels, name } = context;
  const { workspace, chat, role, part } = post;
  const { gate } = facts;
  const isPending = gate.status === 'pending';
  const all = await posts.about(gate.id);
  const cardIn = (where: string) => all.findLast((each) => each.role === 'card' && each.chat === where);
  const team = teamOf(channels, workspace, gate);
  const isTeam = !context.isPersonal && post.recipient === brief(team.name, RECIPIENT_UNITS);
  const isWelcome = isTeam || isIn(facts, chat);
  const isAskedFor = post.recipient === '';
  const isDue = isAskedFor || (isPending && isWelcome);
  const replyTo = cardIn(chat)?.message ?? undefined;

  switch (role) {
    case 'images':
      return { content: () => loadImages(gates, workspace, gate, Number(part)), isWorthSending: isDue };
    case 'whole':
    case 'payload': {
      const page = detailOf(gate, role, platform)[Number.parseInt(part)];
      const content = page && 'blocks' in page ? page : () => Promise.resolve(page ? [page] : []);
      return { content, isWorthSending: true, replyTo };
    }
    case 'reminder':
      return {
        content: part ? stuckCard(facts) : reminderCard(facts),
        isWorthSending: isDue && !!replyTo && (!part || gate.stuck !== null),
        isUrgent: true,
        replyTo,
      };
    case 'receipt': {
      const failure = team.chat ? (cardIn(team.chat)?.failure ?? null) : noChannel(name);
      const isSource = isIn(facts.source ?? facts, chat);
      return {
        content: receiptCard(facts, failure),
        isWorthSending: isSource,
        isUnwelcome: !isSource,
        isUrgent: isPending && !!failure,
      };
    }
    default: {
      const content =
        !isPending && !isAskedFor && platform.collapsesSettled?.(workspace)
          ? collapsedCard(facts)
          : gateCard(facts, await views.of(gate.id, chat, all), platform);
      return { content, isWorthSending: isDue, isUnwelcome: !isWelcome && !isAskedFor, isUrgent: isPending };
    }
  }
}
