import { Database } from '@holdpoint/database';
import { SharedCommits } from '@holdpoint/event-log';
import { confirm, needsOf } from '../access/authority';
import type { Caller } from '../access/caller';
import { Batch } from './batch';
import { Directory } from './directory';
import { Memory } from './memory';
import { MIGRATIONS } from './migrations';
import type { Needs } from './working-set';

export interface StoreOptions {
  databaseUrl: string;
  queryTimeoutMs?: number;
  maxEventBytes(): number;
}

/** gate-service's database: the log, and the tables that are written with it. */
export class Store {
  private readonly commits: SharedCommits<Batch, Needs>;
  private readonly listeners: ((batch: Batch) => void)[] = [];
  private readonly guards: ((workspace: string) => void)[] = [];

  private constructor(
    readonly database: Database,
    options: StoreOptions,
  ) {
    const memory = new Memory();
    this.commits = new SharedCommits(database, {
      maxEventBytes: () => options.maxEventBytes(),
      begin: (log, needs) => Batch.begin(log, memory, needs),
      end: (batch) => batch.flush(),
      committed: (batch) => {
        batch.committed();
        for (const listener of this.listeners) listener(batch);
      },
    });
  }

  static async open(options: StoreOptions): Promise<Store> {
    const { databaseUrl: url, queryTimeoutMs } = options;
    return new Store(
      await Database.open({ url, schema: 'gate', migrations: MIGRATIONS, queryTimeoutMs }),
      options,
    );
  }

  /** Runs `work` under the workspace's lock, and resolves once its changes are durable. It may be run twice. */
  async commit<T>(workspace: string, needs: Needs, work: (batch: Batch) => Promise<T>): Promise<T> {
    for (const guard of this.guards) guard(workspace);
    return this.commits.run(workspace, needs, work);
  }

  /** The same for someone's request. `work` gets the caller as they are under the lock, or is not run at all. */
  commitAs<T>(caller: Caller, needs: Needs, work: (batch: Batch, caller: Caller) => Promise<T>): Promise<T> {
    return this.commit(caller.workspace, { ...needs, ...needsOf(caller) }, async (batch) =>
      work(batch, await confirm(batch, caller)),
    );
  }

  /** `guard` throws to refuse a command. */
  beforeCommand(guard: (workspace: string) => void): void {
    this.guards.push(guard);
  }

  afterCommit(listener: (batch: Batch) => void): void {
    this.listeners.push(listener);
  }

  directory(workspace: string): Directory {
    return new Directory(this.database, workspace);
  }

  async close(): Promise<void> {
    await this.commits.idle();
    await this.database.close();
  }
}
