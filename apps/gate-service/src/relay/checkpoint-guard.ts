import type { Bus } from '@holdpoint/bus';
import { COMMANDS, ProblemError } from '@holdpoint/contracts';
import { type Logger, Repeater } from '@holdpoint/service';

const ASK_EVERY_MS = 2000;

/** Gates work without audit-service, so only its word that a log has lost events counts. That stands until its next. */
export class CheckpointGuard {
  private behind: string[] = [];
  private readonly repeater: Repeater;

  constructor(
    private readonly bus: Bus,
    logger: Logger,
  ) {
    const run = () => this.ask();
    this.repeater = new Repeater({ name: 'checkpoint guard', everyMs: ASK_EVERY_MS, logger, run });
  }

  async start(): Promise<void> {
    await this.ask();
    this.repeater.start();
  }

  stop(): Promise<void> {
    return this.repeater.stop();
  }

  async ask(): Promise<void> {
    const answer = await this.bus
      .request(COMMANDS.listLogsBehind, {}, { timeoutMs: 500 })
      .catch(() => undefined);
    if (answer) this.behind = answer.workspaces;
  }

  assertWhole(workspace = this.behind[0]): void {
    if (workspace === undefined || !this.behind.includes(workspace)) return;
    throw new ProblemError(
      'unavailable',
      `The log of workspace "${workspace}" is behind its signed checkpoint, so spent approvals could be claimed again. ` +
        'Recover the database to its latest state, or stop the services and run: holdpoint admin restore --in-place',
    );
  }
}
