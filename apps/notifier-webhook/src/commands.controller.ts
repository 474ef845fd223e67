import { randomUUID } from 'node:crypto';
import { Bus } from '@holdpoint/bus';
import {
  COMMANDS,
  invalidFields,
  LIMITS,
  ProblemError,
  type ReplyOf,
  type RequestOf,
} from '@holdpoint/contracts';
import { RefusedTarget, TargetGuard } from '@holdpoint/outbound';
import { Controller } from '@nestjs/common';
import { MessagePattern, Payload } from '@nestjs/microservices';
import { Dispatcher } from './sending/dispatcher';
import { eventText } from './sending/event-text';
import { post } from './sending/post';
import { Deliveries } from './store/deliveries';
import { Endpoints } from './store/endpoints';

type Asked<Name extends keyof typeof COMMANDS> = RequestOf<(typeof COMMANDS)[Name]>;
type Reply<Name extends keyof typeof COMMANDS> = Promise<ReplyOf<(typeof COMMANDS)[Name]>>;

// An admin's request is waiting.
const ANSWER_WITHIN_MS = 10_000;

/** What gate-service forwards for an admin. */
@Controller()
export class CommandsController {
  constructor(
    private readonly bus: Bus,
    private readonly endpoints: Endpoints,
    private readonly deliveries: Deliveries,
    private readonly dispatcher: Dispatcher,
    private readonly guard: TargetGuard,
  ) {}

  @MessagePattern(COMMANDS.checkWebhook.subject)
  async check(@Payload() { workspace, url, isCounted }: Asked<'checkWebhook'>): Reply<'checkWebhook'> {
    if (!isCounted && (await this.endpoints.filtersOf(workspace)).length >= LIMITS.webhooks) {
      const detail = `A workspace has at most ${LIMITS.webhooks} webhooks. Remove one first.`;
      throw new ProblemError('invalid_request', detail);
    }
    await this.guard.addressesOf(url, AbortSignal.timeout(ANSWER_WITHIN_MS)).catch((error: unknown) => {
      throw error instanceof RefusedTarget
        ? invalidFields([{ path: ['url'], message: error.message }])
        : error;
    });
    return { origin: new URL(url).origin };
  }

  @MessagePattern(COMMANDS.addWebhook.subject)
  add(@Payload() request: Asked<'addWebhook'>): Reply<'addWebhook'> {
    return this.endpoints.add(request);
  }

  @MessagePattern(COMMANDS.followWebhookEvents.subject)
  async follow(@Payload() { workspace, events }: Asked<'followWebhookEvents'>): Reply<'followWebhookEvents'> {
    for (const event of events) await this.endpoints.follow(workspace, event);
    await this.endpoints.dropAbandoned(workspace);
    return {};
  }

  @MessagePattern(COMMANDS.listWebhooks.subject)
  list(@Payload() request: Asked<'listWebhooks'>): Reply<'listWebhooks'> {
    return this.endpoints.page(request);
  }

  @MessagePattern(COMMANDS.removeWebhook.subject)
  async remove(@Payload() request: Asked<'removeWebhook'>): Reply<'removeWebhook'> {
    return { origin: (await this.endpoints.remove(request)).origin };
  }

  @MessagePattern(COMMANDS.pingWebhook.subject)
  async ping(@Payload() request: Asked<'pingWebhook'>): Reply<'pingWebhook'> {
    const target = this.endpoints.targetOf(request.id, await this.endpoints.get(request));
    const eventId = randomUUID();
    const body = JSON.stringify({
      specversion: '1.0',
      id: eventId,
      source: `urn:holdpoint:${request.workspace}`,
      type: 'holdpoint.webhook.ping.v1',
      subject: request.id,
      time: new Date(),
      datacontenttype: 'application/json',
      workspace: request.workspace,
      data: {},
    });
    const signal = AbortSignal.timeout(ANSWER_WITHIN_MS);
    const { attempt } = await post(this.guard, { ...target, eventId, body }, signal);
    if (!attempt.failure && (await this.endpoints.setDisabled(request.id, false))) this.dispatcher.nudge();
    return attempt;
  }

  @MessagePattern(COMMANDS.listWebhookDeliveries.subject)
  async listDeliveries(@Payload() request: Asked<'listWebhookDeliveries'>): Reply<'listWebhookDeliveries'> {
    await this.endpoints.get(request);
    return this.deliveries.page(request);
  }

  @MessagePattern(COMMANDS.redeliverWebhook.subject)
  async redeliver(@Payload() request: Asked<'redeliverWebhook'>): Reply<'redeliverWebhook'> {
    const endpoint = await this.endpoints.get(request);
    // Throws if it is locked, since nothing would be sent.
    this.endpoints.targetOf(endpoint.id, endpoint);
    const { id, event } = await this.deliveries.get(endpoint.id, request.deliveryId);
    if (!(await eventText(this.bus, request.workspace, Number(event.position), event.id)))
      throw new ProblemError('erased', 'The event has been erased or pruned, so it cannot be sent again.');
    const queued = await this.deliveries.queueAgain(id);
    await this.endpoints.setDisabled(endpoint.id, false);
    this.dispatcher.nudge();
    return queued;
  }
}
