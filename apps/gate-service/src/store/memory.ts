import type { Roster } from '@holdpoint/gate';
import type { Entry, EntryKind } from './directory';
import type { GateRecord } from './gate-table';
import { PolicyCache } from './policy-table';
import type { TaskRecord } from './task-table';

const KEPT_OF_EACH_KIND = 1000;

/** A run of one workspace's commits that were all this replica's own. */
export interface Run {
  /** Where the last of them left the log. */
  mark: string;
  commits: number;
}

/** Keeps the newest entries, each for as long as its run lasts. */
export class Shelf<T> {
  private readonly entries = new Map<string, { run: Run; value: T }>();

  get(run: Run, key: string): T | undefined {
    const entry = this.entries.get(key);
    return entry?.run === run ? entry.value : undefined;
  }

  set(run: Run, key: string, value: T | undefined): void {
    this.entries.delete(key);
    if (value !== undefined) this.entries.set(key, { run, value });
    if (this.entries.size > KEPT_OF_EACH_KIND) this.entries.delete(this.entries.keys().next().value!);
  }
}

/**
 * What a replica's own commits left, so that the next need not read it again. It counts only while the log's mark,
 * read under the lock, shows that nobody else has written since.
 */
export class Memory {
  /** A saved version never changes, so these belong to no run. */
  readonly policies = new PolicyCache();
  readonly gates = new Shelf<GateRecord>();
  readonly tasks = new Shelf<TaskRecord>();
  readonly entries = new Shelf<Entry<EntryKind>>();
  readonly rosters = new Shelf<Roster>();
  private readonly runs = new Map<string, Run>();

  /** None while replicas take turns, since counting on a run that has ended costs a round trip. */
  likelyRun(workspace: string): Run | undefined {
    const run = this.runs.get(workspace);
    return run && run.commits > 1 ? run : undefined;
  }

  /** Notes a commit that took the log from one mark to another, and returns the run that it belongs to. */
  advance(workspace: string, from: string, to: string): Run {
    const last = this.runs.get(workspace);
    const run = last?.mark === from ? last : { mark: from, commits: 0 };
    run.mark = to;
    run.commits++;
    this.runs.set(workspace, run);
    return run;
  }

  forget(workspace: string): void {
    this.runs.delete(workspace);
  }
}
