import { Bus } from '@holdpoint/bus';
import {
  COMMANDS,
  type Payloads,
  ProblemError,
  readOwnJson,
  type Reply,
  retryParked,
} from '@holdpoint/contracts';
import { Background, Logger } from '@holdpoint/service';
import { Controller } from '@nestjs/common';
import { MessagePattern, Payload } from '@nestjs/microservices';
import { type ParkedKey, ParkedTable } from './parked-table';

// While nothing is parked, a look finds only what a replica that has since died put on the list.
const LOOK_EVERY_MS = 60_000;
const LOOK_WHILE_PARKED_MS = 1000;
const ANSWER_WITHIN_MS = 5000;
const TAKE_FOR_SECONDS = ANSWER_WITHIN_MS / 1000 + 1;

/**
 * Keeps the list of parked events, and carries out the retries that operators ask for. They ask by marking a row,
 * because an operator's command can always reach the database, and not always the bus.
 */
@Controller()
export class ParkedController extends Background {
  private isStopping = false;
  private soon: NodeJS.Timeout | undefined;

  constructor(
    private readonly table: ParkedTable,
    private readonly bus: Bus,
    private readonly logger: Logger,
  ) {
    super('retry parked events', LOOK_EVERY_MS, logger);
  }

  override async onModuleDestroy(): Promise<void> {
    this.isStopping = true;
    await this.repeater.stop();
    clearTimeout(this.soon);
  }

  @MessagePattern(COMMANDS.parkEvents.subject)
  async park(@Payload() request: Payloads['parkEvents']): Reply<'parkEvents'> {
    await this.table.add(request);
    this.repeater.nudge();
    return {};
  }

  protected async repeat(): Promise<void> {
    clearTimeout(this.soon);
    let isEmpty = false;
    try {
      isEmpty = await this.table.isEmpty();
      if (!isEmpty) await this.retryAsked();
    } finally {
      if (!isEmpty) this.soon = setTimeout(() => this.repeater.nudge(), LOOK_WHILE_PARKED_MS);
    }
  }

  /** A service that does not answer is passed over, so that it holds up no other's retries. */
  private async retryAsked(): Promise<void> {
    const silent: string[] = [];
    while (!this.isStopping) {
      const key = await this.table.takeRetry(TAKE_FOR_SECONDS, silent);
      if (!key) return;
      try {
        const reason = await this.retry(key);
        await this.table.endRetry(key, reason);
        this.logger.info({ parked: key, reason }, 'Retried a parked event');
      } catch (err) {
        silent.push(key.service);
        this.logger.warn({ parked: key, err }, 'Cannot retry a parked event yet');
      }
    }
  }

  /** With the log's text, since it may have been the stream's copy that was at fault. */
  private async retry(key: ParkedKey): Promise<string | null> {
    const stored = await this.table.eventAt(key);
    if (!stored) return 'The log has no event at this position.';
    let event: unknown;
    try {
      event = readOwnJson(stored.body);
    } catch {
      return "The log's row is not JSON.";
    }
    try {
      return (await this.bus.request(retryParked(key.service), { event }, { timeoutMs: ANSWER_WITHIN_MS }))
        .reason;
    } catch (error) {
      if (error instanceof ProblemError && error.code !== 'unavailable') return error.message;
      throw error;
    }
  }
}
