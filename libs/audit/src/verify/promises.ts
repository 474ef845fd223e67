import { type Decision, type GateEventType, isGateEvent, type LoggedEvent } from '@holdpoint/contracts';
import {
  evolveGate,
  type GateState,
  isOpen,
  suitsTerminal,
  votesNeeded,
  whyNotCoordinated,
} from '@holdpoint/gate';
import { brokenPromise, type Fault, MALFORMED } from '../fault';

type GateEvent = LoggedEvent<GateEventType>;

// What has happened to a gate. Once it has ended this is all that is kept, so that a long log fits in memory.
const [SETTLED, CLAIMED, COMPLETED, UNKNOWN, ERASED, AT_TERMINAL] = [1, 2, 4, 8, 16, 32];
// The bits above those count its events.
const ONE_EVENT = 64;
const FLAGS: Partial<Record<GateEventType, number>> = {
  'holdpoint.gate.decided.v1': SETTLED,
  'holdpoint.gate.expired.v1': SETTLED,
  'holdpoint.gate.withdrawn.v1': SETTLED,
  'holdpoint.gate.claimed.v1': CLAIMED,
  'holdpoint.gate.completed.v1': COMPLETED,
};

/** Replays gates through the aggregate, and finds any event that breaks one of Holdpoint's promises. */
export class Promises {
  private readonly open = new Map<string, GateState>();
  private readonly flags = new Map<string, number>();
  readonly gates = { checked: 0, unchecked: 0, erased: 0 };

  check(event: LoggedEvent): Fault | undefined {
    if (!event.type.startsWith('holdpoint.gate.')) return undefined;
    let broken: string | undefined;
    try {
      broken = isGateEvent(event) ? this.replay(event) : this.passOver(event);
    } catch {
      broken = MALFORMED;
    }
    const { subject } = event;
    // One fault for a gate is enough, and its later events would only echo it.
    if (broken) this.giveUpOn(subject);
    this.flags.set(subject, (this.flags.get(subject) ?? 0) + ONE_EVENT);
    return broken ? brokenPromise(event, broken) : undefined;
  }

  /** Undefined unless the gate is open. */
  stateOf(gateId: string): GateState | undefined {
    return this.open.get(gateId);
  }

  /** How many of the gate's events have been seen. Undefined once it has been erased. */
  eventsOf(gateId: string): number | undefined {
    const flags = this.flags.get(gateId) ?? 0;
    return flags & ERASED ? undefined : Math.floor(flags / ONE_EVENT);
  }

  noteErased(gateId: string): void {
    const flags = this.flags.get(gateId);
    if ((flags ?? 0) & ERASED) return;
    if (flags !== undefined) this.gates[flags & UNKNOWN ? 'unchecked' : 'checked']--;
    this.open.delete(gateId);
    this.flags.set(gateId, ERASED);
    this.gates.erased++;
  }

  /** One whose events were there still counts as checked. */
  notePruned(gateId: string): void {
    this.open.delete(gateId);
    this.flags.set(gateId, ERASED);
  }

  /** A newer form of a claim is still a claim, and so for the others that may happen once. */
  private passOver({ type, subject }: LoggedEvent): string | undefined {
    const first = type.replace(/\.v\d+$/, '.v1') as GateEventType;
    const flags = this.flags.get(subject);
    const broken = flags === undefined ? undefined : breachOfOnce(first, flags);
    this.giveUpOn(subject);
    this.flags.set(subject, this.flags.get(subject)! | (FLAGS[first] ?? 0));
    return broken;
  }

  private replay(event: GateEvent): string | undefined {
    const { subject: id, type } = event;
    const flags = this.flags.get(id);
    const broken = breachOfOnce(type, flags);
    if (broken) return broken;
    if (flags === undefined) this.gates.checked++;
    this.flags.set(id, (flags ?? 0) | (FLAGS[type] ?? 0));
    if ((flags ?? 0) & UNKNOWN) return undefined;
    if (event.streamversion !== this.eventsOf(id)! + 1) return 'has lost an event, or has one too many';
    if (type === 'holdpoint.gate.completed.v1')
      return flags! & CLAIMED ? undefined : 'has an outcome and no claim';
    if (type === 'holdpoint.gate.requested.v1' && event.data.terminal?.mayAnswer) {
      if (!suitsTerminal(event.data)) return 'is offered at the terminal, where it may not be answered';
      this.flags.set(id, AT_TERMINAL);
    }
    if (type === 'holdpoint.gate.answered-at-terminal.v1') {
      if (!(flags! & AT_TERMINAL)) return NOT_AT_TERMINAL;
      return this.open.has(id) ? 'is answered at the terminal, and left open' : undefined;
    }

    const before = this.open.get(id);
    if (flags !== undefined && !before)
      return type === 'holdpoint.gate.claimed.v1' ? UNAPPROVED : 'changes after it had ended';
    const breach = before && breachOfRules(before, event);
    if (breach) return breach;

    const after = evolveGate(before, event);
    if (!isOpen(after)) this.open.delete(id);
    // An ask may be a megabyte, and no promise depends on it.
    else this.open.set(id, before ? after : { ...after, ask: { kind: 'plan', text: '' }, userRequest: null });
    return undefined;
  }

