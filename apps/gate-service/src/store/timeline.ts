import { type LoggedEvent, type Page, type PageQuery, readOwnJson } from '@holdpoint/contracts';
import type { Sql } from '@holdpoint/database';
import { type LogRange, readLog } from '@holdpoint/event-log';

/** A page of a gate's or a task's events, newest first. */
export async function timeline(
  sql: Sql,
  workspace: string,
  of: Pick<LogRange, 'streams' | 'task'>,
  { limit, cursor }: PageQuery,
): Promise<Page<LoggedEvent>> {
  const read = (before: number | undefined, count: number) =>
    readLog(sql, workspace, { ...of, before, limit: count, newestFirst: true });
  const events = await read(cursor === undefined ? undefined : Number(cursor), limit);
  // Large events cut a page short, so its length does not tell whether it is the last.
  const last = events.at(-1)?.position;
  const hasMore = last !== undefined && (await read(last, 1)).length > 0;
  return {
    items: events.map(({ body }) => readOwnJson<LoggedEvent>(body)),
    nextCursor: hasMore ? String(last) : null,
  };
}
