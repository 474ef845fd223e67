import { Pool } from 'pg';
import { isUpToDate, migrate, type Migration } from './migrate';
import { CannotConnect } from './session';
import type { Sql } from './sql';
import { outage, run } from './statement';
import { transact, type Transaction } from './transaction';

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
    const database = new Database(pool);
    try {
      await pool.query('SELECT 1').catch((error: unknown) => {
        throw new CannotConnect(url, error);
      });
      if (!(await isUpToDate(database, { schema, migrations }))) await migrate(url, schema, migrations);
    } catch (error) {
      await pool.end();
      throw error;
    }
    return database;
  }

  async query<Row = never>(text: string, values?: readonly unknown[]): Promise<Row[]> {
    return (await run(text, () => this.pool.query(text, values as unknown[] | undefined))).rows as Row[];
  }

  /** Commits if `work` resolves. When it throws `unavailable`, the commit may or may not have happened. */
  async transaction<T>(work: (sql: Transaction) => Promise<T>): Promise<T> {
    const client = await this.pool.connect().catch((error: unknown) => {
      throw outage(error);
    });
    return transact(client, work);
  }

  close(): Promise<void> {
    return this.pool.end();
  }
}
