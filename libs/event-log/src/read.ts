import type { Sql } from '@holdpoint/database';
import { TOMBSTONE } from './erasure';
import { PROMPT_OF_BODY, unpack } from './packing';
import { readPruned, streamKey } from './pruning';

/** A row of the log. `body` is the CloudEvent. */
export interface StoredEvent {
  position: number;
  stream: string;
  /** Its number in its stream. */
  version: number;
  type: string;
  agent: string | null;
  task: string | null;
  body: string;
  /** For the tombstone of a pruned event, which is no row: the position of the event that says so. */
  prunedBy?: number;
}

export interface LogRange {
  /** Exclusive. */
  after?: number;
  /** Exclusive. */
  before?: number;
  /** Only the events of these agents' tasks and gates, or of any agent's. */
  agents?: readonly string[] | 'any';
  task?: string;
  streams?: readonly string[];
  types?: readonly string[];
  newestFirst?: boolean;
  positions?: readonly number[];
  limit: number;
}

/** A page holds fewer events than its limit once it has this many bytes, so that large asks cannot exhaust memory. */
export const PAGE_BYTES = 8 * 2 ** 20;

// float8 arrives as a number, and is exact far beyond any position.
const COLUMNS = 'position::float8 AS position, stream, version, type, agent, task, body';

type Row = StoredEvent & { prompt: string | null };
const eventIn = ({ prompt, ...row }: Row): StoredEvent => ({ ...row, body: unpack(row.body, prompt) });

/** The database's clock, in the form that events use. */
export const NOW = `to_char(clock_timestamp() AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`;

/** The `type` of the one row that `readStreams` gives for a gate that was pruned. */
export const PRUNED = 'pruned';

const NO_ROW = { position: 0, stream: '', version: 0, agent: null, task: null, body: '' };

/** With no filter, every position is there: an event that was pruned comes as a tombstone. */
export async function readLog(sql: Sql, workspace: string, range: LogRange): Promise<StoredEvent[]> {
  const rows = await readRows(sql, workspace, range);
  const { after = 0, before, limit, ...filters } = range;
  if (Object.values(filters).some(Boolean)) return rows;
  // The log's last event is never pruned, and a page that large events have cut short ends at its last row.
  const isCut = rows.reduce((bytes, { body }) => bytes + body.length * 3, 0) >= PAGE_BYTES;
  const last = before === undefined || isCut ? (rows.at(-1)?.position ?? after) : before - 1;
  const until = Math.min(last, after + limit);
  const near = rows.filter(({ position }) => position <= until);
  if (near.length >= until - after) return rows;

  // A pruning that comes between the two reads may have taken rows that are here.
  const known = new Set(near.map(({ position }) => position));
  const pruned = (await readPruned(sql, workspace, after, until)).filter(
    ({ position }) => !known.has(position),
  );
  if (pruned.length === 0) return rows;
  const tombstones = pruned.map(({ position, leaf, prunedBy }) => {
    const body = JSON.stringify({ position: String(position), erasedLeafHash: leaf });
    return { ...NO_ROW, position, type: TOMBSTONE, body, prunedBy };
  });
  return [...near, ...tombstones].sort((one, other) => one.position - other.position);
}

async function readRows(sql: Sql, workspace: string, range: LogRange): Promise<StoredEvent[]> {
  const order = range.newestFirst ? 'DESC' : 'ASC';
  const agents = range.agents === 'any' ? undefined : range.agents;
  const bytes = '(octet_length(body) + coalesce(octet_length(prompt), 0))';
  const rows = await sql.query<Row>(
    `SELECT ${COLUMNS}, prompt FROM (
       SELECT *, sum(${bytes}) OVER (ORDER BY position ${order}) - ${bytes} AS earlier_bytes
       FROM (
         SELECT *, ${PROMPT_OF_BODY} AS prompt FROM gate.events
         WHERE workspace = $1 AND position > $2
           AND ($3::bigint IS NULL OR position < $3)
           AND ($4::text[] IS NULL OR agent = ANY($4))
           ${range.agents === 'any' ? 'AND agent IS NOT NULL' : ''}
           AND ($5::text IS NULL OR task = $5)
           AND ($6::text[] IS NULL OR stream = ANY($6))
           AND ($8::text[] IS NULL OR type = ANY($8))
           AND ($9::bigint[] IS NULL OR position = ANY($9))
         ORDER BY position ${order} LIMIT $7
       ) page
     ) sized WHERE earlier_bytes < ${PAGE_BYTES} ORDER BY sized.position ${order}`,
    [
      workspace,
      range.after ?? 0,
      range.before,
      agents,
      range.task,
      range.streams,
      range.limit,
      range.types,
      range.positions,
    ],
  );
  return rows.map(eventIn);
}

/** Whole streams, and the time at which they were read. A stream with no events is absent. */
export async function readStreams(
  sql: Sql,
  workspace: string,
  streams: readonly string[],
): Promise<{ now: string; streams: Map<string, StoredEvent[]> }> {
  const keys = streams.map(streamKey);
  const rows = await sql.query<{ now: string; pruned: string[] } & (Row | { stream: null })>(
    `WITH clock AS MATERIALIZED (SELECT ${NOW} AS now,
       ARRAY(SELECT key FROM gate.pruned_streams WHERE workspace = $1 AND key = ANY($3)) AS pruned)
     SELECT now, pruned, ${COLUMNS}, ${PROMPT_OF_BODY} AS prompt
     FROM clock LEFT JOIN gate.events ON workspace = $1 AND stream = ANY($2) ORDER BY version`,
    [workspace, streams, keys],
  );
  const found = new Map<string, StoredEvent[]>();
  for (const row of rows) {
    if (row.stream === null) continue;
    const events = found.get(row.stream) ?? [];
    events.push(eventIn(row));
    found.set(row.stream, events);
  }
  const { now, pruned } = rows[0]!;
  for (const stream of pruned.map((key) => streams[keys.indexOf(key)]!))
    if (!found.has(stream)) found.set(stream, [{ ...NO_ROW, stream, type: PRUNED }]);
  return { now, streams: found };
}

export async function streamVersion(sql: Sql, workspace: string, stream: string): Promise<number> {
  const [row] = await sql.query<{ version: number }>(
    'SELECT version FROM gate.events WHERE workspace = $1 AND stream = $2 ORDER BY version DESC LIMIT 1',
    [workspace, stream],
  );
  return row?.version ?? 0;
}

/** The last position of each workspace, or of the one that is named. */
export async function readHeads(sql: Sql, workspace?: string): Promise<Map<string, number>> {
  const rows = await sql.query<{ name: string; position: number }>(
    'SELECT name, position::float8 AS position FROM gate.workspaces WHERE $1::text IS NULL OR name = $1 ORDER BY name',
    [workspace],
  );
  return new Map(rows.map(({ name, position }) => [name, position]));
}
