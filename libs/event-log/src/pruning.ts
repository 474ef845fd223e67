import { hash } from 'node:crypto';
import type { Sql } from '@holdpoint/database';
import { BLOCK } from './pruning-tables';

const ENTRY_BYTES = 33;

export interface PrunedLeaf {
  position: number;
  leaf: string;
  /** The position of the event that says so. */
  prunedBy: number;
}

/** As `gate.stream_key` makes it. */
export const streamKey = (stream: string): string =>
  String(hash('sha256', stream, 'buffer').readBigInt64BE());

/** Removes the events that the pruning at `position` names. The caller holds the lock, and has written that event. */
export async function pruneNamed(sql: Sql, workspace: string, position: number): Promise<void> {
  await sql.query('SELECT gate.prune($1, $2)', [workspace, position]);
}

/** What audit-service and notifier-webhook still need of a log. */
export async function readNeeded(sql: Sql, workspace: string) {
  const [needed] = await sql.query<{ signed: number; hasAlert: boolean; undelivered: number | null }>(
    'SELECT signed::float8, has_alert AS "hasAlert", undelivered::float8 FROM gate.needed($1)',
    [workspace],
  );
  return needed!;
}

const LAST_BLOCK = `FROM gate.pruned WHERE workspace = $1 AND block = (SELECT max(block) FROM gate.pruned WHERE workspace = $1)`;

/** The last position that was pruned, or 0. */
export async function readLastPruned(sql: Sql, workspace: string): Promise<number> {
  const [row] = await sql.query<{ last: number | null }>(
    `SELECT max(block * ${BLOCK} + get_byte(leaves, length(leaves) - ${ENTRY_BYTES}))::float8 AS last ${LAST_BLOCK}`,
    [workspace],
  );
  return row!.last ?? 0;
}

/** Each pruning's time is later than every event up to its last, so those that reached furthest speak for all. */
export async function readPrunedBefore(sql: Sql, workspace: string): Promise<string | null> {
  const [row] = await sql.query<{ before: string | null }>(
    `SELECT max(body::json #>> '{data,before}') AS before FROM gate.events
     WHERE workspace = $1 AND position = ANY(ARRAY(SELECT pruning ${LAST_BLOCK}))`,
    [workspace],
  );
  return row!.before;
}

/** What is left of the pruned events after one position and up to another, in no order. */
export async function readPruned(sql: Sql, workspace: string, after: number, until: number) {
  const rows = await sql.query<{ block: number; prunedBy: number; leaves: Buffer }>(
    `SELECT block::float8 AS block, pruning::float8 AS "prunedBy", leaves FROM gate.pruned p
     WHERE workspace = $1 AND p.block BETWEEN $2::bigint / ${BLOCK} AND $3::bigint / ${BLOCK}`,
    [workspace, after + 1, until],
  );
  const found: PrunedLeaf[] = [];
  for (const { block, prunedBy, leaves } of rows) {
    for (let at = 0; at < leaves.length; at += ENTRY_BYTES) {
      const position = block * BLOCK + leaves[at]!;
      if (position > after && position <= until)
        found.push({ position, prunedBy, leaf: leaves.toString('base64', at + 1, at + ENTRY_BYTES) });
    }
  }
  return found;
}
