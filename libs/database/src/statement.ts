import { ProblemError } from '@holdpoint/contracts';
import { traceStatement } from '@holdpoint/tracing';
import { DatabaseError, type QueryResult } from 'pg';

// Connection, rollback, resources, lock not available, operator intervention, system error, read-only standby.
const OUTAGE_CODES = /^(08|28|3D|40|53|55P03|57|58|25P03|25006)/;

const DISK_FULL = '53100';

export function outage(cause: unknown): ProblemError {
  const detail =
    cause instanceof DatabaseError && cause.code === DISK_FULL
      ? "The database's disk is full. Free some space on it, and send the request again."
      : 'Postgres is not answering. Send the request again shortly.';
  return new ProblemError('unavailable', detail, { cause });
}

/** Traces a statement, and tells an outage from an error of the statement's own. */
export function run(text: string, send: () => Promise<QueryResult>): Promise<QueryResult> {
  return traceStatement(text, send).catch((error: unknown) => {
    throw error instanceof DatabaseError && !OUTAGE_CODES.test(error.code ?? '') ? error : outage(error);
  });
}
