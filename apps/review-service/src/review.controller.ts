import { Unprocessable } from '@holdpoint/bus';
import { COMMANDS, type LoggedEvent, type ReplyOf } from '@holdpoint/contracts';
import { inTraceOf } from '@holdpoint/tracing';
import { Controller, Inject } from '@nestjs/common';
import { EventPattern, MessagePattern, Payload } from '@nestjs/microservices';
import { Reviews } from './reviews';

export const DESCRIPTION = Symbol('description');
type Description = ReplyOf<typeof COMMANDS.describeReviewer>;

@Controller()
export class ReviewController {
  constructor(@Inject(DESCRIPTION) private readonly description: Description) {}

  @MessagePattern(COMMANDS.describeReviewer.subject)
  describe(): Description {
    return this.description;
  }
}

@Controller()
export class RequestsController {
  constructor(private readonly reviews: Reviews) {}

  @EventPattern('holdpoint.gate.requested.v1')
  async onRequested(@Payload() events: LoggedEvent<'holdpoint.gate.requested.v1'>[]): Promise<void> {
    for (const event of events) {
      const { workspace, subject: gateId, data } = event;
      if (data.awaiting !== 'model') continue;
      const dueAtMs = Date.parse(data.reviewBy ?? '');
      if (Number.isNaN(dueAtMs)) throw new Unprocessable("The event's reviewBy is malformed.");
      await inTraceOf(event, () => this.reviews.start({ workspace, gateId }, dueAtMs));
    }
  }
}
