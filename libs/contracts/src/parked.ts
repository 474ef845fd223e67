// Events that a service gave up on. gate-service keeps the list, because not every service has a database.
import { z } from 'zod';
import { command } from './command';
import { Slug } from './fields';

export const PARKED_REASON_LENGTH = 500;

export const PARKED_COMMANDS = {
  /** A reason never quotes its event, so an erasure has nothing to miss here. */
  parkEvents: command<object>()(
    'gate-service',
    'park-events',
    z.object({
      workspace: Slug,
      service: Slug,
      events: z.array(z.object({ position: z.int().min(1), reason: z.string().max(PARKED_REASON_LENGTH) })),
    }),
  ),
};

/** Every service that consumes events answers it. `reason` is null if the event was handled this time. */
export const retryParked = (service: string) =>
  command<{ reason: string | null }>()(service, 'retry-parked', z.object({ event: z.unknown() }));
