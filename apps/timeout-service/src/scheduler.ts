import { setTimeout as sleep } from 'node:timers/promises';
import { Background, Logger } from '@holdpoint/service';
import { Injectable } from '@nestjs/common';
import { Prompter } from './prompter';
import { Timers } from './timers';

// A replica wakes for the timers that it stores. Looking also finds those of a replica that has died.
const LOOK_EVERY_MS = 2000;
const PAUSE_AFTER_FAILURE_MS = 200;
const WORKSPACES_AT_ONCE = 32;
// In a burst, gate-service settles one batch while the next is taken and the last is saved.
const PROMPTS_OF_A_WORKSPACE = 2;

/** Sleeps until a timer is due. Workspaces are prompted side by side, so a slow one holds up no other. */
@Injectable()
export class Scheduler extends Background {
  private readonly prompting = new Map<string, Set<Promise<void>>>();
  private alarm: NodeJS.Timeout | undefined;

  constructor(
    private readonly timers: Timers,
    private readonly prompter: Prompter,
    logger: Logger,
  ) {
    super('fire timers', LOOK_EVERY_MS, logger);
  }

  override async onModuleDestroy(): Promise<void> {
    await this.repeater.stop();
    clearTimeout(this.alarm);
    await Promise.all([...this.prompting.values()].flatMap((prompts) => [...prompts]));
  }

  /** Tells it of a timer that was just stored. */
  expectIn(inMs: number | null): void {
    if (isSoon(inMs)) this.repeater.nudge();
  }

  protected async repeat(): Promise<void> {
    const { dueWorkspaces, nextInMs } = await this.timers.outlook();
    clearTimeout(this.alarm);
    if (isSoon(nextInMs))
      this.alarm = setTimeout(() => this.repeater.nudge(), Math.max(1, Math.ceil(nextInMs)));
    for (const workspace of dueWorkspaces) {
      // Also for a second prompt, so that a workspace with a backlog gives up its place to one that waits.
      if (this.prompting.size === WORKSPACES_AT_ONCE) break;
      const prompts = this.prompting.get(workspace) ?? new Set();
      if (prompts.size === PROMPTS_OF_A_WORKSPACE) continue;
      const prompt = this.prompt(workspace).then(() => {
        prompts.delete(prompt);
        if (prompts.size === 0) this.prompting.delete(workspace);
        this.repeater.nudge();
      });
      this.prompting.set(workspace, prompts.add(prompt));
    }
  }

  private async prompt(workspace: string): Promise<void> {
    if (!(await this.prompter.prompt(workspace))) await sleep(PAUSE_AFTER_FAILURE_MS);
  }
}

/** A later timer is found in time by a regular look. */
const isSoon = (inMs: number | null): inMs is number => inMs !== null && inMs < 2 * LOOK_EVERY_MS;
