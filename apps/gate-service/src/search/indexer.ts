import { performance } from 'node:perf_hooks';
import { ProblemError } from '@holdpoint/contracts';
import { Database } from '@holdpoint/database';
import { Logger } from '@holdpoint/service';
import { outsideTrace } from '@holdpoint/tracing';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Store } from '../store';
import { readBatch } from './batch';
import { readProgress, writeEntries } from './table';

/** Long enough for most gates to have ended, so that each is indexed once. */
const GATHER_MS = 3000;
/** A process that is busier than this leaves the index for later, since a burst of calls needs the time more. */
const BUSY_SHARE = 0.5;
const MOST_PUT_OFF_MS = 30_000;
const SEARCH_WAITS_MS = 10_000;

/**
 * Makes the index follow the log, beside the commits and without their lock. It works a while after a commit and
 * before a search, so an idle workspace costs nothing, and a search sees all that was written before it.
 */
@Injectable()
export class Indexer implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly behind = new Set<string>();
  private readonly underWay = new Map<string, Promise<void>>();
  private timer: NodeJS.Timeout | undefined;
  private isStopping = false;
  private isFailing = false;

  constructor(
    private readonly database: Database,
    private readonly logger: Logger,
    store: Store,
  ) {
    store.afterCommit(({ workspace }) => this.soon(workspace));
  }

  async onApplicationBootstrap(): Promise<void> {
    const rows = await this.database.query<{ name: string }>(
      `SELECT name FROM gate.workspaces log LEFT JOIN gate.search_progress progress ON workspace = name
       WHERE log.position > coalesce(progress.position, 0)`,
    );
    for (const { name } of rows) this.soon(name);
  }

  async onModuleDestroy(): Promise<void> {
    this.isStopping = true;
    clearTimeout(this.timer);
    await Promise.allSettled(this.underWay.values());
  }

  /** Resolves once all that is in the log now can be found. A search never answers from a part of it. */
  async catchUp(workspace: string): Promise<void> {
    const left = await this.indexUntil(workspace, performance.now() + SEARCH_WAITS_MS);
    if (!left) return;
    this.soon(workspace);
    const share = Math.floor((100 * left.indexed) / left.head);
    throw new ProblemError(
      'unavailable',
      `The search index is being built, and is ${share}% done. Try again shortly.`,
    );
  }

  private soon(workspace: string): void {
    this.behind.add(workspace);
    if (!this.timer) outsideTrace(() => this.awaitLull());
  }

  private awaitLull(waitedMs = GATHER_MS): void {
    if (this.isStopping) return;
    const before = performance.eventLoopUtilization();
    this.timer = setTimeout(() => {
      const isBusy = performance.eventLoopUtilization(before).utilization > BUSY_SHARE;
      if (isBusy && waitedMs < MOST_PUT_OFF_MS) this.awaitLull(waitedMs + GATHER_MS);
      else void this.indexAll();
    }, GATHER_MS);
  }

  private async indexAll(): Promise<void> {
    for (const workspace of [...this.behind]) {
      this.behind.delete(workspace);
      try {
        await this.indexUntil(workspace, Infinity);
        this.isFailing = false;
      } catch (err) {
        this.behind.add(workspace);
        if (!this.isFailing)
          this.logger.warn({ err, workspace }, 'Cannot index for search; retrying until it works');
        this.isFailing = true;
      }
    }
    this.timer = undefined;
    for (const workspace of this.behind) this.soon(workspace);
  }

  /** Resolves to how far it got, if that is short of where the log ended at the start. */
  private async indexUntil(workspace: string, deadlineMs: number) {
    for (let end = Infinity; ;) {
      const progress = await readProgress(this.database, workspace);
      end = Math.min(end, progress.head);
      if (progress.indexed >= end) return undefined;
      if (this.isStopping || performance.now() > deadlineMs) return progress;
      const work =
        this.underWay.get(workspace) ??
        this.indexBatch(workspace, progress.indexed, end).finally(() => this.underWay.delete(workspace));
      this.underWay.set(workspace, work);
      await work;
    }
  }

  private async indexBatch(workspace: string, indexed: number, head: number): Promise<void> {
    const batch = await readBatch(this.database, workspace, indexed, head);
    await this.database.transaction((sql) => writeEntries(sql, workspace, batch));
  }
}
