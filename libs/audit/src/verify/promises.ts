import { type GateEventType, isGateEvent, type LoggedEvent } from '@holdpoint/contracts';
import { evolveGate, type GateState, isOpen } from '@holdpoint/gate';
import { Fault } from '../fault';

type GateEvent = LoggedEvent<GateEventType>;

// What has happened to a gate. Once it has ended this is all that is kept, so that a long log fits in memory.
const [SETTLED, CLAIMED, COMPLETED, UNKNOWN, ERASED] = [1, 2, 4, 8, 16];
const MARKS: Partial<Record<GateEventType, number>> = {
  'holdpoint.gate.decided.v1': SETTLED,
  'holdpoint.gate.expired.v1': SETTLED,
  'holdpoint.gate.withdrawn.v1': SETTLED,
  'holdpoint.gate.claimed.v1': CLAIMED,
  'holdpoint.gate.completed.v1': COMPLETED,
};

/** Replays gates through the aggregate, and finds any event that breaks one of Holdpoint's promises. */
export class Promises {
  private readonly open = new Map<string, GateState>();
  private readonly marks = new Map<string, number>();
  readonly gates = { checked: 0, unchecked: 0, erased: 0 };

  check(event: LoggedEvent): Fault | undefined {
    if (!event.type.startsWith('holdpoint.gate.')) return undefined;
    let broken: string | undefined;
    try {
      broken = isGateEvent(event) ? this.replay(event) : this.giveUpOn((event as LoggedEvent).subject);
    } catch {
      broken = 'has an event that lacks the fields of its type';
    }
    if (!broken) return undefined;
    // One fault for a gate is enough, and its later events would only echo it.
    this.giveUpOn(event.subject);
    const { subject, position } = event;
    return new Fault(
      'broken_promise',
      `At position ${position}, gate ${subject.slice(0, 64)} ${broken}.`,
      Number(position),
    );
  }

  /** Returns whether any of the gate's events had been seen, though they should all be tombstones. */
  noteErased(gateId: string): boolean {
    const marks = this.marks.get(gateId);
    if (marks === ERASED) return false;
    if (marks !== undefined) this.gates[marks & UNKNOWN ? 'unchecked' : 'checked']--;
    this.open.delete(gateId);
    this.marks.set(gateId, ERASED);
    this.gates.erased++;
    return marks !== undefined;
  }

  private replay(event: GateEvent): string | undefined {
    const { subject: id, type } = event;
    const marks = this.marks.get(id);
    const broken = breachOfOnce(type, marks);
    if (broken) return broken;
    if (marks === undefined) this.gates.checked++;
    this.marks.set(id, (marks ?? 0) | (MARKS[type] ?? 0));
    if ((marks ?? 0) & UNKNOWN) return undefined;
    if (type === 'holdpoint.gate.completed.v1')
      return marks! & CLAIMED ? undefined : 'has an outcome and no claim';

    const before = this.open.get(id);
    if (marks !== undefined && !before)
      return type === 'holdpoint.gate.claimed.v1' ? UNAPPROVED : 'changes after it had ended';
    if (event.streamversion !== (before?.version ?? 0) + 1) return 'has lost an event, or has one too many';
    const breach = before && breachOfRules(before, event);
    if (breach) return breach;

    const after = evolveGate(before, event);
    if (!isOpen(after)) this.open.delete(id);
    // An ask may be a megabyte, and no promise depends on it.
    else this.open.set(id, before ? after : { ...after, ask: { kind: 'plan', text: '' }, userRequest: null });
    return undefined;
  }

  /** From here on its state is not known, so only what may happen once is still checked. */
  private giveUpOn(id: string): undefined {
    const marks = this.marks.get(id);
    if ((marks ?? 0) & (UNKNOWN | ERASED)) return;
    if (marks !== undefined) this.gates.checked--;
    this.gates.unchecked++;
    this.marks.set(id, (marks ?? 0) | UNKNOWN);
    this.open.delete(id);
  }
}

const UNAPPROVED = 'is claimed with no approval in force';

function breachOfOnce(type: GateEventType, marks: number | undefined): string | undefined {
  if (marks === undefined) return type === 'holdpoint.gate.requested.v1' ? undefined : 'was never requested';
  if (marks & ERASED) return 'has an event after it was erased';
  if (type === 'holdpoint.gate.requested.v1') return 'is requested a second time';
  if (type === 'holdpoint.gate.decided.v1' && marks & SETTLED) return 'gets a verdict after it was settled';
  if (type === 'holdpoint.gate.claimed.v1' && marks & CLAIMED) return 'is claimed a second time';
  if (type === 'holdpoint.gate.completed.v1' && marks & COMPLETED) return 'gets a second outcome';
  return undefined;
}

function breachOfRules(gate: GateState, { type, time, data }: GateEvent): string | undefined {
  // Written so that a time that cannot be read is late.
  const isLate = (limit: string | null) => limit !== null && !(Date.parse(time) < Date.parse(limit));
  if (type === 'holdpoint.gate.withdrawn.v1') return undefined;
  if (type === 'holdpoint.gate.claimed.v1') {
    if (gate.status !== 'approved') return UNAPPROVED;
    return isLate(gate.claimBy) ? 'is claimed after its approval had run out' : undefined;
  }
  if (gate.status !== 'pending') return 'changes after it was settled';
  if (type !== 'holdpoint.gate.decided.v1' || data.decision.verdict === 'reject') return undefined;
  if (isLate(gate.deadline)) return 'is approved after its deadline';
  // A quorum binds people. A rule that sends a call to review lets the model approve it alone.
  if (data.decision.by.type !== 'person') return undefined;
  const { votes, quorum } = gate.approval;
  const voters = new Set([...votes, data.decision].map(({ by }) => by.id));
  return voters.size < quorum ? 'is approved by fewer people than its quorum' : undefined;
}
