import { isKnownEvent, type LastingGrant, type LoggedEvent } from '@holdpoint/contracts';
import { evolveLastingGrant, isLive, lastingGrantIdsIn } from '@holdpoint/gate';
import { Fault } from '../fault';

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
      broken = 'has an event that lacks the fields of its type';
    }
    if (!broken) return undefined;
    const what = `${type.startsWith('holdpoint.gate.') ? 'gate' : 'stream'} ${subject.slice(0, 64)}`;
    return new Fault('broken_promise', `At position ${position}, ${what} ${broken}.`, Number(position));
  }

  private fold(event: LoggedEvent): void {
    if (event.type === 'holdpoint.grant.given.v1') this.ofTasks.set(event.data.grant.id, event.subject);
    if (event.type === 'holdpoint.grant.ended.v1') this.ofTasks.delete(event.data.grantId);
    for (const id of lastingGrantIdsIn(event)) {
      const grant = evolveLastingGrant(this.lasting.get(id) ?? null, event);
      if (grant || this.lasting.has(id)) this.lasting.set(id, grant);
    }
  }

  private breachIn(request: Request): string | undefined {
    const { grant, grantIds = [] } = request.data.ruling;
    for (const id of grant ? [grant.id, ...grantIds] : grantIds) {
      const why = this.whyNotInForce(id, request);
      if (why) return `passes under grant ${id.slice(0, 64)}, which ${why}`;
    }
    return undefined;
  }

  private whyNotInForce(id: string, request: Request): string | undefined {
    const { time, data } = request;
    const grant = this.lasting.get(id);
    if (grant === undefined) {
      const task = this.ofTasks.get(id);
      if (task === undefined) return 'was never given, or had ended';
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
