// A stream keeps only its newest events. These get the older ones from the log.
import { z } from 'zod';
import { command } from './command';
import { Slug } from './fields';

export const STREAM_COMMANDS = {
  /** An event's exact text, a piece at a time, since a quoted one may not fit the bus. Null if it is erased or pruned. */
  readEvent: command<{ text: string; isLast: boolean } | null>()(
    'gate-service',
    'read-event',
    z.object({ workspace: Slug, position: z.int().min(1), id: z.string(), offset: z.int().min(0) }),
  ),
};

/** Every service that consumes events answers it, once it has handled all of them but those that it names. */
export const catchUp = (service: string) =>
  command<{ parked: { position: number; reason: string }[] }>()(
    service,
    'catch-up',
    z.object({ events: z.array(z.object({ position: z.int().min(1), event: z.unknown() })) }),
  );
