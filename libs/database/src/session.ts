import type { PoolClient } from 'pg';
import type { QueryRunner } from 'typeorm';
import { processIdOf } from './prepared';
import type { Sql } from './sql';
import { remedyFor } from './remedy';
import { COMMIT_DURABLY, type Transaction } from './transaction';

/** One transaction that may be long, and may change schemas. Unlike `Database`, opening it migrates nothing. */
export interface Session extends Transaction {
  runner: QueryRunner;
}

export async function isBehindPooler(session: Session): Promise<boolean> {
  const given = processIdOf(await session.runner.connect());
  const [backend] = await session.query<{ pid: number }>('SELECT pg_backend_pid() AS pid');
  return given !== null && given !== backend?.pid;
}

export class CannotConnect extends Error {
  override readonly name = 'CannotConnect';

  constructor(url: string, cause: unknown) {
    const where = URL.canParse(url) ? ` at ${new URL(url).host}` : '';
    const why = (cause as Error).message || (cause as NodeJS.ErrnoException).code;
    super(`Cannot use Postgres${where}: ${why}. ${remedyFor(cause)}`, { cause });
  }
}

const CONNECT_TIMEOUT_MS = 30_000;

/** Commits if `work` resolves. A `snapshot` sees the database as it was at one moment, and cannot write. */
export async function inSession<T>(
  url: string,
  mode: 'write' | 'snapshot',
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const { DataSource } = await import('typeorm');
  const source = new DataSource({
    type: 'postgres',
    url,
    poolSize: 1,
    connectTimeoutMS: CONNECT_TIMEOUT_MS,
    installExtensions: false,
  });
  await source.initialize().catch((error: unknown) => {
    throw new CannotConnect(url, error);
  });
  const runner = source.createQueryRunner();
  try {
    // At a stricter level, a writer that waited for a lock would not see what its holder did.
    await runner.startTransaction(mode === 'write' ? 'READ COMMITTED' : 'REPEATABLE READ');
    // The driver's own client, because TypeORM's errors carry the values of the statement.
    const client = (await runner.connect()) as PoolClient;
    await client.query(
      `${mode === 'snapshot' ? 'SET TRANSACTION READ ONLY;' : ''}
       SET LOCAL statement_timeout = 0;
       SELECT ${COMMIT_DURABLY}`,
    );
    const sql = oneAtATime(client);
    const result = await work({ ...sql, deferred: sql, runner });
    // After a failed statement, Postgres would answer COMMIT with ROLLBACK and no error.
    await sql.query('SELECT');
    await runner.commitTransaction();
    return result;
  } catch (error) {
    await runner.rollbackTransaction().catch(() => undefined);
    throw error;
  } finally {
    await runner.release();
    await source.destroy();
  }
}

/** Once a statement has failed, every later one fails with its error. */
function oneAtATime(client: PoolClient): Sql {
  let last: Promise<unknown> = Promise.resolve();
  return {
    async query<Row>(text: string, values?: readonly unknown[]) {
      const answer = last.then(() => client.query(text, values as unknown[] | undefined));
      last = answer;
      return (await answer).rows as Row[];
    },
  };
}
