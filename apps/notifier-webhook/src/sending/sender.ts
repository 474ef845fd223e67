import { Bus } from '@holdpoint/bus';
import { ProblemError } from '@holdpoint/contracts';
import { TargetGuard } from '@holdpoint/outbound';
import { Logger, Metrics } from '@holdpoint/service';
import { annotate, gateIdOfEvent, headOfEvent, inSpan, resumingEvent } from '@holdpoint/tracing';
import { Inject, Injectable } from '@nestjs/common';
import { SpanKind } from '@opentelemetry/api';
import { SETTINGS, type Settings } from '../settings';
import { Endpoints } from '../store/endpoints';
import { Queue, type Taken } from '../store/queue';
import { eventText } from './event-text';
import { post } from './post';
import { GONE, retryInSeconds } from './retry';

const PAUSE_AFTER_OUTAGE_SECONDS = 2;
const TIME_IS_UP = new Error('The time for an attempt is up.');

/** Makes one attempt at a delivery, and writes down how it went. */
@Injectable()
export class Sender {
  private readonly attempts;

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly bus: Bus,
    private readonly queue: Queue,
    private readonly endpoints: Endpoints,
    private readonly guard: TargetGuard,
    private readonly logger: Logger,
    metrics: Metrics,
  ) {
    this.attempts = metrics.counter({
      name: 'holdpoint_webhook_attempts_total',
      help: 'Attempts to deliver an event to a webhook, by result.',
      labels: ['result'],
    });
    for (const result of ['delivered', 'retrying', 'failed']) this.attempts.inc({ result }, 0);
  }

  /** Resolves to the seconds until it is due again, if it is. Aborting `attempt` gives the delivery back. */
  async send(taken: Taken, attempt: AbortController): Promise<number | undefined> {
    // The clock starts before anything else, so that no request outlives its lease.
    const deadline = setTimeout(
      () => attempt.abort(TIME_IS_UP),
      this.settings.HOLDPOINT_WEBHOOK_TIMEOUT_SECONDS * 1000,
    );
    try {
      return await this.deliver(taken, attempt.signal);
    } catch (err) {
      // An outage is logged once, by whatever lost its connection.
      const level = err instanceof ProblemError || attempt.signal.aborted ? 'debug' : 'warn';
      this.logger[level]({ err, webhook: taken.endpoint }, 'A delivery was put back');
      // If this fails too, the lease runs out.
      await this.queue.putBack(taken, PAUSE_AFTER_OUTAGE_SECONDS).catch(() => undefined);
      return PAUSE_AFTER_OUTAGE_SECONDS;
    } finally {
      clearTimeout(deadline);
    }
  }

  private async deliver(taken: Taken, signal: AbortSignal): Promise<number | undefined> {
    const { workspace, position, endpoint: webhook } = taken;
    const body = await eventText(this.bus, workspace, Number(position), taken.eventId);
    if (body === undefined) {
      await this.queue.dropAsErased(taken);
      return undefined;
    }
    signal.throwIfAborted();
    const attributes = { 'holdpoint.workspace': workspace, 'holdpoint.webhook': webhook };
    return resumingEvent(body, () =>
      inSpan('send webhook', { kind: SpanKind.CLIENT, attributes }, () => this.attempt(taken, body, signal)),
    );
  }

  private async attempt(taken: Taken, body: string, signal: AbortSignal): Promise<number | undefined> {
    const { workspace, endpoint: webhook, failures } = taken;
    const message = { ...this.endpoints.targetOf(webhook, taken), eventId: taken.eventId, body };
    const posted = await post(this.guard, message, signal);
    const { failure, responseStatus } = posted.attempt;
    if (responseStatus === null && signal.reason !== TIME_IS_UP) signal.throwIfAborted();
    if (responseStatus === GONE && (await this.endpoints.setDisabled(webhook, true)))
      this.logger.warn({ workspace, webhook }, 'Disabled a webhook that answered 410, until it takes a ping');

    const seconds = retryInSeconds(this.settings.HOLDPOINT_WEBHOOK_RETRY_SECONDS, failures, posted);
    await this.queue.record(taken, posted.attempt, seconds);
    const result = !failure ? 'delivered' : seconds === undefined ? 'failed' : 'retrying';
    this.attempts.inc({ result });
    annotate({
      'holdpoint.delivery.result': result,
      'http.response.status_code': responseStatus ?? undefined,
    });
    if (result === 'failed') {
      const event = headOfEvent(body);
      const gateId = event && gateIdOfEvent(event);
      this.logger.warn({ workspace, gateId, webhook, delivery: taken.id, failure }, 'Gave up on a delivery');
    }
    return seconds;
  }
}
