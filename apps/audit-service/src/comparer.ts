import {
  type Checkpoint,
  erasedBy,
  isIncluded,
  isTombstoneLine,
  leafOf,
  prunedBy,
  readEntry,
} from '@holdpoint/audit';
import { Database, type Sql } from '@holdpoint/database';
import { readLog, type StoredEvent } from '@holdpoint/event-log';
import { Background, Logger } from '@holdpoint/service';
import { Inject, Injectable } from '@nestjs/common';
import { Alerts } from './alerts';
import { type Finding, FINDINGS, isFinding } from './findings';
import { SETTINGS, type Settings } from './settings';
import { TILE_WIDTH, Tiles } from './tree/tiles';
import { type Tree, TREE_COLUMNS, Trees } from './tree/trees';

// Together they bound the load, whatever the size of the log.
const STEP_EVERY_MS = 1000;
const EVENTS_IN_STEP = 1024;
/** In the time of one rest. With more workspaces than this they take turns, so the load does not grow with them. */
const REPEATS_IN_A_REST = 60;

type Comparison = Tree & { reached: number; goal: number; startedAt: string };

const DUE = `FROM audit.trees JOIN audit.comparisons USING (origin)
  WHERE retired_at IS NULL AND size > 0
    AND (reached > 0 OR finished_at IS NULL OR finished_at <= now() - make_interval(secs => $1))`;

/** Reads each log again and again, a slice at a time, to see that it is still what was signed. Replicas share the work. */
@Injectable()
export class Comparer extends Background {
  private readonly restSeconds: number;

  constructor(
    private readonly database: Database,
    private readonly trees: Trees,
    private readonly alerts: Alerts,
    @Inject(SETTINGS) settings: Settings,
    logger: Logger,
  ) {
    super('compare', STEP_EVERY_MS, logger);
    this.restSeconds = settings.HOLDPOINT_COMPARE_EVERY_SECONDS;
  }

  protected async repeat(): Promise<void> {
    const due = await this.database.query<{ origin: string }>(
      `SELECT origin ${DUE} AND (reached > 0 OR finished_at IS NULL)
       UNION ALL (SELECT origin ${DUE} AND reached = 0 AND finished_at IS NOT NULL ORDER BY finished_at LIMIT $2)`,
      [this.restSeconds, Math.ceil(REPEATS_IN_A_REST / this.restSeconds)],
    );
    for (const { origin } of due) await this.database.transaction((sql) => this.step(sql, origin));
  }

  private async step(sql: Sql, origin: string): Promise<void> {
    const [comparison] = await sql.query<Comparison>(
      `SELECT ${TREE_COLUMNS}, reached::float8 AS reached,
         (CASE reached WHEN 0 THEN size ELSE least(goal, size) END)::float8 AS goal,
         (CASE reached WHEN 0 THEN now() ELSE started_at END)::text AS "startedAt"
       ${DUE} AND origin = $2 FOR UPDATE OF comparisons SKIP LOCKED`,
      [this.restSeconds, origin],
    );
    const signed = comparison && this.trees.open(comparison);
    if (!comparison || !signed) return;
    const { reached, findings } = isFinding(signed)
      ? { reached: comparison.goal, findings: [signed] }
      : await compareSlice(sql, comparison, signed);
    const firstOfEachKind = findings.filter(
      (each) => each === findings.find(({ kind }) => kind === each.kind),
    );
    for (const finding of firstOfEachKind) await this.alerts.raise(sql, comparison, 'comparison', finding);

    if (reached < comparison.goal) {
      const values = [origin, reached, comparison.goal, comparison.startedAt];
      await sql.query(
        'UPDATE audit.comparisons SET reached = $2, goal = $3, started_at = $4 WHERE origin = $1',
        values,
      );
      return;
    }
    await this.alerts.endUnseen(sql, comparison, 'comparison', comparison.startedAt);
    await sql.query(
      'UPDATE audit.comparisons SET reached = 0, finished_size = $2, finished_at = now() WHERE origin = $1',
      [origin, comparison.goal],
    );
  }
}

