import type { Sql } from '@holdpoint/database';

export const SEARCH_TABLES = {
  AddSearch1798000000272: `
    -- The words of a gate, or of one of a task's own events. The position is that event's, or the gate's first.
    CREATE TABLE gate.search (
      position  bigint NOT NULL,
      -- A hash of the user's prompt, in the row of the task's first gate with that prompt. Only that has its words.
      prompt    bigint,
      part      smallint NOT NULL,
      workspace text COLLATE "C" NOT NULL,
      task      text COLLATE "C" NOT NULL,
      words     tsvector NOT NULL,
      PRIMARY KEY (workspace, position, part)
    );
    CREATE INDEX search_of_task ON gate.search (workspace, task, prompt);
    -- Every search reads the whole pending list.
    CREATE INDEX search_words ON gate.search USING gin (words) WITH (gin_pending_list_limit = 1024);

    -- How far each log has been indexed. Whoever changes a workspace's rows above locks its row here first.
    CREATE TABLE gate.search_progress (
      workspace text COLLATE "C" PRIMARY KEY,
      position  bigint NOT NULL
    ) WITH (fillfactor = 20);`,
};

export interface Entry {
  position: number;
  prompt: string | null;
  vectors: string[];
}

async function lockProgress(sql: Sql, workspace: string): Promise<number> {
  const [row] = await sql.query<{ position: number }>(
    `INSERT INTO gate.search_progress AS known VALUES ($1, 0)
     ON CONFLICT (workspace) DO UPDATE SET position = known.position RETURNING position::float8 AS position`,
    [workspace],
  );
  return row!.position;
}

export async function readProgress(sql: Sql, workspace: string): Promise<{ indexed: number; head: number }> {
  const [row] = await sql.query<{ indexed: number; head: number }>(
    `SELECT coalesce(progress.position, 0)::float8 AS indexed, log.position::float8 AS head
     FROM gate.workspaces log LEFT JOIN gate.search_progress progress ON workspace = name WHERE name = $1`,
    [workspace],
  );
  return row ?? { indexed: 0, head: 0 };
}

/** Stores what the events after `from` and up to `to` gave, unless another replica has been there first. */
export async function writeEntries(
  sql: Sql,
  workspace: string,
  { from, to, entries }: { from: number; to: number; entries: Entry[] },
): Promise<void> {
  if ((await lockProgress(sql, workspace)) !== from) return;
  const rows = entries.flatMap(({ vectors, ...entry }) =>
    vectors.map((words, part) => ({ ...entry, part, words })),
  );
  const replaced = entries.flatMap(({ position }) => (position <= from ? position : []));
  await Promise.all([
    // The log's order is what makes this index, so a commit that is lost with a crash is only done again.
    sql.query(`SELECT set_config('synchronous_commit', 'off', true)`),
    deleteAt(sql, workspace, replaced),
    // An event that has been erased since it was read has no task any more.
    sql.query(
      `INSERT INTO gate.search (position, prompt, part, workspace, task, words)
       SELECT given.position, prompt, part, $1, task, words
       FROM json_to_recordset($2) AS given (position bigint, prompt bigint, part smallint, words tsvector),
         LATERAL (SELECT task FROM gate.events WHERE workspace = $1 AND position = given.position OFFSET 0) AS event
       WHERE task IS NOT NULL`,
      [workspace, JSON.stringify(rows)],
    ),
    sql.query('UPDATE gate.search_progress SET position = $2 WHERE workspace = $1', [workspace, to]),
  ]);
}

/** In the transaction that erases or prunes the events at these positions. */
export async function dropFromSearch(
  sql: Sql,
  workspace: string,
  positions: readonly (number | string)[],
): Promise<void> {
  await lockProgress(sql, workspace);
  await deleteAt(sql, workspace, positions);
}

/** gate-service then makes the index again. */
export async function clearSearch(sql: Sql, workspace: string): Promise<void> {
  await lockProgress(sql, workspace);
  for (const table of ['search', 'search_progress'])
    await sql.query(`DELETE FROM gate.${table} WHERE workspace = $1`, [workspace]);
}

async function deleteAt(sql: Sql, workspace: string, positions: readonly (number | string)[]): Promise<void> {
  if (positions.length === 0) return;
  await sql.query('DELETE FROM gate.search WHERE workspace = $1 AND position = ANY($2)', [
    workspace,
    positions,
  ]);
}