  /** From here on its state is not known, so only what may happen once is still checked. */
  private giveUpOn(id: string): void {
    const flags = this.flags.get(id);
    if ((flags ?? 0) & (UNKNOWN | ERASED)) return;
    if (flags !== undefined) this.gates.checked--;
    this.gates.unchecked++;
    this.flags.set(id, (flags ?? 0) | UNKNOWN);
    this.open.delete(id);
  }
}

/** Who else may approve, and after which ruling. */
const RULINGS_WITHOUT_PERSON = new Map([
  ['policy', 'allow'],
  ['grant', 'allow'],
  ['model', 'review'],
]);

const UNAPPROVED = 'is claimed with no approval in force';
const NOT_AT_TERMINAL = 'is answered at the terminal, where it was not offered';

function breachOfOnce(type: GateEventType, flags: number | undefined): string | undefined {
  if (flags === undefined) return type === 'holdpoint.gate.requested.v1' ? undefined : 'was never requested';
  if (flags & ERASED) return 'has an event after it was erased or pruned';
  if (type === 'holdpoint.gate.requested.v1') return 'is requested a second time';
  if (type === 'holdpoint.gate.decided.v1' && flags & SETTLED) return 'gets a verdict after it was settled';
  if (type === 'holdpoint.gate.claimed.v1' && flags & CLAIMED) return 'is claimed a second time';
  if (type === 'holdpoint.gate.completed.v1' && flags & COMPLETED) return 'gets a second outcome';
  return undefined;
}

function breachOfRules(gate: GateState, { type, time, data }: GateEvent): string | undefined {
  // Written so that a time that cannot be read is late.
  const isLate = (limit: string | null, at = time) => limit !== null && !(Date.parse(at) < Date.parse(limit));
  if (type === 'holdpoint.gate.offer-taken.v1' || type === 'holdpoint.gate.offer-withdrawn.v1') {
    if (gate.offer?.status !== 'open') return 'has no offer to take or withdraw';
    const isTaken = type === 'holdpoint.gate.offer-taken.v1';
    return isTaken && isLate(gate.offer.takeBy) ? 'has its offer taken after it had run out' : undefined;
  }
  if (gate.status === 'rejected') return 'changes after it was settled';
  if (type === 'holdpoint.gate.withdrawn.v1')
    return data.withdrawal?.reason === 'answered_at_terminal' && !gate.terminal?.mayAnswer
      ? NOT_AT_TERMINAL
      : undefined;
  if (type === 'holdpoint.gate.claimed.v1') {
    if (gate.status !== 'approved') return UNAPPROVED;
    return isLate(gate.claimBy) ? 'is claimed after its approval had run out' : undefined;
  }
  if (gate.status !== 'pending') return 'changes after it was settled';
  if (type !== 'holdpoint.gate.decided.v1') return undefined;
  const misstep = data.decision.by.type === 'agent' ? breachByAgent(gate, data.decision) : undefined;
  if (misstep || data.decision.verdict === 'reject') return misstep;
  if (isLate(gate.deadline) || isLate(gate.deadline, data.decision.at))
    return 'is approved after its deadline';
  // The time to claim runs from this one.
  if (Date.parse(data.decision.at) > Date.parse(time)) return 'has an approval that is dated after its event';
  // A quorum binds people. A rule that sends a call to review lets the model approve it alone.
  const { type: approver } = data.decision.by;
  if (approver === 'agent') return undefined;
  if (approver !== 'person')
    return RULINGS_WITHOUT_PERSON.get(approver) === gate.ruling.outcome
      ? undefined
      : 'needed a person, and is approved without one';
  const votes = [...gate.approval.votes, data.decision];
  const voters = new Set(votes.map(({ by }) => by.id));
  // A cover and the person who is away have one vote between them.
  const holders = new Set(votes.map(({ by, coverFor = by }) => coverFor.id));
  return Math.min(voters.size, holders.size) < votesNeeded(gate.approval, votes)
    ? 'is approved by fewer people than its quorum'
    : undefined;
}

function breachByAgent(gate: GateState, { by, grant, suggest, onBehalfOf }: Decision): string | undefined {
  const why = whyNotCoordinated(gate, by.name);
  if (why) return `is decided by an agent, though ${why}`;
  return grant || suggest || onBehalfOf ? 'has more than a verdict from its coordinator' : undefined;
}
