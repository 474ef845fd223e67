import pg, { type BindConfig, type Connection, type PoolClient, Query, type QueryResult } from 'pg';
import { nameOn, noteParsed } from './prepared';

// The driver exports it, and its types leave it out.
const { prepareValue } = (
  pg as unknown as { utils: { prepareValue: (value: unknown) => Buffer | string | null } }
).utils;

interface Statement {
  text: string;
  values: readonly unknown[];
  resolve(result: QueryResult): void;
  reject(error: unknown): void;
}

/**
 * Sends the statements of one tick as one request, which Postgres answers once. The driver's own pipeline mode has it
 * answer each, and waking both sides costs more than most statements do.
 *
 * They run in order, each with a snapshot of its own. Once one has failed no other runs, and all fail with its error.
 */
export class RoundTrips {
  /** When the first request was about to leave, by the monotonic clock. */
  sentAtMs: number | undefined;
  private queued: Statement[] = [];
  private draining: Promise<void> | undefined;
  private failure: { error: unknown } | undefined;

  constructor(private readonly client: PoolClient) {}

  send(text: string, values: readonly unknown[] = []): Promise<QueryResult> {
    return new Promise((resolve, reject) => {
      this.queued.push({ text, values, resolve, reject });
      this.draining ??= new Promise((next) => process.nextTick(next)).then(() => this.drain());
    });
  }

  /** Waits for what is under way, and sends nothing more: the client goes on to other work. */
  async close(): Promise<void> {
    this.failure ??= { error: new Error('The transaction has ended.') };
    await this.draining;
  }

  private async drain(): Promise<void> {
    while (this.queued.length > 0) {
      const statements = this.queued.splice(0);
      try {
        if (this.failure) throw this.failure.error;
        this.sentAtMs ??= performance.now();
        const results = await exchange(this.client, statements);
        statements.forEach((statement, index) => statement.resolve(results[index]!));
      } catch (error) {
        this.failure = { error };
        for (const statement of statements) statement.reject(error);
      }
    }
    this.draining = undefined;
  }
}

function exchange(client: PoolClient, statements: readonly Statement[]): Promise<QueryResult[]> {
  return new Promise((resolve, reject) => {
    // Before anything is written, since this can throw.
    const requests = statements.map(({ text, values }) => ({
      ...nameOn(client, text),
      text,
      values: values.map((value) => prepareValue(value)),
    }));
    // The driver gathers several results as it does for a text with several statements.
    const query = new Query({ text: '' }, (error, results) => {
      if (error) return reject(error);
      for (const { name } of requests) noteParsed(client, name);
      resolve([results].flat() as QueryResult[]);
    });
    query.submit = (connection) => write(connection, requests);
    client.query(query);
  });
}

function write(
  connection: Connection,
  requests: readonly { name: string; isParsed: boolean; text: string; values: BindConfig['values'] }[],
): void {
  connection.stream.cork();
  for (const { name, isParsed, text, values } of requests) {
    // A request that failed may have got as far as to prepare it.
    if (name && !isParsed) connection.close({ type: 'S', name }, true);
    if (!isParsed) connection.parse({ name, text, types: [] }, true);
    connection.bind({ statement: name, values }, true);
    connection.describe({ type: 'P' }, true);
    connection.execute({}, true);
  }
  connection.sync();
  connection.stream.uncork();
}
