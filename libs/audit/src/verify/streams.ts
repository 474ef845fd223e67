import { ACCESS_EVENTS, isTaskEvent, type LoggedEvent } from '@holdpoint/contracts';

/**
 * A tombstone does not say whose event it was, so an erasure could name any. But only a whole gate or task is ever
 * erased, and one that is taken from another stream leaves a gap in that stream's versions.
 */
export class Streams {
  private readonly versions = new Map<string, number>();

  eventsOfTask(id: string): number {
    return this.versions.get(`task ${id}`) ?? 0;
  }

  /** A task that was pruned may begin anew. */
  forgetTask(id: string): void {
    this.versions.delete(`task ${id}`);
  }

  /** The name of the event's stream, if the event before it there has not been seen. */
  gapBefore(event: LoggedEvent): string | undefined {
    const stream = streamOf(event);
    if (stream === undefined) return undefined;
    const last = this.versions.get(stream) ?? 0;
    this.versions.set(stream, event.streamversion);
    return event.streamversion > last + 1 ? stream : undefined;
  }
}

function streamOf(event: LoggedEvent): string | undefined {
  if (isTaskEvent(event)) return `task ${event.subject}`;
  switch (event.type) {
    case 'holdpoint.agent.added.v1':
      // Nothing has checked that a line has the fields of its type.
      return `agent ${(event.data.agent as { name: string } | undefined)?.name}`;
    case 'holdpoint.agent.changed.v1':
    case 'holdpoint.agent.removed.v1':
      return `agent ${event.data.name}`;
    case 'holdpoint.policy.saved.v1':
    case 'holdpoint.lasting-grant.ended.v1':
    case 'holdpoint.nats-user.issued.v1':
    case 'holdpoint.nats-user.revoked.v1':
    case 'holdpoint.nats-user.events-missed.v1':
      return `agent ${event.data.agent}`;
    default:
      return Object.hasOwn(ACCESS_EVENTS, event.type) ? 'access' : undefined;
  }
}
