import { DatabaseClock } from './database-clock';
import type { Foreseen, LogWriter } from './log-writer';

const LEAST_PATIENCE = 4;
const MOST_PATIENCE = 1024;

interface Run {
  stamp: string;
  /** This writer's own, one after another, since anyone else wrote or it last foresaw wrongly. */
  commits: number;
  /** How many it takes before it foresees. A miss costs a whole batch, so each makes it wait longer. */
  patience: number;
}

/** Foresees what a workspace's lock will find, where this writer has lately been the only one. */
export class Foresight {
  private readonly clock = new DatabaseClock();
  private readonly runs = new Map<string, Run>();

  of(workspace: string): Foreseen | undefined {
    const run = this.runs.get(workspace);
    const nowMs = run && run.commits >= run.patience ? this.clock.timeAt(performance.now()) : undefined;
    return nowMs === undefined ? undefined : { stamp: run!.stamp, nowMs };
  }

  committed(log: LogWriter): void {
    if (log.reading) this.clock.note(...log.reading);
    const { stamp = '', commits = 0, patience = LEAST_PATIENCE } = this.runs.get(log.workspace) ?? {};
    this.runs.set(log.workspace, {
      stamp: log.stamp,
      commits: stamp === log.stampAtLock ? commits + 1 : 1,
      patience: log.isAhead ? Math.max(LEAST_PATIENCE, patience - 1) : patience,
    });
  }

  missed(workspace: string): void {
    const run = this.runs.get(workspace)!;
    this.runs.set(workspace, { ...run, commits: 0, patience: Math.min(MOST_PATIENCE, run.patience * 4) });
  }
}
