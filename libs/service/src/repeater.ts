import { outsideTrace } from '@holdpoint/tracing';
import type { Logger } from './logger';

interface RepeaterOptions {
  name: string;
  /** From the end of one run to the start of the next. Without it, it runs only when nudged. */
  everyMs?: number;
  logger: Logger;
  run: () => Promise<void>;
}

/** Background work that runs at once, then now and then, and when nudged. Runs never overlap. */
export class Repeater {
  private isStarted = false;
  private isNudged = false;
  private isFailing = false;
  private timer: NodeJS.Timeout | undefined;
  private current: Promise<void> | undefined;

  constructor(private readonly options: RepeaterOptions) {}

  start(): void {
    this.isStarted = true;
    this.nudge();
  }

  /** Runs now, or once more after the current run. Does nothing before `start` or after `stop`. */
  nudge(): void {
    if (!this.isStarted) return;
    this.isNudged = true;
    clearTimeout(this.timer);
    // The run serves everyone, so it is no part of the trace of whoever nudged. It begins after `current` is
    // set, in case it nudges too.
    this.current ??= outsideTrace(() => Promise.resolve().then(() => this.runWhileNudged()));
  }

  /** Waits for the current run. */
  async stop(): Promise<void> {
    this.isStarted = false;
    clearTimeout(this.timer);
    await this.current;
  }

  private async runWhileNudged(): Promise<void> {
    while (this.isNudged && this.isStarted) {
      this.isNudged = false;
      await this.runOnce();
    }
    this.current = undefined;
    const { everyMs } = this.options;
    if (this.isStarted && everyMs !== undefined) this.timer = setTimeout(() => this.nudge(), everyMs);
  }

  private async runOnce(): Promise<void> {
    const { name, logger, run } = this.options;
    try {
      await run();
      if (this.isFailing) logger.info({ job: name }, 'Background work recovered');
      this.isFailing = false;
    } catch (error) {
      if (!this.isFailing)
        logger.warn({ job: name, err: error }, 'Background work failed; retrying until it works');
      this.isFailing = true;
    }
  }
}
