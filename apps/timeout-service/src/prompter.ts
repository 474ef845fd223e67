import { Bus } from '@holdpoint/bus';
import { COMMANDS } from '@holdpoint/contracts';
import { Logger } from '@holdpoint/service';
import { Injectable } from '@nestjs/common';
import { TimerMetrics } from './timer-metrics';
import { type TakenTimer, Timers } from './timers';

const FULL_BATCH = 500;
const ANSWER_WITHIN_MS = 5000;
const TAKE_FOR_MS = ANSWER_WITHIN_MS + 1000;

/** Sends a batch of a workspace's due timers to gate-service. */
@Injectable()
export class Prompter {
  /**
   * Only for workspaces that failed lately. A failure halves the batch and a success doubles it, so a gate that
   * cannot be settled ends up alone, and an outage costs one row for each try.
   */
  private readonly batchSizes = new Map<string, number>();
  private readonly failing = new Set<string>();

  constructor(
    private readonly bus: Bus,
    private readonly timers: Timers,
    private readonly logger: Logger,
    private readonly metrics: TimerMetrics,
  ) {}

  /** Resolves to whether it worked. A timer that was not answered for stays due. */
  async prompt(workspace: string): Promise<boolean> {
    try {
      const size = this.batchSizes.get(workspace) ?? FULL_BATCH;
      const taken = await this.timers.take(workspace, size, TAKE_FOR_MS);
      if (taken.length === 0) return true;
      await this.send(workspace, taken);
      if (size * 2 < FULL_BATCH) this.batchSizes.set(workspace, size * 2);
      else this.batchSizes.delete(workspace);
      if (this.failing.delete(workspace)) this.logger.info({ workspace }, 'Timers are firing again');
      return true;
    } catch (err) {
      if (!this.failing.has(workspace))
        this.logger.warn({ workspace, err }, 'Timers failed to fire; retrying');
      this.failing.add(workspace);
      return false;
    }
  }

  private async send(workspace: string, taken: TakenTimer[]): Promise<void> {
    const request = { workspace, gateIds: taken.map(({ gateId }) => gateId) };
    const { timers } = await this.bus
      .request(COMMANDS.settleDue, request, { timeoutMs: ANSWER_WITHIN_MS })
      .catch(async (error: unknown) => {
        this.batchSizes.set(workspace, Math.ceil(taken.length / 2));
        await this.timers.putBack(workspace, taken);
        throw error;
      });
    this.metrics.fired(taken);
    await this.timers.saveAnswers(workspace, taken, timers);
  }
}
