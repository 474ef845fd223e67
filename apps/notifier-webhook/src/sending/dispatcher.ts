import { withinMs } from '@holdpoint/bus';
import { Background, Logger } from '@holdpoint/service';
import { Inject, Injectable } from '@nestjs/common';
import { SETTINGS, type Settings } from '../settings';
import { Queue, type Taken } from '../store/queue';
import { Sender } from './sender';

// A replica wakes for what it has queued. Looking finds late retries, and the work of a replica that has died.
const LOOK_EVERY_MS = 5000;
const PLACES_FOR_EACH_ENDPOINT = 8;
const LEASE_MARGIN_SECONDS = 10;
const FINISH_WITHIN_MS = 3000;

/** Starts the deliveries that are due. Endpoints share no places, so a slow one holds up no other. */
@Injectable()
export class Dispatcher extends Background {
  private readonly underWay = new Map<Taken, { attempt: AbortController; done: Promise<void> }>();

  constructor(
    @Inject(SETTINGS) private readonly settings: Settings,
    private readonly queue: Queue,
    private readonly sender: Sender,
    logger: Logger,
  ) {
    super('send webhooks', LOOK_EVERY_MS, logger);
  }

  override async onModuleDestroy(): Promise<void> {
    await this.repeater.stop();
    const finished = Promise.all([...this.underWay.values()].map(({ done }) => done));
    await withinMs(FINISH_WITHIN_MS, finished);
    for (const { attempt } of this.underWay.values()) attempt.abort();
    await finished;
  }

  /** Something has come due. */
  nudge(): void {
    this.repeater.nudge();
  }

  protected async repeat(): Promise<void> {
    const busy = [...this.underWay.keys()].map(({ endpoint }) => endpoint);
    const leaseSeconds = this.settings.HOLDPOINT_WEBHOOK_TIMEOUT_SECONDS + LEASE_MARGIN_SECONDS;
    for (const taken of await this.queue.take(PLACES_FOR_EACH_ENDPOINT, busy, leaseSeconds)) {
      const attempt = new AbortController();
      this.underWay.set(taken, { attempt, done: this.send(taken, attempt) });
    }
  }

  private async send(taken: Taken, attempt: AbortController): Promise<void> {
    const dueInMs = ((await this.sender.send(taken, attempt)) ?? Infinity) * 1000;
    this.underWay.delete(taken);
    this.nudge();
    if (dueInMs < 2 * LOOK_EVERY_MS) setTimeout(() => this.nudge(), Math.ceil(dueInMs)).unref();
  }
}
