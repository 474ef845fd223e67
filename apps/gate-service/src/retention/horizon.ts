import { setTimeout as sleep } from 'node:timers/promises';
import { ProblemError } from '@holdpoint/contracts';
import type { Sql } from '@holdpoint/database';
import { NOW, readNeeded, TIME_OF_BODY } from '@holdpoint/event-log';

const EVENTS_AT_ONCE = 5000;
/** audit-service signs well within this, if it runs. */
const SIGNING_PATIENCE_MS = 5000;

/** How far a log may be pruned. */
export interface Horizon {
  /** The time that was asked for, or now if that is earlier. */
  before: string;
  position: number;
  /** Why that is short of the time. */
  heldBack: string | null;
}

export async function horizonOf(sql: Sql, workspace: string, asked: string): Promise<Horizon> {
  const [log] = await sql.query<{ head: number; now: string }>(
    `SELECT position::float8 AS head, ${NOW} AS now FROM gate.workspaces WHERE name = $1`,
    [workspace],
  );
  if (!log) throw new ProblemError('not_found', `There is no workspace "${workspace}".`);
  const before = asked < log.now ? asked : log.now;
  const old = await lastBefore(sql, workspace, before, log.head);

  let needed = await readNeeded(sql, workspace);
  const giveUpAtMs = performance.now() + SIGNING_PATIENCE_MS;
  while (needed.signed < old && !needed.hasAlert && performance.now() < giveUpAtMs)
    needed = await sleep(200).then(() => readNeeded(sql, workspace));

  const { signed, hasAlert, undelivered } = needed;
  // The rows that differ are the evidence.
  if (hasAlert) return { before, position: 0, heldBack: '`holdpoint audit status` has an alert.' };
  if (undelivered !== null && undelivered <= Math.min(old, signed)) {
    const heldBack = `A webhook has yet to get the event at position ${undelivered}.`;
    return { before, position: undelivered - 1, heldBack };
  }
  const unsigned = `audit-service has signed only ${signed} of the ${old} events before then. Is it running?`;
  return { before, position: Math.min(old, signed), heldBack: signed < old ? unsigned : null };
}

/** It reads every event up to there, since a clock may have gone back, and `audit verify` holds a pruning to this. */
async function lastBefore(sql: Sql, workspace: string, before: string, head: number): Promise<number> {
  for (let after = 0; after < head;) {
    const [page] = await sql.query<{ last: number | null; late: number | null }>(
      `SELECT max(position)::float8 AS last, min(position) FILTER (WHERE time >= $3 COLLATE "C")::float8 AS late
       FROM (SELECT position, ${TIME_OF_BODY} AS time
             FROM gate.events WHERE workspace = $1 AND position > $2 ORDER BY position LIMIT ${EVENTS_AT_ONCE}) page`,
      [workspace, after, before],
    );
    if (page!.late !== null) return page!.late - 1;
    after = page!.last ?? head;
  }
  return head;
}
