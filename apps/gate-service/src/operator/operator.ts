import { ProblemError, Slug, validate } from '@holdpoint/contracts';
import { Database } from '@holdpoint/database';
import { readHeads } from '@holdpoint/event-log';
import { directoryIn } from '../directory';
import { gateSchema, PROJECTIONS } from '../features';
import { ParkedTable } from '../parked';
import { prune, type Pruned, type PruneOptions, reclaimSpace } from '../retention';
import { clearSearch } from '../search';
import { rebuild, Store } from '../store';
import { issueToken } from '../tokens';
import { createWorkspace, type FirstTokens, OPERATOR } from './workspaces';

// An operator's events are small, so the smallest broker that there may be takes them.
const MAX_EVENT_BYTES = 64 * 1024;

/**
 * What no token may do, because it crosses workspaces or comes before the first one. Access to the database is the
 * authority. It is safe beside running replicas, which find the new events by themselves.
 */
export class Operator {
  private constructor(
    private readonly database: Database,
    private readonly store: Store,
  ) {}

  static async with<T>(databaseUrl: string, work: (operator: Operator) => Promise<T>): Promise<T> {
    const database = await Database.open({ url: databaseUrl, ...gateSchema, queryTimeoutMs: 0 });
    const store = new Store(database, PROJECTIONS, () => MAX_EVENT_BYTES);
    return work(new Operator(database, store)).finally(() => store.onApplicationShutdown());
  }

  get parked(): ParkedTable {
    return new ParkedTable(this.database);
  }

  async workspaces(): Promise<{ name: string; events: number }[]> {
    return [...(await readHeads(this.database))].map(([name, events]) => ({ name, events }));
  }

  /** Undefined if it exists. */
  createWorkspace(
    name: string,
    keep?: (tokens: FirstTokens) => Promise<void>,
  ): Promise<FirstTokens | undefined> {
    return createWorkspace(this.database, this.store, validate(Slug, name, "A workspace's name"), keep);
  }

  /** For when every admin's token is lost. The log records it like any other. */
  recoverToken(workspace: string, name: string): Promise<string> {
    return this.store.commit(workspace, async (unit) => {
      if (!(await directoryIn(unit).find('person', name))) {
        throw new ProblemError(
          'not_found',
          `The workspace "${workspace}" has no person "${name}". Check the name.`,
        );
      }
      return (
        await issueToken(unit, OPERATOR, {
          holder: { type: 'person', name },
          label: 'Issued by the operator',
        })
      ).token;
    });
  }

  prune(workspace: string, options: Omit<PruneOptions, 'via'>): Promise<Pruned> {
    return prune(this.database, workspace, { ...options, via: 'operator' });
  }

  reclaimSpace(shrink: boolean): Promise<void> {
    return reclaimSpace(this.database, shrink);
  }

  async rebuild(workspace: string, progress?: (done: number, total: number) => void): Promise<number> {
    const events = await rebuild(this.database, PROJECTIONS, workspace, progress);
    await this.database.transaction((sql) => clearSearch(sql, workspace));
    return events;
  }
}
