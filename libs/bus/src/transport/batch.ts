import {
  AnyEvent,
  type LoggedEvent,
  matchesEventType,
  PARKED_REASON_LENGTH,
  Tombstone,
} from '@holdpoint/contracts';
import { gateIdOfEvent, traceProcess } from '@holdpoint/tracing';
import { type BusLogger, type Delivery, REDELIVER_AFTER_MS } from '../bus';
import { readOrUndefined } from '../commands';
import { backOff } from './back-off';

/**
 * Thrown by an event handler when an event in its batch can never succeed, however often it is tried. The message
 * is kept as the reason, so it must not quote the event.
 */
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
  /** Resolves once they are durably on the list of parked events. */
  keepParked(workspace: string, events: { position: number; reason: string }[]): Promise<unknown>;
  onConsumed?(workspace: string, count: number): void;
  stopping: AbortSignal;
}

interface Received {
  delivery: Delivery;
  event: LoggedEvent;
}

/** Takes the events of one pull to their handlers, and then acknowledges, parks or releases each. */
export class Batch {
  private readonly held: Set<Delivery>;
  private readonly refused = new Map<Delivery, Unprocessable>();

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
      for (const delivery of this.held) if (!this.refused.has(delivery)) delivery.ack();
      this.consumption.onConsumed?.(this.workspace, this.held.size - this.refused.size);
    } finally {
      clearInterval(keeping);
    }
    if (this.refused.size > 0) await this.park();
  }

  private read(delivery: Delivery): Received[] {
    const event = readOrUndefined(delivery.body);
    if (isEvent(event)) return [{ delivery, event }];
    if (!Tombstone.safeParse(event).success) this.refused.set(delivery, new Unprocessable(NOT_AN_EVENT));
    return [];
  }

  /** Resolves to false if the service stopped while the handler was still failing. */
  private async deliver(route: EventRoute, received: Received[]): Promise<boolean> {
    const { service, logger, stopping } = this.consumption;
    const where = {
      workspace: this.workspace,
      position: received[0]?.delivery.position,
      pattern: route.pattern,
    };
    const events = received.map(({ event }) => event);
    for (let failures = 0; ; failures++) {
      try {
        await traceProcess(service, events, () => route.handle([...events]));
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
      received.forEach(({ delivery }) => this.refused.set(delivery, error));
      return true;
    }
    const half = received.length >> 1;
    return (await this.deliver(route, received.slice(0, half))) && this.deliver(route, received.slice(half));
  }

  /** What cannot be put on the list is left alone, so it comes again, and holds up nothing meanwhile. */
  private async park(): Promise<void> {
    const { consumption, workspace } = this;
    const events = [...this.refused].map(([{ position }, error]) => ({ position, reason: reasonOf(error) }));
    try {
      await consumption.keepParked(workspace, events);
    } catch (err) {
      const positions = events.map(({ position }) => position);
      return consumption.logger.warn({ workspace, positions, err }, 'Cannot park events yet');
    }
    for (const [delivery, err] of this.refused) {
      delivery.park();
      const event = readOrUndefined(delivery.body);
      const gateId = isEvent(event) ? gateIdOfEvent(event) : undefined;
      consumption.logger.error(
        { workspace, position: delivery.position, gateId, err },
        'Parked an event that can never be handled. See: holdpoint admin parked',
      );
    }
    consumption.onConsumed?.(workspace, events.length);
  }
}

/** Takes events from the log to their handlers. Resolves to those that can never be handled, and throws in an outage. */
export async function handleFromLog(
  routes: readonly EventRoute[],
  given: readonly { position: number; event?: unknown }[],
): Promise<{ position: number; reason: string }[]> {
  const events = given.map(({ event }) => event).filter((event) => !Tombstone.safeParse(event).success);
  try {
    if (!events.every(isEvent)) throw new Unprocessable(NOT_AN_EVENT);
    for (const route of routes) {
      const matching = events.filter(({ type }) => matchesEventType(route.pattern, type));
      if (matching.length > 0) await route.handle(matching);
    }
    return [];
  } catch (error) {
    if (!(error instanceof Unprocessable)) throw error;
    if (given.length === 1) return [{ position: given[0]!.position, reason: reasonOf(error) }];
    const half = given.length >> 1;
    const first = await handleFromLog(routes, given.slice(0, half));
    return [...first, ...(await handleFromLog(routes, given.slice(half)))];
  }
}

/** Takes a parked event to its handlers once more. Resolves to why it still fails, or to null. */
export const retry = async (routes: readonly EventRoute[], event: unknown): Promise<string | null> =>
  (await handleFromLog(routes, [{ position: 0, event }]))[0]?.reason ?? null;

const NOT_AN_EVENT = 'The message is not an event.';
const isEvent = (value: unknown): value is LoggedEvent => AnyEvent.safeParse(value).success;
const reasonOf = ({ message }: Unprocessable) => message.slice(0, PARKED_REASON_LENGTH);
