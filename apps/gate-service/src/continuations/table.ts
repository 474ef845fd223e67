import {
  type Continuation,
  CONTINUATION_LIMITS,
  type ContinuationChunks,
  type ContinuationFailure,
  LIMITS,
  ProblemError,
} from '@holdpoint/contracts';
import type { Sql } from '@holdpoint/database';
import type { Caller } from '../callers';
import { notFound } from '../directory';

export const CONTINUATION_TABLES = {
  AddContinuations1798000000190: `
    -- A row outlives its chunks, or its turn could be continued again.
    CREATE TABLE gate.continuations (
      workspace     text COLLATE "C" NOT NULL,
      id            text COLLATE "C" NOT NULL,
      agent         text COLLATE "C" NOT NULL,
      task          text COLLATE "C" NOT NULL,
      status        text NOT NULL DEFAULT 'ready',
      failure       text,
      chunk_count   integer NOT NULL DEFAULT 0,
      bytes         integer NOT NULL DEFAULT 0,
      -- These five are set when it starts. The position is the log's.
      key_hash      text,
      position      bigint,
      lease_seconds integer,
      keep_seconds  integer,
      written_at    timestamptz,
      kept_until    timestamptz,
      is_dropped    boolean NOT NULL DEFAULT false,
      PRIMARY KEY (workspace, id)
    ) WITH (fillfactor = 80);
    CREATE INDEX continuations_of_task ON gate.continuations (workspace, task) WHERE NOT is_dropped;
    CREATE INDEX continuations_running ON gate.continuations (workspace, task) WHERE status = 'running';
    CREATE INDEX continuations_kept ON gate.continuations (kept_until) WHERE NOT is_dropped;

    CREATE TABLE gate.chunks (
      workspace    text COLLATE "C" NOT NULL,
      continuation text COLLATE "C" NOT NULL,
      number       integer NOT NULL,
      sealed       text NOT NULL,
      PRIMARY KEY (workspace, continuation, number)
    );`,
  IndexRestores1798000000211: `
    CREATE INDEX events_restores ON gate.events (workspace, position) WHERE type = 'holdpoint.workspace.restored.v1';`,
  IndexContinuations1798000000261: `
    DROP INDEX gate.continuations_of_task;
    CREATE INDEX continuations_of_task ON gate.continuations (workspace, task);`,
};

export interface Row {
  id: string;
  task: string;
  status: Continuation['status'];
  failure: ContinuationFailure | null;
  chunk_count: number;
  bytes: number;
  key_hash: string | null;
  kept_until: Date | null;
}

/** Whether a person has stopped the task of the row `c` since it started, even if that was restarted since. */
export const WAS_STOPPED = `EXISTS (
  SELECT FROM gate.events e WHERE e.workspace = c.workspace AND e.task = c.task AND e.position > c.position
    AND e.type = 'holdpoint.task.stopped.v1')`;

export const KEEP_FROM_NOW = `now() + keep_seconds * interval '1 second'`;

export const viewOf = (row: Row): Continuation => ({
  id: row.id,
  taskId: row.task,
  status: row.status,
  failure: row.failure,
  chunkCount: row.chunk_count,
  keptUntil: row.kept_until?.toISOString() ?? null,
});

/** Another agent's does not exist for the caller. */
export async function lockOwn(sql: Sql, { workspace, name }: Caller, id: string): Promise<Row> {
  const [row] = await sql.query<Row>(
    'SELECT * FROM gate.continuations WHERE workspace = $1 AND id = $2 AND agent = $3 FOR UPDATE',
    [workspace, id, name],
  );
  if (!row) throw notFound('continuation');
  return row;
}

const RUNNING_IN_TASK = `SELECT * FROM gate.continuations c
  WHERE workspace = $1 AND task = $2 AND status = 'running' AND NOT ${WAS_STOPPED}`;

export async function runningIn(sql: Sql, workspace: string, taskId: string): Promise<Row | undefined> {
  const [row] = await sql.query<Row>(RUNNING_IN_TASK, [workspace, taskId]);
  return row;
}

/** One statement, so that the chunks and the status are of the same moment. */
export async function readChunks(
  sql: Sql,
  { workspace, name }: Caller,
  id: string,
  after: number,
): Promise<ContinuationChunks> {
  const [row] = await sql.query<Row & { is_gone: boolean | null; chunks: string[] }>(
    `SELECT *, is_dropped OR kept_until <= now() AS is_gone, ARRAY(
       SELECT sealed FROM (
         SELECT number, sealed, sum(octet_length(sealed)) OVER (ORDER BY number) AS total FROM gate.chunks
         WHERE workspace = $1 AND continuation = $2 AND number > $4::int AND number <= $4::int + $5::int
       ) page WHERE total <= $6 ORDER BY number) AS chunks
     FROM gate.continuations WHERE workspace = $1 AND id = $2 AND agent = $3`,
    [workspace, id, name, after, CONTINUATION_LIMITS.chunksInRequest, LIMITS.bodyBytes],
  );
  if (!row) throw notFound('continuation');
  if (row.is_gone)
    throw new ProblemError(
      'erased',
      "This continuation's chunks are no longer kept. Use your own saved history.",
    );
  if (after > row.chunk_count)
    throw new ProblemError(
      'invalid_request',
      `\`after\` must be at most ${row.chunk_count}, the chunks so far.`,
    );
  return { continuation: viewOf(row), chunks: row.chunks };
}
