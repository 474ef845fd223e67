import { AnyEvent, type LoggedEvent, matchesEventType, Tombstone } from '@holdpoint/contracts';
import { type Counter, SpanKind } from '@opentelemetry/api';
import { type BusLogger, type Delivery, REDELIVER_AFTER_MS } from '../bus';
import { readOrUndefined } from '../commands';
import { parseTraceparent, traced, withTraceparent } from '../tracing';
import { backOff } from './back-off';

/** Thrown by an event handler when an event in its batch can never succeed, however often it is tried. */
export class Unprocessable extends Error {
  override readonly name = 'Unprocessable';
}

export interface EventRoute {
  /** An event type, or the start of one followed by `*`. */
  pattern: string;
  handle(events: LoggedEvent[]): Promise<unknown>;
}

export interface Consumption {
  service: string;
  routes: EventRoute[];
  logger: BusLogger;
  parked: Counter;
  stopping: AbortSignal;
}

interface Received {
  delivery: Delivery;
  event: LoggedEvent;
}

/** Takes the events of one pull to their handlers, and then acknowledges, parks or releases each. */
export class Batch {
  private readonly held: Set<Delivery>;

  constructor(
    private readonly consumption: Consumption,
    private readonly workspace: string,
    deliveries: Delivery[],
  ) {
    this.held = new Set(deliveries);
  }

  async process(): Promise<void> {
    const keeping = setInterval(
      () => this.held.forEach((delivery) => delivery.keep()),
      REDELIVER_AFTER_MS / 4,
    );
    try {
      const received = [...this.held].flatMap((delivery) => this.read(delivery));
      for (const route of this.consumption.routes) {
        const matching = received.filter(({ event }) => matchesEventType(route.pattern, event.type));
        if (matching.length > 0 && !(await this.deliver(route, matching))) {
          return this.held.forEach((delivery) => delivery.release());
        }
      }
      this.held.forEach((delivery) => delivery.ack());
    } finally {
      clearInterval(keeping);
    }
  }

  private read(delivery: Delivery): Received[] {
    const event = readOrUndefined(delivery.body);
    if (AnyEvent.safeParse(event).success) return [{ delivery, event: event as LoggedEvent }];
    if (!Tombstone.safeParse(event).success)
      this.park(delivery, new Unprocessable('The message is not an event.'));
    return [];
  }

  /** Resolves to false if the service stopped while the handler was still failing. */
  private async deliver(route: EventRoute, received: Received[]): Promise<boolean> {
    const { logger, stopping } = this.consumption;
    const where = {
      workspace: this.workspace,
      position: received[0]?.delivery.position,
      pattern: route.pattern,
    };
    const events = received.map(({ event }) => event);
    for (let failures = 0; ; failures++) {
      try {
        await this.handle(route, events);
        if (failures > 0) logger.info({ ...where, failures }, 'An event handler recovered');
        return true;
      } catch (error) {
        if (error instanceof Unprocessable) return this.isolate(route, received, error);
        if (failures === 0)
          logger.warn({ ...where, err: error }, 'An event handler failed; retrying until it works');
      }
      await backOff(failures, stopping);
      if (stopping.aborted) return false;
    }
  }

  /** Halves the batch until the event at fault is alone. */
  private async isolate(route: EventRoute, received: Received[], error: Unprocessable): Promise<boolean> {
    if (received.length === 1) {
      received.forEach(({ delivery }) => this.park(delivery, error));
      return true;
    }
    const half = received.length >> 1;
    return (await this.deliver(route, received.slice(0, half))) && this.deliver(route, received.slice(half));
  }

  /** A span has one parent, so an event alone continues its trace, and a batch links to each of its events'. */
  private handle(route: EventRoute, events: LoggedEvent[]): Promise<unknown> {
    const isAlone = events.length === 1;
    const options = {
      kind: SpanKind.CONSUMER,
      links: isAlone
        ? []
        : events
            .flatMap((event) => parseTraceparent(event.traceparent) ?? [])
            .map((context) => ({ context })),
      attributes: {
        'messaging.system': 'nats',
        'messaging.consumer.group.name': this.consumption.service,
        'messaging.batch.message_count': events.length,
        'holdpoint.workspace': this.workspace,
      },
    };
    return withTraceparent(isAlone ? events[0]?.traceparent : undefined, () =>
      traced(`process ${route.pattern}`, options, () => route.handle([...events])),
    );
  }

  private park(delivery: Delivery, err: Unprocessable): void {
    if (!this.held.delete(delivery)) return;
    const { logger, parked, service } = this.consumption;
    delivery.park();
    parked.add(1, { service, workspace: this.workspace });
    logger.error(
      { workspace: this.workspace, position: delivery.position, err },
      'Parked an event that can never be handled',
    );
  }
}
