import type { Database } from '@holdpoint/database';
import { SharedCommits } from '@holdpoint/event-log';
import { Memory } from './memory';
import { type Needs, type ProjectionClass, UnitOfWork } from './unit-of-work';

export type Work<T, With extends unknown[] = []> = (unit: UnitOfWork, ...more: With) => Promise<T>;

/** Commits to the log, and with it to the read tables of whichever projections it is given. */
export class Store {
  private readonly commits: SharedCommits<UnitOfWork, Needs | undefined>;
  private readonly listeners: ((unit: UnitOfWork) => void)[] = [];
  private readonly guards: ((workspace: string) => void)[] = [];

  constructor(
    private readonly database: Database,
    projections: readonly ProjectionClass[],
    maxEventBytes: () => number,
  ) {
    const memory = new Memory();
    this.commits = new SharedCommits(database, {
      maxEventBytes,
      begin: (log, needs) =>
        UnitOfWork.begin(
          log,
          projections,
          memory,
          needs.flatMap((each) => each ?? []),
        ),
      end: (unit) => unit.flush(),
      committed: (unit) => {
        unit.committed();
        if (unit.facts.length > 0) for (const listener of this.listeners) listener(unit);
      },
    });
  }

  /** Runs `work` under the workspace's lock, and resolves once its changes are durable. It may be run twice. */
  commit<T>(workspace: string, work: Work<T>): Promise<T>;
  commit<T>(workspace: string, needs: Needs, work: Work<T>): Promise<T>;
  async commit<T>(workspace: string, ...rest: [Work<T>] | [Needs, Work<T>]): Promise<T> {
    for (const guard of this.guards) guard(workspace);
    const [needs, work] = rest.length === 2 ? rest : [undefined, rest[0]];
    return this.commits.run(workspace, needs, work);
  }

  /** `guard` throws to refuse a command. */
  beforeCommand(guard: (workspace: string) => void): void {
    this.guards.push(guard);
  }

  /** Hears of each commit that appended. */
  afterCommit(listener: (unit: UnitOfWork) => void): void {
    this.listeners.push(listener);
  }

  async onApplicationShutdown(): Promise<void> {
    await this.commits.idle();
    await this.database.close();
  }
}
