import { ProblemError } from '@holdpoint/contracts';
import { traceStatement } from '@holdpoint/tracing';
import { DatabaseError, type Pool, type PoolClient, type QueryResult } from 'pg';

// Connection, rollback, resources, lock not available, operator intervention, system error, read-only standby.
const OUTAGE_CODES = /^(08|28|3D|40|53|55P03|57|58|25P03|25006)/;

export const outage = (cause: unknown) =>
  new ProblemError('unavailable', 'Postgres is not answering. Send the request again shortly.', { cause });

// Not prepared: a plan that was cached while a table was small would go on scanning it as it grows.
export function run(on: Pool | PoolClient, text: string, values?: readonly unknown[]): Promise<QueryResult> {
  return traceStatement(text, () => on.query(text, values as unknown[] | undefined)).catch(
    (error: unknown) => {
      throw error instanceof DatabaseError && !OUTAGE_CODES.test(error.code ?? '') ? error : outage(error);
    },
  );
}
