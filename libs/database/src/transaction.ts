import { ProblemError } from '@holdpoint/contracts';
import type { PoolClient, QueryResult } from 'pg';
import type { Sql } from './database';
import { run } from './statement';

/** An acknowledged commit must be on disk, whatever the server's default. */
export const COMMIT_DURABLY =
  "SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'";

// A frozen replica must not keep a workspace's lock. LOCAL, because a pooler may hand the session to someone else
// afterwards.
const BEGIN = `BEGIN ISOLATION LEVEL READ COMMITTED;
  SET LOCAL lock_timeout = '15s';
  SET LOCAL idle_in_transaction_session_timeout = '10s';
  ${COMMIT_DURABLY}`;

export interface TransactionOptions {
  /**
   * The statements sent before the first answer only read or lock, so they may travel with BEGIN. A write may not:
   * were BEGIN to fail, it would commit by itself.
   */
  startsByReading?: boolean;
}

/** Statements that are sent together share a round trip. They run in order, each with a snapshot of its own. */
export interface Transaction extends Sql {
  /** For writes. It resolves at once to no rows, and a failure is thrown by the next statement, or by the commit. */
  readonly deferred: Sql;
}

/** Commits if `work` resolves, and gives the client back to its pool. */
export async function transact<T>(
  client: PoolClient,
  work: (sql: Transaction) => Promise<T>,
  { startsByReading }: TransactionOptions,
): Promise<T> {
  let isUsable = true;
  let unanswered: Promise<unknown>[] = [];

  const start = (text: string, values?: readonly unknown[]) => {
    const { stream } = client.connection;
    stream.cork();
    process.nextTick(() => stream.uncork());
    return run(client, text, values).catch((error: unknown) => {
      if (error instanceof ProblemError) isUsable = false;
      throw error;
    });
  };
  const defer = (text: string, values?: readonly unknown[]) => {
    const answer = start(text, values);
    answer.catch(() => undefined);
    unanswered.push(answer);
  };
  const send = async (text: string, values?: readonly unknown[]): Promise<QueryResult> => {
    const earlier = unanswered;
    unanswered = [];
    return (await Promise.all([start(text, values), ...earlier]))[0];
  };
  const sql: Transaction = {
    query: async <Row>(text: string, values?: readonly unknown[]) => (await send(text, values)).rows as Row[],
    deferred: {
      query(text, values) {
        defer(text, values);
        return Promise.resolve([]);
      },
    },
  };

  try {
    if (startsByReading) defer(BEGIN);
    else await send(BEGIN);
    const result = await work(sql);
    // After a failed statement Postgres answers COMMIT with ROLLBACK, and with no error.
    if ((await send('COMMIT')).command !== 'COMMIT') {
      throw new Error('The transaction was rolled back: a statement failed, and its error was swallowed.');
    }
    return result;
  } catch (error) {
    if (isUsable) await start('ROLLBACK').catch(() => (isUsable = false));
    throw error;
  } finally {
    client.release(!isUsable);
  }
}
