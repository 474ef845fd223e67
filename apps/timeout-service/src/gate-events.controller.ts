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
    this.scheduler.expectIn(await this.timers.saveFromEvents(timers));
  }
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
