// A counter-offer, and the gate that takes it up.
import type { Gate } from '@holdpoint/contracts';
import { changesOf, type Json, type JsonObject, writeJson } from '@holdpoint/contracts/json';
import { BAR, field, fieldOf } from '../text/layout';
import { faint, type Line, line, shortId, strong } from '../text/line';
import { until } from './words';

const shown = (value: Json | undefined) => (value === undefined ? faint('(none)') : writeJson(value));

/** One line for each value: `amount: 900 → 500`. */
export const changeLines = (args: JsonObject, patch: JsonObject): Line[] =>
  changesOf(args, patch).map(({ path, from, to }) =>
    line(
      faint(`${path.join('.')}: `),
      shown(from),
      faint(' → '),
      to === undefined ? shown(to) : strong(writeJson(to)),
    ),
  );

export const offeredChanges = ({ ask, decision }: Gate): Line[] =>
  ask.kind === 'tool' && decision?.suggest ? changeLines(ask.args, decision.suggest) : [];

export function offerStanding({ offer }: Gate, now: Date): string | undefined {
  if (offer?.status === 'open')
    return `If the agent asks for exactly this in the next ${until(offer.takeBy, now)}, the offer counts as an approval, once.`;
  if (offer?.takenBy) return `The agent took the offer, in gate ${shortId(offer.takenBy)}.`;
  return offer && 'The offer has lapsed.';
}

/** For a gate that follows an offer, why it waits all the same. */
export function revisionWords({ revises }: Gate): string | undefined {
  if (!revises) return undefined;
  const { gateId, whyNot } = revises;
  const first = gateId ? `gate ${shortId(gateId)}` : 'an earlier gate';
  return whyNot
    ? `It follows ${first}, but no offer counts here. ${whyNot}`
    : `It is the call that was offered on ${first}.`;
}

export const offerLines = (gate: Gate, now: Date): Line[] => [
  ...fieldOf(
    'Offer',
    offeredChanges(gate).map((change) => line([BAR], change)),
  ),
  ...field('', offerStanding(gate, now)),
];
