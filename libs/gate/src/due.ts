import type { GateState } from './state';

/** Times are RFC 3339 in UTC with milliseconds, so they compare as text. */
export const secondsAfter = (time: string, seconds: number) =>
  new Date(Date.parse(time) + seconds * 1000).toISOString();

export interface Due {
  what: 'expiry' | 'unclaimed' | 'review' | 'reminder' | 'escalation';
  at: string;
}

/** What time alone will do to the gate next. */
export function nextDue(gate: GateState): Due | null {
  return timersOf(gate).reduce<Due | null>((first, due) => (first && first.at <= due.at ? first : due), null);
}

/**
 * What is due now. A passed deadline comes first, so that nobody is reminded of a gate that has expired. A missed
 * review keeps its place in time: it may settle the gate, and the ending must not depend on how late the timer is.
 */
export function overdue(gate: GateState, now: string): Due | null {
  const next = nextDue(gate);
  if (!next || next.at > now) return null;
  return next.what === 'review' ? next : timersOf(gate).find(({ at }) => at <= now)!;
}

function timersOf(gate: GateState): Due[] {
  if (gate.status === 'approved' && gate.claimBy) return [{ what: 'unclaimed', at: gate.claimBy }];
  if (gate.offer?.status === 'open') return [{ what: 'unclaimed', at: gate.offer.takeBy }];
  if (gate.status !== 'pending') return [];

  const timers: Due[] = gate.deadline ? [{ what: 'expiry', at: gate.deadline }] : [];
  const { reviewBy, personAskedAt } = gate.internal;
  if (gate.awaiting === 'model') return reviewBy ? [...timers, { what: 'review', at: reviewBy }] : timers;

  const { remindAfterSeconds, remindedAt, escalate, escalatedAt } = gate.approval;
  if (remindAfterSeconds && !remindedAt) {
    timers.push({ what: 'reminder', at: secondsAfter(personAskedAt, remindAfterSeconds) });
  }
  if (escalate && !escalatedAt) {
    timers.push({ what: 'escalation', at: secondsAfter(personAskedAt, escalate.afterSeconds) });
  }
  return timers;
}
