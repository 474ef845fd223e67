import { Bus } from '@holdpoint/bus';
import { COMMANDS } from '@holdpoint/contracts';
import type { OpenGate } from '@holdpoint/gate';
import { Injectable } from '@nestjs/common';

const TRUSTED_FOR_MS = 2000;

type Availability = OpenGate['reviewer'];

/** Whether a model can review a call now. With none, the call goes to a person at once instead of after a wait. */
@Injectable()
export class Reviewer {
  private last: { availability: Availability; untilMs: number } | undefined;

  constructor(private readonly bus: Bus) {}

  /** Undefined if it has not been asked lately. */
  get known(): Availability | undefined {
    return this.last && this.last.untilMs > performance.now() ? this.last.availability : undefined;
  }

  async ask(): Promise<Availability> {
    const availability = await this.bus.request(COMMANDS.describeReviewer, {}, { timeoutMs: 1000 }).then(
      ({ model, deadlineSeconds }) =>
        model === null ? { missing: 'No review model is configured.' } : { deadlineSeconds },
      () => ({ missing: 'review-service is not answering.' }),
    );
    this.last = { availability, untilMs: performance.now() + TRUSTED_FOR_MS };
    return availability;
  }
}
