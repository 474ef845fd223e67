// Looks behind the API, at the tables.
import type { LoggedEvent } from '@holdpoint/contracts';
import { Client } from 'pg';
import { shortType, type User } from './api.fixture';
import { eventually } from './eventually';

interface HasDatabase {
  databaseUrl: string;
}

export async function sql<Row extends object>(
  { databaseUrl }: HasDatabase,
  statement: string,
  values?: unknown[],
): Promise<Row[]> {
  const client = new Client(databaseUrl);
  await client.connect();
  return (await client.query<Row>(statement, values).finally(() => client.end())).rows;
}

/** The text of each event of the workspace `default`. */
export async function logOf(stack: HasDatabase): Promise<string[]> {
  const statement = `SELECT gate.whole(body) AS body FROM gate.events WHERE workspace = 'default' ORDER BY position`;
  return (await sql<{ body: string }>(stack, statement)).map(({ body }) => body);
}

/** Read from the table, because a read through the API would itself settle an overdue gate. */
export async function eventsAbout(stack: HasDatabase, subject: string): Promise<LoggedEvent[]> {
  const events = (await logOf(stack)).map((body) => JSON.parse(body) as LoggedEvent);
  return events.filter((event) => event.subject === subject);
}

export const historyOf = async (stack: HasDatabase, subject: string) =>
  (await eventsAbout(stack, subject)).map(shortType);

/** Every row of every table, as text, by table. Without the streams' bookmarks and sweeps, which move by themselves. */
export async function tablesOf(stack: HasDatabase): Promise<Record<string, string[]>> {
  const names = await sql<{ name: string }>(
    stack,
    `SELECT format('%I.%I', schemaname, tablename) AS name FROM pg_tables
     WHERE schemaname NOT IN ('pg_catalog', 'information_schema') AND tablename NOT IN ('bookmarks', 'sweeps')`,
  );
  const rows = await sql<{ name: string; row: string }>(
    stack,
    names
      .map(({ name }) => `SELECT '${name}' AS name, to_json(t)::text AS row FROM ${name} t`)
      .join(' UNION ALL '),
  );
  const rowsOf = (name: string) => rows.filter((each) => each.name === name).map(({ row }) => row);
  return Object.fromEntries(names.map(({ name }) => [name, rowsOf(name).sort()]));
}

/** Resolves once the database's clock, which rules deadlines, is past `time`. */
export const clockPasses = (stack: HasDatabase, time: string | number) =>
  eventually(async () => {
    const [row] = await sql<{ past: boolean }>(stack, 'SELECT now() > $1 AS past', [new Date(time)]);
    if (!row?.past) throw new Error(`It is not yet ${time}.`);
  });

/** Resolves once a runner's wait on the gate has been written down. */
export const runnerSeen = (reader: User, gateId: string) =>
  eventually(async () => {
    const { runnerSeenAt } = await reader.getGate(gateId);
    if (!runnerSeenAt) throw new Error('No runner has waited yet.');
    return runnerSeenAt;
  });
