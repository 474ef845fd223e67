import {
  type Absence,
  type Group,
  isKnownEvent,
  type LoggedEvent,
  type Person,
  type Vote,
} from '@holdpoint/contracts';
import { type GateState, isAway, isKnownAs, mayApproveFor } from '@holdpoint/gate';
import { breachAt, brokenPromise, type Fault, MALFORMED } from '../fault';

/** Finds a verdict given for someone else with no cover in force. It needs the whole log, so not a receipt. */
export class Covers {
  private readonly people = new Map<string, Person>();
  private readonly groups = new Map<string, Group>();
  private readonly absences = new Map<string, Absence>();
  private isUnknown = false;

  /** `gate` is the event's, as it stood before it. */
  check(event: LoggedEvent, gate: GateState | undefined): Fault | undefined {
    const { type, position } = event;
    // A newer form of these events may give a right.
    this.isUnknown ||= /^holdpoint\.(absence|person|group)\./.test(type) && !isKnownEvent({ type });
    let broken: string | undefined;
    try {
      if (!this.isUnknown) broken = this.breachIn(event, gate);
      this.fold(event);
    } catch {
      // An unreadable person or group gives nobody a right, so it shows only in a verdict that needs one.
      if (gate || type.startsWith('holdpoint.absence.')) broken = MALFORMED;
    }
    if (!broken) return undefined;
    return gate
      ? brokenPromise(event, broken)
      : breachAt(event, `At position ${position}, the log ${broken}.`);
  }

  private fold({ type, data }: LoggedEvent): unknown {
    switch (type) {
      case 'holdpoint.person.added.v1':
      case 'holdpoint.person.changed.v1':
        return this.people.set(data.person.name, data.person);
      case 'holdpoint.person.removed.v1':
        return this.people.delete(data.name);
      case 'holdpoint.group.saved.v1':
        return this.groups.set(data.group.name, data.group);
      case 'holdpoint.group.removed.v1':
        return this.groups.delete(data.name);
      case 'holdpoint.absence.set.v1':
        return this.absences.set(data.absence.person, data.absence);
      case 'holdpoint.absence.ended.v1':
        return this.absences.delete(data.person);
      default:
        return undefined;
    }
  }

  private breachIn({ type, time, data }: LoggedEvent, gate: GateState | undefined): string | undefined {
    if (type === 'holdpoint.absence.set.v1') {
      const setter = this.personOf(data.by);
      const maySet = setter?.name === data.absence.person || setter?.roles.includes('admin');
      return maySet ? undefined : 'has an absence that was set by neither that person nor an admin';
    }
    if (gate && type === 'holdpoint.gate.voted.v1') return this.breachBy(data.vote, true, gate, time);
    if (gate && type === 'holdpoint.gate.decided.v1')
      return this.breachBy(data.decision, data.decision.verdict === 'approve', gate, time);
    return undefined;
  }

  private breachBy({ by, coverFor }: Vote, approves: boolean, gate: GateState, time: string) {
    if (!coverFor) {
      // Otherwise a forger would just leave the cover out. A gate of 0.1.0 has no owner, and its callers were judged
      // a moment before their commit.
      const mustBeNamed = approves && by.type === 'person' && gate.owner !== null;
      return mustBeNamed && !this.isNamed(by.name, gate)
        ? 'is approved by someone whom it does not name, and who covers for nobody'
        : undefined;
    }
    const why = this.whyNoCover(by, coverFor, approves, gate, time);
    return why && `has a verdict of ${by.name.slice(0, 100)} for ${coverFor.name.slice(0, 100)}, ${why}`;
  }

  private whyNoCover(by: Vote['by'], coverFor: Vote['by'], approves: boolean, gate: GateState, time: string) {
    const [cover, away] = [this.personOf(by), this.personOf(coverFor)];
    const absence = away && this.absences.get(away.name);
    if (!away || !absence || !isAway(absence, time)) return 'who was not away';
    if (absence.cover !== by.name) return 'whose cover was someone else';
    if (!cover || !mayApproveFor(cover, gate.agent)) return 'but the cover was no approver for its agent';
    if (!mayApproveFor(away, gate.agent) || !this.isNamed(away.name, gate))
      return 'who could not have decided it';
    const { owner, approval } = gate;
    const isBarred =
      approves && approval.barOwner && [cover, away].some((each) => owner && isKnownAs(each, owner));
    return isBarred ? "but one of the two is the task's owner" : undefined;
  }

  private personOf({ type, id, name }: Vote['by']): Person | undefined {
    const person = this.people.get(name);
    return type === 'person' && person?.id === id && !person.suspended ? person : undefined;
  }

  private isNamed(name: string, { approval: { approvers } }: GateState): boolean {
    return approvers?.some((each) => each === name || this.groups.get(each)?.members.includes(name)) ?? true;
  }
}
