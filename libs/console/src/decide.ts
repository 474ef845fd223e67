import type { DecisionRequest, Gate, Holdpoint, Me } from '@holdpoint/client';
import { wasVoteMasked } from './masked-note';
import { askSummary } from './render/ask';
import { awaited, decisionDetails, standing } from './render/fate';
import { grantGiven } from './render/grants';
import { offerLines } from './render/offer';
import { afterHalt } from './render/restart';
import { field, indented } from './text/layout';
import { bad, good, idOf, type Line, line, warning } from './text/line';

/** What a decision came to. A 200 alone does not say: it also answers a repeat, and a vote short of its quorum. */
export type Effect = 'decided' | 'voted' | 'already_decided';

export interface Decided {
  gate: Gate;
  effect: Effect;
  lines: Line[];
}

export const maskedLine = (what: string): Line =>
  warning(`Something in your ${what} looked like a secret and was masked. The agent gets the masked text.`);

export async function decide(
  client: Holdpoint,
  me: Me,
  before: Gate,
  request: DecisionRequest,
): Promise<Decided> {
  const gate = await client.decideGate(before.id, request);
  const isMine = before.status === 'pending' && gate.decision?.by.id === me.id;
  const effect = gate.status === 'pending' ? 'voted' : isMine ? 'decided' : 'already_decided';
  return { gate, effect, lines: linesOf(effect, gate, me, before, request) };
}

function linesOf(effect: Effect, gate: Gate, me: Me, before: Gate, request: DecisionRequest): Line[] {
  const { decision } = gate;
  if (effect === 'voted' || !decision) {
    const isRepeat = before.approval.votes.some(({ by }) => by.id === me.id);
    const counted = isRepeat ? 'You had already voted on ' : 'Your vote is counted on ';
    return [
      line(counted, idOf(gate), '. ', warning('It is not approved yet'), `, and waits for ${awaited(gate)}.`),
      ...(!isRepeat && wasVoteMasked(gate, me, request.note) ? [maskedLine('note')] : []),
    ];
  }
  if (effect === 'already_decided') {
    const note = request.note && request.note !== decision.note ? ' Your note was not passed on.' : '';
    return [line('Gate ', idOf(gate), ' was already ', standing(gate), `. Nothing changed.${note}`)];
  }
  const verb =
    decision.verdict === 'reject'
      ? bad('Rejected')
      : good(gate.kind === 'question' ? 'Answered' : 'Approved');
  return [
    line(verb, ' ', idOf(gate), '  ', askSummary(gate.ask)),
    ...indented([
      ...field('Quorum', decision.verdict === 'approve' && gate.approval.votes.length > 1 && standing(gate)),
      ...decisionDetails(decision),
      ...offerLines(gate, new Date()),
      ...field('Grant', grantGiven(gate)),
      ...field('Next', afterHalt(gate)),
    ]),
    ...(decision.masked ? [maskedLine(decision.answers ? 'answer' : 'note')] : []),
  ];
}
