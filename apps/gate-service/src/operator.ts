import { ProblemError, Slug, validate } from '@holdpoint/contracts';
import { readHeads } from '@holdpoint/event-log';
import { issueToken } from './access/tokens';
import { createWorkspace, type FirstTokens, OPERATOR } from './access/workspaces';
import { ParkedTable } from './parked/parked-table';
import { rebuild } from './store/rebuild';
import { Store } from './store/store';

// An operator's events are small, so the smallest broker that there may be takes them.
const MAX_EVENT_BYTES = 64 * 1024;

/**
 * What no token may do, because it crosses workspaces or comes before the first one. Access to the database is the
 * authority. It is safe beside running replicas, which find the new events by themselves.
 */
export class Operator {
  private constructor(private readonly store: Store) {}

  static async with<T>(databaseUrl: string, work: (operator: Operator) => Promise<T>): Promise<T> {
    const store = await Store.open({ databaseUrl, queryTimeoutMs: 0, maxEventBytes: () => MAX_EVENT_BYTES });
    return work(new Operator(store)).finally(() => store.close());
  }

  get parked(): ParkedTable {
    return new ParkedTable(this.store.database);
  }

  async workspaces(): Promise<{ name: string; events: number }[]> {
    return [...(await readHeads(this.store.database))].map(([name, events]) => ({ name, events }));
  }

  /** Undefined if it exists. */
  createWorkspace(
    name: string,
    keep?: (tokens: FirstTokens) => Promise<void>,
  ): Promise<FirstTokens | undefined> {
    return createWorkspace(this.store, validate(Slug, name, "A workspace's name"), keep);
  }

  /** For when every admin's token is lost. The log records it like any other. */
  recoverToken(workspace: string, name: string): Promise<string> {
    return this.store.commit(workspace, {}, async (batch) => {
      if (!(await batch.directory.find('person', name))) {
        throw new ProblemError(
          'not_found',
          `The workspace "${workspace}" has no person "${name}". Check the name.`,
        );
      }
      return (
        await issueToken(batch, OPERATOR, {
          holder: { type: 'person', name },
          label: 'Issued by the operator',
        })
      ).token;
    });
  }

  rebuild(workspace: string, progress?: (done: number, total: number) => void): Promise<number> {
    return rebuild(this.store.database, workspace, progress);
  }
}
