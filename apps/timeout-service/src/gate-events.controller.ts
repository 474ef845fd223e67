import { Unprocessable } from '@holdpoint/bus';
import { Id, type LoggedEvent, Slug, type Timer } from '@holdpoint/contracts';
import { Controller } from '@nestjs/common';
import { EventPattern, Payload } from '@nestjs/microservices';
import { z } from 'zod';
import { Scheduler } from './scheduler';
import { Timers } from './timers';

/** All that is read of an event, so that a type from a newer gate-service sets its timer too. */
const TimedEvent = z.object({
  workspace: Slug,
  subject: Id,
  streamversion: z.int32(),
  data: z.object({
    dueAt: z.iso
      .datetime({ offset: true })
      .refine((time) => Date.parse(time) >= 0)
      .nullable(),
  }),
});

@Controller()
export class GateEventsController {
  constructor(
    private readonly timers: Timers,
    private readonly scheduler: Scheduler,
  ) {}

  @EventPattern('holdpoint.gate.*')
  async onGateEvents(@Payload() events: LoggedEvent[]): Promise<void> {
    const timers = events.filter(({ data }) => 'dueAt' in data).map(timerOf);
    this.scheduler.expectIn(await this.timers.saveFromEvents(worthSaving(timers)));
  }
}

/** Each gate's newest. One that was opened and has ended within the batch needs no row. */
function worthSaving(timers: Timer[]): Timer[] {
  const opened = new Set(timers.flatMap(({ gateId, version }) => (version === 1 ? gateId : [])));
  const newest = new Map(timers.toSorted((a, b) => a.version - b.version).map((each) => [each.gateId, each]));
  return [...newest.values()].filter(({ gateId, dueAt }) => dueAt !== null || !opened.has(gateId));
}

function timerOf(event: LoggedEvent): Timer {
  const { data: timed, error } = TimedEvent.safeParse(event);
  if (!timed) throw new Unprocessable(`The event's ${error.issues[0]?.path.join('.')} is malformed.`);
  return {
    workspace: timed.workspace,
    gateId: timed.subject,
    version: timed.streamversion,
    dueAt: timed.data.dueAt,
  };
}
