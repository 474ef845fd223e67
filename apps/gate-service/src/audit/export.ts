import type { Sql } from '@holdpoint/database';
import { readHeads, readLog, TOMBSTONE } from '@holdpoint/event-log';

const EVENTS_AT_ONCE = 1000;

/** The log as NDJSON. A page is read only when the last has been taken, so a slow reader holds no connection. */
export async function* exportLog(
  sql: Sql,
  workspace: string,
  { after = 0, until }: { after?: number; until?: number },
): AsyncGenerator<string> {
  const head = async () => (await readHeads(sql, workspace)).get(workspace) ?? 0;
  let end = until ?? (await head());
  while (after < end) {
    const page = await readLog(sql, workspace, { after, before: end + 1, limit: EVENTS_AT_ONCE });
    if (page.length === 0) return;
    // The erasure may have come since the export began, and a tombstone does not verify without it.
    if (until === undefined && page.some(({ type }) => type === TOMBSTONE)) end = await head();
    after = page.at(-1)!.position;
    yield `${page.map(({ body }) => body).join('\n')}\n`;
  }
}
