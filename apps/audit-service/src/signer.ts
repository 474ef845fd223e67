import { type Checkpoint, isConsistent, leafOf } from '@holdpoint/audit';
import { Database, type Sql } from '@holdpoint/database';
import { readHeads, readLog } from '@holdpoint/event-log';
import { Background, Logger } from '@holdpoint/service';
import { Injectable } from '@nestjs/common';
import { Alerts } from './alerts';
import { type Finding, FINDINGS, isFinding } from './findings';
import { Tiles } from './tree/tiles';
import { type Tree, Trees } from './tree/trees';

// It reads the log, not the bus: the log has every position, in order and once, and a busy one is signed no more often.
const LOOK_EVERY_MS = 500;
const EVENTS_AT_ONCE = 2048;

type Growth = { checkpoint: Checkpoint; hasMore: boolean };

/**
 * Grows each tree from its log and signs it. A leaf is never read twice: a new checkpoint is the last signed one
 * plus the rows after it. So whatever happens to the log or the bus, it cannot be a fork.
 */
@Injectable()
export class Signer extends Background {
  /** The newest committed checkpoint that this process has seen of each origin, in case the tables are put back. */
  private readonly seen = new Map<string, Checkpoint>();
  /** Each workspace's origin when this process last looked. A retired one can be brought back. */
  private readonly origins = new Map<string, string>();

  constructor(
    private readonly database: Database,
    private readonly trees: Trees,
    private readonly alerts: Alerts,
    private readonly logger: Logger,
  ) {
    super('sign', LOOK_EVERY_MS, logger);
  }

  /** Signs the next page of the log, if there is one. Resolves to whether more is waiting. */
  async grow(workspace: string): Promise<boolean> {
    const signed = await this.database.transaction(async (sql) => {
      const tree = await this.trees.lock(sql, workspace);
      const result = await this.extend(sql, tree);
      if (isFinding(result)) await this.alerts.raise(sql, tree, 'signing', result);
      await this.alerts.endUnseen(sql, tree, 'signing');
      return isFinding(result) ? undefined : result;
    });
    if (!signed) return false;
    const { checkpoint, hasMore } = signed;
    const { origin, size } = checkpoint;
    const was = this.origins.get(workspace) ?? origin;
    if (was !== origin) this.logger.warn({ workspace, origin, was }, 'The log has a new origin');
    this.origins.set(workspace, origin);
    if ((this.seen.get(origin)?.size ?? -1) < size) this.seen.set(origin, checkpoint);
    return hasMore;
  }

  protected async repeat(): Promise<void> {
    for (const { workspace, origin, size, isInStep } of await this.survey()) {
      if (isInStep && this.seen.get(origin ?? '')?.size === size) continue;
      if (await this.grow(workspace)) this.repeater.nudge();
    }
  }

  /** All that an idle installation costs: a few index look-ups for each workspace. */
  private async survey(): Promise<
    { workspace: string; origin: string | null; size: number | null; isInStep: boolean | null }[]
  > {
    try {
      return await this.database.query(
        `SELECT coalesce(name, workspace) AS workspace, origin, size::float8 AS size,
           size = log.position
             AND EXISTS (SELECT FROM gate.events WHERE workspace = name AND position = size)
             AND NOT EXISTS (SELECT FROM audit.alerts WHERE origin = tree.origin AND source = 'signing' AND ended_at IS NULL)
             AS "isInStep"
         FROM gate.workspaces log FULL JOIN (SELECT * FROM audit.trees WHERE retired_at IS NULL) tree ON name = workspace`,
      );
    } catch (error) {
      // Services start in any order, and gate-service has yet to make the log's tables.
      if ((error as { code?: string }).code === '42P01' && this.seen.size === 0) return [];
      throw error;
    }
  }

  private async extend(sql: Sql, tree: Tree): Promise<Growth | Finding> {
    const last = this.trees.open(tree);
    if (isFinding(last)) return last;
    const { origin, size } = last;
    const tiles = new Tiles(sql, origin);
    const seen = this.seen.get(origin);
    if (seen && !(await isExtensionOf(seen, last, tiles))) {
      // Written back, so that other replicas, and this one after a restart, are held to it too.
      if (seen.size >= size) await this.trees.sign(sql, seen);
      return FINDINGS.treeDamaged();
    }
    // The tiles that the root is made from are the ones that growth builds on, so this vouches for all that it uses.
    if (!last.root.equals(await tiles.root(size))) return FINDINGS.treeDamaged();

    // The head first: it commits with its events, so the page can only reach further.
    const head = (await readHeads(sql, tree.workspace)).get(tree.workspace) ?? 0;
    if (size > 0) {
      // By its hash, since a log that has lost its end may have grown again.
      const [joint] = await readLog(sql, tree.workspace, { after: size - 1, before: size + 1, limit: 1 });
      if (head < size || !joint || !leafOf(joint.body).equals(await tiles.leaf(size)))
        return FINDINGS.behind(size);
    }
    const page = await readLog(sql, tree.workspace, { after: size, limit: EVENTS_AT_ONCE });
    const gap = page.findIndex(({ position }, offset) => position !== size + offset + 1);
    const leaves = (gap < 0 ? page : page.slice(0, gap)).map(({ body }) => leafOf(body));
    const grown = size + leaves.length;
    if (grown === size && head > size) return FINDINGS.missing(size + 1);
    if (grown === size && this.trees.isSignedByCurrentKey(tree)) return { checkpoint: last, hasMore: false };

    await tiles.append(size, leaves);
    const checkpoint = { origin, size: grown, root: await tiles.root(grown) };
    await this.trees.sign(sql, checkpoint);
    return { checkpoint, hasMore: head > grown };
  }
}

async function isExtensionOf(older: Checkpoint, newer: Checkpoint, tiles: Tiles): Promise<boolean> {
  if (older.size === 0 || older.size > newer.size) return older.size === 0;
  return isConsistent(older, newer, await tiles.consistencyProof(older.size, newer.size));
}
