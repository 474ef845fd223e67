// The rules about one gate. Each yields what is wrong, as the end of a sentence that starts with the gate.
import type { GateStatus } from '@holdpoint/contracts';
import type { History } from './history';

/** Several sweeps for a lost wake, and the longest pause of a replica. A wait that is never woken lasts 60 s. */
export const WAKE_WITHIN_MS = 25_000;

const ENDINGS: GateStatus[] = ['approved', 'rejected', 'expired'];

export function* oneVerdict(gate: History): Iterable<string> {
  const { statuses, decision } = gate;
  // Only an approval may be followed by anything: a claim or a withdrawal.
  const isSettledAgain = statuses.some(
    (status, index) =>
      index > 1 &&
      (ENDINGS.includes(status) || (status === 'withdrawn' && statuses[index - 1] !== 'approved')),
  );
  if (isSettledAgain || statuses.lastIndexOf('pending') > 0)
    yield `is settled more than once: ${statuses.join(', ')}`;
  // An offer's verdict was sent to the first gate, and has a rule of its own.
  if (decision?.by.type === 'person' && !gate.revises && gate.causesOf(decision).length === 0)
    yield `has the verdict ${decision.verdict} of ${decision.by.name}, who never gave it or was refused`;

  if (!gate.settledAt) return;
  const logged = decision ? `${decision.verdict} by ${decision.by.name} at ${decision.at}` : statuses[1];
  for (const { decision: shown, status } of gate.sights) {
    const seen = shown ? `${shown.verdict} by ${shown.by} at ${shown.at}` : status;
    if (seen !== 'pending' && seen !== logged) yield `was shown as ${seen}, and the log has ${logged}`;
  }
  for (const { by, verdict } of gate.succeeded('decide'))
    if (verdict !== decision?.verdict) yield `took ${verdict} from ${by}, and the log has ${logged}`;
}

export function* oneClaim(gate: History): Iterable<string> {
  const { granted } = gate;
  const attempts = new Set(granted.map(({ claimKey }) => claimKey)).size;
  if (attempts > 1) yield `told ${attempts} attempts to run the action`;
  if (granted.some(({ isChangedCall }) => isChangedCall)) yield 'was claimed for a call that nobody reviewed';

  const { statuses } = gate;
  if (!statuses.includes('claimed')) return;
  if (statuses.join() !== 'pending,approved,claimed')
    yield `is not claimed once, straight after its approval: ${statuses.join(', ')}`;
  const isExplained = gate.operations.some(
    ({ kind, claimKey, result, isChangedCall }) =>
      (kind === 'claim' || claimKey) && result !== 'failed' && !isChangedCall,
  );
  if (!isExplained) yield 'has a claim in the log that no claim of the reviewed call explains';
}

/** A runner leaves only a gate that nobody has yet been told to decide. */
export function* noClaimBehindRunner(gate: History): Iterable<string> {
  if (!gate.statuses.includes('claimed') || !gate.hasWaited) return;
  const claims = gate.operations.filter(({ kind, result }) => kind === 'claim' && result !== 'failed');
  if (claims.length === 0) yield 'waited, and was then claimed by a request and not by a claim';
  else if (claims.every(({ code }) => code === 'left')) yield 'was claimed for a runner that had left';
}

export function* noLateApproval(gate: History): Iterable<string> {
  const { deadline } = gate;
  if (!deadline) return;
  for (const { time, data } of gate.all('holdpoint.gate.decided.v1')) {
    if (data.decision.verdict !== 'approve') continue;
    // The event's time is the product's own word, so the approver's clock is asked too. Both are this machine's.
    const sentAtMs = gate.causesOf(data.decision).map(({ startedAtMs }) => startedAtMs);
    if (time >= deadline) yield `was approved at ${time}, after its deadline of ${deadline}`;
    else if (sentAtMs.length > 0 && Math.min(...sentAtMs) > Date.parse(deadline))
      yield `has an approval dated ${time} that was sent after its deadline of ${deadline}`;
  }
}

export function* nothingLost(gate: History): Iterable<string> {
  const { statuses, status, deadline } = gate;
  if (!status) {
    yield 'was acknowledged, and is not in the log';
    return;
  }
  if (gate.operations.some(({ code }) => code === 'not_found')) yield 'was acknowledged, and later not found';
  for (const sight of gate.sights)
    if (!statuses.includes(sight.status)) yield `was shown as ${sight.status}, which the log does not have`;

  const answers = gate.operations.flatMap(({ saw, ...times }) => (saw ? [{ ...times, ...saw }] : []));
  for (const { status: shown, startedAtMs } of answers) {
    const later = answers.find(
      (each) => each.endedAtMs < startedAtMs && statuses.indexOf(each.status) > statuses.indexOf(shown),
    );
    if (later) yield `went back to ${shown} after it had been shown as ${later.status}`;
  }

  const claimedAt = gate.all('holdpoint.gate.claimed.v1')[0]?.time;
  if (gate.sights.some((sight) => sight.claimedAt && sight.claimedAt !== claimedAt))
    yield 'was shown with a claim that the log does not have';
  const isLogged = {
    decide: gate.decision !== undefined,
    claim: claimedAt !== undefined,
    withdraw: status === 'withdrawn',
    outcome: gate.succeeded('outcome').every(({ outcome }) => outcome === gate.outcome),
  };
  for (const kind of ['decide', 'claim', 'withdraw', 'outcome'] as const)
    if (!isLogged[kind] && gate.succeeded(kind).length > 0) yield `lacks its acknowledged ${kind}`;

  // Every deadline of a run is seconds away. Nobody reads an abandoned gate, so only its timer can settle it.
  if (status === 'pending' && deadline) yield `is still pending, with the deadline ${deadline}`;
}

export function* runnersAnswered(gate: History): Iterable<string> {
  const { waits } = gate;
  if (waits.length > 0 && !waits.some(({ saw }) => saw && saw.status !== 'pending'))
    yield `is ${gate.status}, and its runner never got an answer`;
  const slowestMs = slowestWakeMs(gate);
  if (slowestMs > WAKE_WITHIN_MS) yield `left its runner waiting for ${slowestMs} ms after it had settled`;
}

/** The longest that one request went on waiting although its gate had settled. */
export function slowestWakeMs({ waits, settledAt }: History): number {
  if (!settledAt) return 0;
  const delays = waits.map(
    ({ startedAtMs, endedAtMs }) => endedAtMs - Math.max(startedAtMs, Date.parse(settledAt)),
  );
  return Math.max(0, ...delays);
}
