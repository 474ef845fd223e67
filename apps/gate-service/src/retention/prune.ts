import { rm } from 'node:fs/promises';
import { hostname, userInfo } from 'node:os';
import { basename } from 'node:path';
import type { Database, Sql } from '@holdpoint/database';
import { LogWriter, NOW } from '@holdpoint/event-log';
import { SYSTEM } from '@holdpoint/gate';
import { writeArchive } from '@holdpoint/history/archive';
import { PROJECTIONS } from '../features';
import { longestWindowSeconds } from '../policy';
import { UnitOfWork } from '../store';
import { type Batch, isIntact, readBatch, removeBatch } from './batch';
import { type Horizon, horizonOf } from './horizon';
import { isFull, type Kept, type Piece, piecesOf, whyKept } from './rules';
import { type OldTask, rowsOf, tasksBetween, tasksNamed } from './tasks';

const MAX_EVENT_BYTES = 2 ** 17;

export interface PruneOptions {
  before: string;
  via: 'operator' | 'schedule';
  /** The folder that gets the events first. */
  archive?: string;
  dryRun?: boolean;
  /** Ends it after the batch that is under way. */
  signal?: AbortSignal;
  progress?: (position: number, last: number) => void;
}

export interface Pruned extends Pick<Horizon, 'before' | 'heldBack'> {
  workspace: string;
  tasks: number;
  gates: number;
  events: number;
  /** How many of the tasks that are old enough stay, and why. */
  kept: Partial<Record<Kept, number>>;
}

/**
 * Removes a workspace's old tasks, a batch at a time. Each is read and archived with no lock, and then checked again
 * and removed in one commit. So it may be killed at any moment, and any number may run at once.
 */
export async function prune(database: Database, workspace: string, options: PruneOptions): Promise<Pruned> {
  const horizon = await horizonOf(database, workspace, options.before);
  return new Run(database, workspace, options, horizon).toEnd();
}

class Run {
  private readonly done = { tasks: 0, gates: 0, events: 0 };
  private readonly kept = new Map<string, Kept>();
  private readonly windows = new Map<string, number>();

  constructor(
    private readonly database: Database,
    private readonly workspace: string,
    private readonly options: PruneOptions,
    private readonly horizon: Horizon,
  ) {}

  async toEnd(): Promise<Pruned> {
    const { database, workspace, options, horizon } = this;
    for (let after = 0; !options.signal?.aborted;) {
      const tasks = await tasksBetween(database, workspace, after, horizon.position);
      if (tasks.length === 0) break;
      // If something got in the way, what is left of these tasks is read again.
      if (await this.prunePage(tasks)) after = tasks.at(-1)!.position;
    }
    const kept: Pruned['kept'] = {};
    for (const reason of this.kept.values()) kept[reason] = (kept[reason] ?? 0) + 1;
    return { workspace, before: horizon.before, heldBack: horizon.heldBack, ...this.done, kept };
  }

  private async prunePage(tasks: OldTask[]): Promise<boolean> {
    const [clock] = await this.database.query<{ now: string }>(`SELECT ${NOW} AS now`);
    let pieces: Piece[] = [];
    for (const old of tasks.filter(({ last }) => last <= this.horizon.position)) {
      for (const piece of await this.piecesToPrune(old, clock!.now)) {
        pieces.push(piece);
        if (!isFull(pieces.flatMap(({ rows }) => rows))) continue;
        if (!(await this.pruneBatch(pieces))) return false;
        this.options.progress?.(old.position, this.horizon.position);
        pieces = [];
      }
    }
    if (pieces.length > 0 && !(await this.pruneBatch(pieces))) return false;
    this.options.progress?.(tasks.at(-1)!.position, this.horizon.position);
    return true;
  }

  private async piecesToPrune(old: OldTask, now: string): Promise<Piece[]> {
    const { id, agent } = old.task;
    let reason = whyKept(old, now);
    const rows = reason ? [] : await rowsOf(this.database, this.workspace, id);
    if (rows.some(({ type }) => type === 'holdpoint.limit.used.v1')) {
      if (!this.windows.has(agent))
        this.windows.set(agent, await longestWindowSeconds(this.database, this.workspace, agent));
      reason = whyKept(old, now, this.windows.get(agent));
    }
    if (reason) this.kept.set(id, reason);
    return reason || rows.at(-1)?.position !== old.last ? [] : piecesOf(id, rows);
  }

  /** False if it was left as it is. */
  private async pruneBatch(pieces: Piece[]): Promise<boolean> {
    if (this.options.signal?.aborted) return false;
    const batch = await readBatch(this.database, this.workspace, pieces);
    if (!this.options.dryRun && (batch.events.length === 0 || !(await this.commit(batch)))) return false;
    this.done.tasks += batch.taskIds.length;
    this.done.gates += batch.gateIds.length;
    this.done.events += batch.events.length;
    return true;
  }

  private async commit(batch: Batch): Promise<boolean> {
    const { workspace, options } = this;
    const file = options.archive && (await writeArchive(options.archive, workspace, batch.events));
    // Not among the shared commits, whose other commands would go on from what they had read of these tasks.
    const isDone = await this.database.transaction(async (sql) => {
      const unit = await UnitOfWork.begin(new LogWriter(sql, workspace, MAX_EVENT_BYTES), PROJECTIONS);
      if (!(await isIntact(unit, batch)) || !(await this.areStillOver(sql, batch, unit.now))) return false;
      await removeBatch(unit, batch, {
        by: SYSTEM.by,
        via: options.via,
        account: account(),
        before: this.horizon.before,
        archive: file ? basename(file) : null,
      });
      return true;
    });
    // After an error the commit may have happened, so the file stays.
    if (!isDone && file) await rm(file);
    return isDone;
  }

  private async areStillOver(sql: Sql, { pieces }: Batch, now: string): Promise<boolean> {
    const lasts = new Map(pieces.map(({ taskId, last }) => [taskId, last]));
    const tasks = await tasksNamed(sql, this.workspace, [...lasts.keys()]);
    const isOver = (old: OldTask) => old.last === lasts.get(old.task.id) && !whyKept(old, now);
    return tasks.length === lasts.size && tasks.every(isOver);
  }
}

function account(): string {
  try {
    return `${userInfo().username}@${hostname()}`;
  } catch {
    // A container's user may have no name.
    return `${process.getuid?.()}@${hostname()}`;
  }
}
