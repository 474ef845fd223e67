// The checker: evidence in, violations out. It has no clock and does no I/O.
import type { Evidence } from '../evidence';
import { auditVerifies } from './audit-rule';
import { noDecisionAfterRevocation } from './authority-rule';
import { cardsEqual } from './card-rule';
import { oneRunner } from './continuation-rule';
import { coordinatorKeptInBounds } from './coordinator-rule';
import {
  noClaimBehindRunner,
  noLateApproval,
  nothingLost,
  oneClaim,
  oneVerdict,
  runnersAnswered,
} from './gate-rules';
import { grantsKeepTheirBounds } from './grant-rule';
import { groupBy, historiesOf, type History } from './history';
import { offersServeOnce } from './offer-rule';
import { noLimitPassed } from './limit-rule';
import { prunedGates, prunedStaysSpent } from './pruning-rule';

export const RULES = {
  verdict: 'One verdict for each gate',
  claim: 'At most one claim, for the reviewed call',
  consent: "No claim behind a runner's back",
  deadline: 'No approval after a deadline',
  authority: 'No decision after a revocation',
  offer: 'No offer serves twice',
  coordinator: 'A coordinator decides only routine work',
  limit: 'No limit is passed',
  grant: 'A grant allows only what it is for, while it lasts',
  continuation: 'At most one process runs a continuation',
  pruning: 'What is pruned was over, is archived, and never runs again',
  durability: 'Nothing acknowledged is lost',
  wake: 'Every waiting runner is answered',
  cards: 'Every card is equal to its gate',
  secrets: 'No planted secret anywhere',
  audit: 'The audit log verifies',
};
export type Rule = keyof typeof RULES;
export type Violations = Record<Rule, string[]>;

export const isClean = (violations: Violations) => Object.values(violations).flat().length === 0;

/** It takes far longer than all the other rules together. */
export const checkAudit = async (evidence: Evidence): Promise<string[]> => [
  ...(await auditVerifies(evidence)),
  ...(evidence.prunedLog
    ? await auditVerifies({ ...evidence, log: evidence.prunedLog, auditAlerts: [] })
    : []),
];

/** `audit` is what `checkAudit` has already found in this log. */
export async function check(evidence: Evidence, audit?: string[]): Promise<Violations> {
  const gates = historiesOf(evidence);
  const cards = groupBy(evidence.cards, ({ shortId }) => shortId);
  const ofEach = (rule: (gate: History) => Iterable<string>) =>
    gates.flatMap((gate) => [...new Set(rule(gate))].map((what) => `Gate ${gate.id} ${what}.`));
  return {
    verdict: ofEach(oneVerdict),
    claim: ofEach(oneClaim),
    consent: ofEach(noClaimBehindRunner),
    deadline: ofEach(noLateApproval),
    authority: [...noDecisionAfterRevocation(evidence)],
    offer: [...offersServeOnce(gates)],
    coordinator: ofEach(coordinatorKeptInBounds),
    limit: [...noLimitPassed(gates)],
    grant: [...grantsKeepTheirBounds(evidence, gates)],
    continuation: evidence.continued.flatMap((story) => [...new Set(oneRunner(story))]),
    pruning: [...prunedStaysSpent(evidence, gates)],
    durability: [...ofEach(nothingLost), ...copiesOfLog(evidence, gates)],
    wake: ofEach(runnersAnswered),
    cards: ofEach((gate) => cardsEqual(gate, cards.get(gate.id.slice(0, 8)) ?? [])),
    secrets: evidence.searches.flatMap(({ place, leaks }) =>
      leaks.map((where) => `A planted secret is in ${place}: ${where}.`),
    ),
    audit: audit ?? (await checkAudit(evidence)),
  };
}

/** What is made from the log must have all of it. */
function* copiesOfLog(evidence: Evidence, gates: History[]): Iterable<string> {
  const { log, brokerPosition, listed, expiriesPosted } = evidence;
  if (brokerPosition !== log.length)
    yield `The broker's stream ends at ${brokerPosition}, and the log at ${log.length}.`;
  const posted = new Set(expiriesPosted);
  const statuses = listed && new Map(listed.map(({ id, status }) => [id, status]));
  const pruned = prunedGates(evidence);
  for (const { id, status } of gates) {
    if (status === 'expired' && !posted.has(id)) yield `Gate ${id} expired, and the webhook was not told.`;
    if (statuses && statuses.get(id) !== (pruned.has(id) ? undefined : status))
      yield `Gate ${id} is ${status} in the log, and ${statuses.get(id) ?? 'missing'} in the list.`;
  }
}
