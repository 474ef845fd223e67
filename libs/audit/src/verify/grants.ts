import { isKnownEvent, type LastingGrant, type LoggedEvent } from '@holdpoint/contracts';
import { evolveLastingGrant, isLive, lastingGrantIdsIn } from '@holdpoint/gate';
import { breachAt, brokenPromise, type Fault, MALFORMED, MOST_LISTED } from '../fault';

const NEVER_GIVEN = 'was never given, or had ended';

type Request = LoggedEvent<'holdpoint.gate.requested.v1'>;

/** Finds a call that passed under a grant which was not in force for it. It needs the whole log, so not a receipt. */
export class Grants {
  /** Null once it has ended. */
  private readonly lasting = new Map<string, LastingGrant | null>();
  /** The task of each grant that is for one, and has not ended. */
  private readonly ofTasks = new Map<string, string>();
  private isAfterTombstone = false;
  /** No erased event is later than this. */
  private erasedUntil: string | undefined;
  private isUnknown = false;
  /** Uses of grants that no event gives. Each is a fault, unless that event turns out to have gone with its task. */
  private readonly doubts = new Map<string, { agent: string; fault: Fault }>();

  noteTombstone(): void {
    this.isAfterTombstone = true;
  }

  check(event: LoggedEvent): Fault | undefined {
    const { type, subject, position } = event;
    if (this.isAfterTombstone) [this.erasedUntil, this.isAfterTombstone] = [event.time, false];
    // A newer form of these events may give one.
    this.isUnknown ||= /^holdpoint\.(lasting-)?grant\./.test(type) && !isKnownEvent({ type });
    let broken: string | undefined;
    try {
      if (event.type === 'holdpoint.gate.requested.v1' && !this.isUnknown) broken = this.breachIn(event);
      this.fold(event);
    } catch {
      broken = MALFORMED;
    }
    if (!broken) return undefined;
    const what = `${type.startsWith('holdpoint.gate.') ? 'gate' : 'stream'} ${subject.slice(0, 64)}`;
    return breachAt(event, `At position ${position}, ${what} ${broken}.`);
  }

  /** At the end of the log. */
  unexplained(): Fault[] {
    return [...this.doubts.values()].slice(0, MOST_LISTED).map(({ fault }) => fault);
  }

  private fold(event: LoggedEvent): void {
    // What it says of a grant's last use is only the operator's word.
    if (event.type === 'holdpoint.content.pruned.v1') {
      for (const id of event.data.endedGrantIds) if (this.lasting.get(id) === null) this.doubts.delete(id);
      return;
    }
    if (event.type === 'holdpoint.task.erased.v1') {
      // The events that gave these to the agent are gone.
      for (const id of event.data.grantIds) {
        if (this.doubts.get(id)?.agent === event.data.agent) this.doubts.delete(id);
        this.lasting.set(id, null);
      }
    }
    if (event.type === 'holdpoint.grant.given.v1') this.ofTasks.set(event.data.grant.id, event.subject);
    if (event.type === 'holdpoint.grant.ended.v1') this.ofTasks.delete(event.data.grantId);
    for (const id of lastingGrantIdsIn(event)) {
      const grant = evolveLastingGrant(this.lasting.get(id) ?? null, event);
      if (grant || event.type === 'holdpoint.lasting-grant.ended.v1') this.lasting.set(id, grant);
    }
  }

  private breachIn(request: Request): string | undefined {
    const { grant, grantIds = [] } = request.data.ruling;
    for (const id of grant ? [grant.id, ...grantIds] : grantIds) {
      const why = this.whyNotInForce(id, request);
      if (!why) continue;
      const breach = `passes under grant ${id.slice(0, 64)}, which ${why}`;
      const { agent } = request.data;
      if (why !== NEVER_GIVEN || !this.erasedUntil || (this.doubts.get(id)?.agent ?? agent) !== agent)
        return breach;
      if (!this.doubts.has(id)) this.doubts.set(id, { agent, fault: brokenPromise(request, breach) });
    }
    return undefined;
  }

  private whyNotInForce(id: string, request: Request): string | undefined {
    const { time, data } = request;
    const grant = this.lasting.get(id);
    if (grant === undefined) {
      const task = this.ofTasks.get(id);
      if (task === undefined) return NEVER_GIVEN;
      return task === data.task.id ? undefined : "is another task's";
    }
    if (!grant) return 'had ended';
    if (grant.agent !== data.agent) return "is another agent's";
    if (grant.project !== data.inspection.project) return 'is for another project';
    // An erased gate may have used it, and so kept it alive.
    const renewed = this.erasedUntil && evolveLastingGrant(grant, { ...request, time: this.erasedUntil });
    return isLive(grant, time) || (renewed && isLive(renewed, time)) ? undefined : 'had lapsed';
  }
}
