// A run in which nothing happened breaks no rule. These counts keep such a run from passing.
import type { Continued, Evidence, Operation } from '../evidence';
import { historiesOf, type History } from './history';

export type Counts = Record<string, number>;

/** One in thirty seconds is far below what a slow machine does, and far above none. */
const SECONDS_FOR_EACH = 30;

/** How many gates were put in each situation that a rule is about. */
export function situationsIn(evidence: Evidence): Counts {
  const gates = historiesOf(evidence);
  const count = (happened: (gate: History) => unknown) => gates.filter(happened).length;
  const had = (matches: (operation: Operation) => unknown) => count((gate) => gate.operations.some(matches));
  const refused = (kind: Operation['kind'], code: string) =>
    had((operation) => operation.kind === kind && operation.code === code);
  const decidedIn = (platform: string) => count(({ decision }) => decision?.via === platform);
  const tallyOf = (gate: History) => gate.all('holdpoint.gate.requested.v1')[0]?.data.ruling.limits?.[0];
  const continued = (happened: (story: Continued) => unknown) => evidence.continued.filter(happened).length;
  const wasRead = (story: Continued, how: string) => story.readings.some(({ end }) => end === how);
  const shortIds = new Set(evidence.cards.map(({ shortId }) => shortId));
  return {
    'opened twice': count((gate) => gate.succeeded('open').length > 1),
    'opposite verdicts raced': had(({ code, kind, saw }) => kind === 'decide' && code && saw?.decision),
    'approved before a deadline': count((gate) => gate.deadline && gate.decision?.verdict === 'approve'),
    'approval refused after a deadline': had(
      ({ verdict, saw }) => verdict === 'approve' && saw?.status === 'expired',
    ),
    'expired by its timer alone': count(
      ({ status, operations }) => status === 'expired' && operations.every(({ kind }) => kind === 'open'),
    ),
    'withdrawn by its runner': count((gate) => gate.succeeded('withdraw').length > 0),
    claimed: count(({ status }) => status === 'claimed'),
    'claimed again with the same key': count((gate) => gate.succeeded('claim').length > 1),
    'claimed as it opened': count((gate) => gate.granted.some(({ kind }) => kind === 'open')),
    'claimed by a wait': count((gate) => gate.hasWaited && gate.granted.some(({ isWaiting }) => isWaiting)),
    'asked for again after its approval': count(
      (gate) =>
        gate.hasWaited &&
        gate.succeeded('open').some(({ claimKey, saw }) => claimKey && saw?.status === 'approved'),
    ),
    'approved after its runner left': count(
      ({ decision, operations }) =>
        decision?.verdict === 'approve' && operations.some(({ code }) => code === 'left'),
    ),
    'second claim refused': refused('claim', 'already_claimed'),
    'changed call refused': refused('claim', 'call_changed'),
    'approved by an offer': count(({ decision }) => decision?.offer),
    'offer refused': count(({ revises, decision }) => revises && !decision),
    'decided by a coordinator': count(({ decision }) => decision?.by.type === 'agent'),
    'coordinator refused': had(({ isByAgent, code }) => isByAgent && code === 'forbidden'),
    'continuation raced for': continued(({ starts, runs }) => starts > 1 && runs.length > 0),
    'continuation read whole': continued((story) => wasRead(story, 'whole')),
    "continuation's runner died": continued((story) => story.ending === 'dies' && wasRead(story, 'error')),
    'request refused after pruning': refused('open', 'erased'),
    'claim refused after pruning': refused('claim', 'erased'),
    'runner woken': count((gate) => gate.succeeded('wait').length > 0),
    'reply lost or in doubt': had(({ kind, result }) => kind !== 'tap' && result === 'unknown'),
    'decided by policy': count(({ decision }) => decision?.by.type === 'policy'),
    'allowed within a limit': count((gate) => tallyOf(gate)?.hasRoom),
    'held by a limit': count((gate) => tallyOf(gate)?.hasRoom === false && tallyOf(gate)?.used),
    'allowed by a lasting grant': count(({ decision }) => decision?.by.type === 'grant'),
    'lasting grant revoked': evidence.operations.filter(
      ({ kind, result }) => kind === 'revoke' && result === 'succeeded',
    ).length,
    'decided by the model': count(({ decision }) => decision?.by.type === 'model'),
    'decided in Telegram': decidedIn('telegram'),
    'decided in Discord': decidedIn('discord'),
    'decided in Slack': decidedIn('slack'),
    'shown on a card': shortIds.size,
  };
}

/** Why the run shows too little to count as a pass. */
export function shortfallsOf(evidence: Evidence, seconds: number): string[] {
  const least = Math.ceil(seconds / SECONDS_FOR_EACH);
  const rare = Object.entries(situationsIn(evidence)).filter(([, count]) => count < least);
  return [
    ...rare.map(([what, count]) => `Too few gates were "${what}": ${count}, of at least ${least}.`),
    ...evidence.searches
      .filter(({ isSighted }) => !isSighted)
      .map(({ place }) => `The search of ${place} did not find even the word that must be there.`),
  ];
}
