import { ProblemError } from '@holdpoint/contracts';
import type { PoolClient } from 'pg';
import { noteBackend, prepared } from './prepared';
import type { Sql } from './sql';
import { RoundTrips } from './round-trips';
import { run } from './statement';

/** An acknowledged commit must be on disk, whatever the server's default. */
export const COMMIT_DURABLY =
  "CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END";

// A frozen replica must not keep a workspace's lock. All are local to the transaction, because a pooler may hand the
// session to someone else afterwards.
const SETTINGS = prepared(`SELECT pg_backend_pid() AS pid, set_config('lock_timeout', '15s', true),
  set_config('idle_in_transaction_session_timeout', '10s', true), ${COMMIT_DURABLY}`);

/** Statements that are sent together share a round trip. After one has failed, every later one throws its error. */
export interface Transaction extends Sql {
  /** For writes. It resolves at once to no rows, and a failure is thrown by the next statement, or by the commit. */
  readonly deferred: Sql;
  /** A moment of the monotonic clock just before Postgres's `now()`, once a statement has been answered. */
  sentAtMs?(): number | undefined;
}

const ignore = () => undefined;

/** Commits if `work` resolves, and gives the client back to its pool. */
export async function transact<T>(client: PoolClient, work: (sql: Transaction) => Promise<T>): Promise<T> {
  const trips = new RoundTrips(client);
  let isUsable = true;

  const send = (text: string, values?: readonly unknown[]) =>
    run(text, () => trips.send(text, values)).catch((error: unknown) => {
      if (error instanceof ProblemError) isUsable = false;
      throw error;
    });
  const sql: Transaction = {
    query: async <Row>(text: string, values?: readonly unknown[]) => (await send(text, values)).rows as Row[],
    sentAtMs: () => trips.sentAtMs,
    deferred: {
      query(text, values) {
        send(text, values).catch(ignore);
        return Promise.resolve([]);
      },
    },
  };

  try {
    send('BEGIN ISOLATION LEVEL READ COMMITTED').catch(ignore);
    trips.send(SETTINGS).then(({ rows }) => noteBackend(client, (rows[0] as { pid: number }).pid), ignore);
    const result = await work(sql);
    await send('COMMIT');
    await trips.close();
    return result;
  } catch (error) {
    await trips.close();
    if (isUsable) await run('ROLLBACK', () => client.query('ROLLBACK')).catch(() => (isUsable = false));
    throw error;
  } finally {
    client.release(!isUsable);
  }
}
