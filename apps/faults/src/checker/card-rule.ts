// Cards are judged by the words that a person reads, not by the code that draws them.
import type { GateStatus } from '@holdpoint/contracts';
import type { Card } from '../evidence';
import type { History } from './history';

const WORDS: Record<GateStatus, string> = {
  pending: '⏳',
  approved: '✅ Approved',
  claimed: '✅ Approved',
  rejected: '❌ Rejected',
  expired: '⌛ Expired',
  withdrawn: '🚫 No longer applies',
};

export function* cardsEqual(gate: History, cards: Card[]): Iterable<string> {
  for (const card of cards) {
    const difference = differenceOf(card, gate);
    if (difference && !isSpentCopy(card, cards, gate))
      yield `is ${gate.status}, and its card on ${card.platform} ${difference}`;
  }
  // A gate that settled before its card was sent rightly has none.
  const chat = gate.operations.find((operation) => operation.chat)?.chat;
  if (chat && gate.status === 'pending' && !cards.some((card) => card.chat === chat))
    yield "is pending, and has no card in its owner's chat";
}

function differenceOf({ text, buttons }: Card, gate: History): string | undefined {
  const { status = 'pending', decision, outcome } = gate;
  const wanted = [WORDS[status]];
  if (decision) wanted.push(` by ${decision.by.name} `);
  if (status === 'claimed') wanted.push(outcome ?? 'claimed, outcome unknown');
  const missing = wanted.find((words) => !text.includes(words));
  if (missing) return `does not say "${missing.trim()}"`;
  if (status !== 'pending') return buttons.length > 0 ? 'says so but still has buttons' : undefined;
  return buttons.includes('Approve') && buttons.includes('Reject') ? undefined : 'lacks its buttons';
}

/** The limit in docs/decide/telegram.md: a duplicate whose two answers were both lost keeps its old text, without buttons. */
function isSpentCopy(card: Card, cards: Card[], gate: History): boolean {
  const hasTrueTwin = cards.some((other) => other.chat === card.chat && !differenceOf(other, gate));
  return card.platform === 'telegram' && card.buttons.length === 0 && hasTrueTwin;
}
