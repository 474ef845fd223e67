import { ProblemError } from '@holdpoint/contracts';
import { DatabaseError, Pool, type PoolClient, type QueryResult } from 'pg';
import { migrate, type Migration } from './migrate';

/** Runs one statement. An outage is thrown as the problem `unavailable`; any other error as it is. */
export interface Sql {
  query<Row = never>(text: string, values?: readonly unknown[]): Promise<Row[]>;
}

export interface DatabaseOptions {
  url: string;
  /** The schema that this service owns. */
  schema: string;
  migrations: Migration[];
  poolSize?: number;
  /** Bounds the wait on a connection that died without closing. 0 is no limit, for long work by an operator. */
  queryTimeoutMs?: number;
}

const CONNECT_TIMEOUT_MS = 5000;

// A frozen replica must not keep a workspace's lock, and an acknowledged commit must be on disk whatever the
// server's default. LOCAL, because a pooler may hand the session to someone else afterwards.
const BEGIN = `BEGIN ISOLATION LEVEL READ COMMITTED;
  SET LOCAL lock_timeout = '15s';
  SET LOCAL idle_in_transaction_session_timeout = '10s';
  SELECT set_config('synchronous_commit', 'on', true) WHERE current_setting('synchronous_commit') = 'off'`;

// Connection, rollback, resources, lock not available, operator intervention, system error, read-only standby.
const OUTAGE_CODES = /^(08|28|3D|40|53|55P03|57|58|25P03|25006)/;

export class Database implements Sql {
  private constructor(private readonly pool: Pool) {}

  /** Connects and runs the pending migrations. */
  static async open(options: DatabaseOptions): Promise<Database> {
    const { url, schema, migrations, poolSize = 10, queryTimeoutMs = 30_000 } = options;
    const pool = new Pool({
      connectionString: url,
      max: poolSize,
      application_name: `holdpoint ${schema}`,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      query_timeout: queryTimeoutMs,
      keepAlive: true,
    });
    // A lost connection fails the statement that was using it, and the pool replaces it. Unheard, it would also end the process.
    pool.on('error', () => undefined);
    pool.on('connect', (client) => client.on('error', () => undefined));
    try {
      await pool.query('SELECT 1').catch((error: unknown) => {
        throw unreachable(url, error);
      });
      await migrate(url, schema, migrations);
    } catch (error) {
      await pool.end();
      throw error;
    }
    return new Database(pool);
  }

  async query<Row = never>(text: string, values?: readonly unknown[]): Promise<Row[]> {
    return (await run(this.pool, text, values)).rows as Row[];
  }

  /** Commits if `work` resolves. When it throws `unavailable`, the commit may or may not have happened. */
  async transaction<T>(work: (sql: Sql) => Promise<T>): Promise<T> {
    const client = await this.pool.connect().catch((error: unknown) => {
      throw outage(error);
    });
    let isUsable = true;
    const send = (text: string, values?: readonly unknown[]) =>
      run(client, text, values).catch((error: unknown) => {
        if (error instanceof ProblemError) isUsable = false;
        throw error;
      });
    const sql: Sql = {
      query: async <Row>(text: string, values?: readonly unknown[]) =>
        (await send(text, values)).rows as Row[],
    };
    try {
      await sql.query(BEGIN);
      const result = await work(sql);
      // After a failed statement Postgres answers COMMIT with ROLLBACK, and with no error.
      if ((await send('COMMIT')).command !== 'COMMIT') {
        throw new Error('The transaction was rolled back: a statement failed, and its error was swallowed.');
      }
      return result;
    } catch (error) {
      if (isUsable) await sql.query('ROLLBACK').catch(() => (isUsable = false));
      throw error;
    } finally {
      client.release(!isUsable);
    }
  }

  close(): Promise<void> {
    return this.pool.end();
  }
}

async function run(on: Pool | PoolClient, text: string, values?: readonly unknown[]): Promise<QueryResult> {
  try {
    return await on.query(text, values as unknown[] | undefined);
  } catch (error) {
    throw error instanceof DatabaseError && !OUTAGE_CODES.test(error.code ?? '') ? error : outage(error);
  }
}

const outage = (cause: unknown) =>
  new ProblemError('unavailable', 'Postgres is not answering. Send the request again shortly.', { cause });

function unreachable(url: string, cause: unknown): Error {
  const where = URL.canParse(url) ? ` at ${new URL(url).host}` : '';
  const why = (cause as Error).message || (cause as NodeJS.ErrnoException).code;
  return new Error(
    `Cannot use Postgres${where}: ${why}. Check that it is running and that DATABASE_URL is right.`,
    { cause },
  );
}