async function compareSlice(sql: Sql, { workspace, reached: after, goal }: Comparison, signed: Checkpoint) {
  const end = Math.min(after + EVENTS_IN_STEP, goal);
  const page = await readLog(sql, workspace, { after, before: end + 1, limit: EVENTS_IN_STEP });
  // Large events cut a page short. If it is short because rows are gone, the next one starts with that gap.
  const reached = page.at(-1)?.position ?? end;
  const rows = new Map(page.map((row) => [row.position, row]));
  const tiles = new Tiles(sql, signed.origin);
  const findings: Finding[] = [];
  for (let position = after + 1; position <= reached; position++) {
    const [row, leaf] = [rows.get(position), await tiles.leaf(position)];
    // One leaf's proof takes in its whole tile, so a row and its stored hash cannot be changed together unseen.
    const isNewTile = position === after + 1 || position % TILE_WIDTH === 1;
    if (
      isNewTile &&
      !isIncluded(position - 1, leaf, signed, await tiles.inclusionProof(position, signed.size))
    )
      findings.push(FINDINGS.treeDamaged());
    if (!row) findings.push(FINDINGS.missing(position));
    else if (!leafOf(row.body).equals(leaf) || isMisplacedTombstone(row))
      findings.push(FINDINGS.changed(position));
  }
  const unexplained = [
    ...(await unexplainedTombstones(sql, workspace, page)),
    ...(await unexplainedPrunings(sql, workspace, page)),
  ];
  return { reached, findings: [...findings, ...unexplained.map(FINDINGS.unexplainedTombstone)] };
}

const isMisplacedTombstone = ({ body, position }: StoredEvent) =>
  isTombstoneLine(body) && readEntry(body)?.position !== position;

/** An erasure commits with its tombstones, in their stream. It is itself a leaf, so it cannot be slipped in unseen. */
async function unexplainedTombstones(sql: Sql, workspace: string, page: StoredEvent[]): Promise<number[]> {
  const tombstones = page.filter((row) => !row.prunedBy && isTombstoneLine(row.body));
  if (tombstones.length === 0) return [];
  const lastOfEach = await sql.query<{ body: string }>(
    `SELECT last.body FROM unnest($2::text[]) AS erased (stream), LATERAL (
       SELECT body FROM gate.events WHERE workspace = $1 AND stream = erased.stream ORDER BY version DESC LIMIT 1
     ) last`,
    [workspace, [...new Set(tombstones.map(({ stream }) => stream))]],
  );
  const events = lastOfEach.flatMap(({ body }) => readEntry(body)?.event ?? []);
  const erased = new Set(events.flatMap(erasedBy));
  return tombstones.map(({ position }) => position).filter((position) => !erased.has(position));
}

/** The same for a row that is gone, and has left its leaf hash. */
async function unexplainedPrunings(sql: Sql, workspace: string, page: StoredEvent[]): Promise<number[]> {
  const pruned = page.filter((row) => row.prunedBy !== undefined);
  if (pruned.length === 0) return [];
  const prunings = await sql.query<{ position: number; body: string }>(
    'SELECT position::float8 AS position, body FROM gate.events e WHERE workspace = $1 AND e.position = ANY($2)',
    [workspace, [...new Set(pruned.map((row) => row.prunedBy))]],
  );
  const named = new Map(
    prunings.map(({ position, body }) => {
      const event = readEntry(body)?.event;
      return [position, event && prunedBy(event)];
    }),
  );
  const isNamed = (row: StoredEvent) =>
    named.get(row.prunedBy!)?.some(([first, last]) => first <= row.position && row.position <= last);
  return pruned.filter((row) => !isNamed(row)).map(({ position }) => position);
}
