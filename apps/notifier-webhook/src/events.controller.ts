import { isErasure, type LoggedEvent, matchesEventType, type WebhookEvent } from '@holdpoint/contracts';
import { Controller } from '@nestjs/common';
import { EventPattern, Payload } from '@nestjs/microservices';
import { Dispatcher } from './sending/dispatcher';
import { Deliveries } from './store/deliveries';
import { Endpoints, type Filter } from './store/endpoints';

@Controller()
export class EventsController {
  constructor(
    private readonly endpoints: Endpoints,
    private readonly deliveries: Deliveries,
    private readonly dispatcher: Dispatcher,
  ) {}

  @EventPattern('holdpoint.*')
  async onEvents(@Payload() events: LoggedEvent[]): Promise<void> {
    const { workspace } = events[0]!;
    for (const event of events.filter(({ type }) => type.startsWith('holdpoint.webhook.')))
      await this.endpoints.follow(workspace, event as WebhookEvent);
    const filters = await this.endpoints.filtersOf(workspace);
    if (filters.length === 0) return;

    const wanted = filters.flatMap(({ former, ...filter }) =>
      events
        .filter((event) => passes(former && Number(event.position) < former.until ? former : filter, event))
        .map(({ id, position, type, subject }) => ({
          endpoint: filter.id,
          event_id: id,
          position,
          type,
          subject,
        })),
    );
    if (wanted.length > 0) await this.deliveries.add(wanted);
    const erased = events.filter(isErasure).flatMap(({ data }) => data.positions);
    if (erased.length > 0) await this.deliveries.markErased(workspace, erased);
    if (wanted.length > 0) this.dispatcher.nudge();
  }
}

function passes({ agents, types }: Filter, { type, data }: LoggedEvent): boolean {
  // As on the bus, an agent's events are those of its tasks. Its policy and its credentials are not among them.
  const agent = 'task' in data || 'taskId' in data ? data.agent : undefined;
  return (
    (agents?.some((name) => name === agent) ?? true) &&
    (types?.some((pattern) => matchesEventType(pattern, type)) ?? true)
  );
}
