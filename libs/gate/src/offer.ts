// A rejection may offer another call. The gate that is opened for exactly that call has its author's approval, once.
import type { Gate, Revision } from '@holdpoint/contracts';
import type { OpenGate } from './commands';
import { coveredBy } from './cover';
import type { Draft } from './draft';
import { recheck } from './recheck';
import { isSame } from './refusals';
import { peopleMeantBy, voterOf } from './roster';
import type { GateState } from './state';
import { giveVerdict } from './verdict';

/** What a request that revises an earlier gate gets from that gate's offer. */
export interface Weighed {
  revises: Revision;
  /** It is the offered call, so it uses the offer up, whether or not that counts as an approval. */
  takesOffer: boolean;
  /** The offer is all the approval that it needs. */
  isApproved: boolean;
}

type Shown = Pick<Gate, 'risk' | 'impacts' | 'safetyHold' | 'delegation'>;

/** Whether a gate warns of something that the earlier one did not. */
export function showsNewDanger(first: Shown, next: Shown): boolean {
  const warningsOf = ({ risk, impacts, safetyHold, delegation }: Shown) => [
    ...risk.findings.map(({ family, reason }) => `${family} ${reason}`),
    ...impacts,
    ...(safetyHold ? [`hold ${safetyHold.enforcement} ${safetyHold.reason}`] : []),
    ...(delegation ? ['delegation'] : []),
  ];
  const shown = new Set(warningsOf(first));
  return warningsOf(next).some((warning) => !shown.has(warning));
}

/** `raise` opens the new gate on a trial draft, since who may approve it is known only once it stands. */
export function weighRevision(
  draft: Draft,
  command: OpenGate,
  raise: (trial: Draft) => void,
): Weighed | undefined {
  const { revision } = command;
  if (!revision) return undefined;
  const first = revision.gateId === null ? undefined : draft.find(revision.gateId);
  const weighed = (whyNot: string | null, takesOffer: boolean, isApproved = false) => ({
    revises: { gateId: first?.id ?? null, whyNot },
    takesOffer,
    isApproved,
  });
  if (!first) return weighed('This task has no such gate.', false);
  const notOffered = whyNotOffered(first, revision);
  if (notOffered) return weighed(notOffered, false);

  const trial = draft.copy();
  raise(trial);
  const gate = trial.gate(command.gateId);
  if (gate.status !== 'pending') return weighed('Policy settled this call.', true);
  if (showsNewDanger(first, gate))
    return weighed('This call has a danger that the first did not show.', true);
  if (!voteByOffer(trial, command, first))
    return weighed("The offer's author may not approve this call.", true);
  return weighed(null, true, trial.gate(gate.id).status === 'approved');
}

function whyNotOffered({ offer, internal }: GateState, revision: NonNullable<OpenGate['revision']>) {
  if (!offer) return 'That gate has no offer.';
  if (offer.status !== 'open') return `The offer has ${offer.status === 'taken' ? 'been used' : 'lapsed'}.`;
  const isExact = revision.isPatchOfFirst && isSame(internal.digest, revision.firstDigests);
  return isExact ? undefined : 'This is not the call that was offered.';
}

/** Once the new gate has been requested. */
export function takeOffer(draft: Draft, command: OpenGate, { revises, takesOffer }: Weighed): void {
  if (!takesOffer) return;
  const first = draft.gate(revises.gateId!);
  draft.onGate(first.id, 'holdpoint.gate.offer-taken.v1', { takenBy: command.gateId });
  if (revises.whyNot === null) voteByOffer(draft, command, first);
}

/** As if its author approved now, with the rights that they have now. Their note stays with the first gate. */
function voteByOffer(draft: Draft, { gateId, revision }: OpenGate, first: GateState): boolean {
  const { by, via, onBehalfOf, bridge, signedIn } = first.decision!;
  const author = voterOf(revision!.roster, by.id);
  if (!author) return false;
  recheck(draft, gateId, revision!.roster);
  const refusal = giveVerdict(draft, {
    type: 'decide',
    gateId,
    verdict: 'approve',
    masked: false,
    meant: onBehalfOf ? peopleMeantBy(revision!.roster, onBehalfOf) : [],
    covering: coveredBy(revision!.roster, by.name, draft.now),
    ...{ ...author, via, bridge, signedIn, onBehalfOf: onBehalfOf ?? undefined, offer: first.id },
  });
  return !refusal;
}
