import type { COMMANDS, RequestOf } from '@holdpoint/contracts';
import { Database } from '@holdpoint/database';
import { readLog, type StoredEvent } from '@holdpoint/event-log';
import { Injectable } from '@nestjs/common';

export interface ParkedKey {
  workspace: string;
  service: string;
  position: number;
}

export interface ParkedEvent extends ParkedKey {
  /** Null where the log has no event at that position. */
  type: string | null;
  reason: string;
  parkedAt: string;
  retries: number;
  /** A retry was asked for, and the service has yet to answer. */
  isRetrying: boolean;
}

const KEY = 'workspace, service, position::float8 AS position';
const MATCHES = `dismissed_at IS NULL AND ($1::text IS NULL OR workspace = $1)
  AND ($2::text IS NULL OR service = $2) AND ($3::bigint IS NULL OR position = $3)`;
const valuesOf = ({ workspace, service, position }: Partial<ParkedKey>) => [workspace, service, position];

/** The events that services have given up on. A filter matches whatever it leaves out. */
@Injectable()
export class ParkedTable {
  constructor(private readonly sql: Database) {}

  async eventAt({ workspace, position }: ParkedKey): Promise<StoredEvent | undefined> {
    return (await readLog(this.sql, workspace, { after: position - 1, before: position + 1, limit: 1 }))[0];
  }

  /** One that is known, from a redelivery or a replay, is left as it is. */
  async add({ workspace, service, events }: RequestOf<typeof COMMANDS.parkEvents>): Promise<void> {
    await this.sql.query(
      `INSERT INTO gate.parked (workspace, service, position, reason)
       SELECT $1, $2, * FROM unnest($3::bigint[], $4::text[]) ON CONFLICT DO NOTHING`,
      [workspace, service, events.map(({ position }) => position), events.map(({ reason }) => reason)],
    );
  }

  async list(filter: Partial<ParkedKey>): Promise<ParkedEvent[]> {
    const rows = await this.sql.query<Omit<ParkedEvent, 'parkedAt'> & { parkedAt: Date }>(
      `SELECT ${KEY}, type, reason, parked_at AS "parkedAt", retries, retry_at IS NOT NULL AS "isRetrying"
       FROM gate.parked LEFT JOIN gate.events USING (workspace, position)
       WHERE ${MATCHES} ORDER BY workspace, service, position`,
      valuesOf(filter),
    );
    return rows.map((row) => ({ ...row, parkedAt: row.parkedAt.toISOString() }));
  }

  askForRetry(filter: Partial<ParkedKey>): Promise<ParkedKey[]> {
    return this.change('retry_at = coalesce(retry_at, now())', filter);
  }

  dismiss(filter: Partial<ParkedKey>): Promise<ParkedKey[]> {
    return this.change('dismissed_at = now(), retry_at = NULL', filter);
  }

  async isEmpty(): Promise<boolean> {
    return (await this.sql.query('SELECT FROM gate.parked WHERE dismissed_at IS NULL LIMIT 1')).length === 0;
  }

  /** Hides the next retry from other replicas for a while. If nobody reports on it, it is due again after that. */
  async takeRetry(forSeconds: number, exceptServices: readonly string[]): Promise<ParkedKey | undefined> {
    const [taken] = await this.sql.query<ParkedKey>(
      `UPDATE gate.parked SET retry_at = now() + make_interval(secs => $1)
       WHERE (workspace, service, position) = (
         SELECT workspace, service, position FROM gate.parked WHERE retry_at <= now() AND service <> ALL($2)
         ORDER BY retry_at, position LIMIT 1 FOR UPDATE SKIP LOCKED)
       RETURNING ${KEY}`,
      [forSeconds, exceptServices],
    );
    return taken;
  }

  /** With no reason it was handled, and is parked no longer. */
  async endRetry(key: ParkedKey, reason: string | null): Promise<void> {
    if (reason === null) await this.sql.query(`DELETE FROM gate.parked WHERE ${MATCHES}`, valuesOf(key));
    else await this.change('reason = $4, retries = retries + 1, retry_at = NULL', key, reason);
  }

  counts(): Promise<{ workspace: string; consumer: string; count: number }[]> {
    return this.sql.query(
      `SELECT workspace, service AS consumer, count(*)::int AS count
       FROM gate.parked WHERE dismissed_at IS NULL GROUP BY workspace, service`,
    );
  }

  private change(set: string, filter: Partial<ParkedKey>, ...more: string[]): Promise<ParkedKey[]> {
    return this.sql.query(
      `WITH changed AS (UPDATE gate.parked SET ${set} WHERE ${MATCHES} RETURNING ${KEY})
       SELECT * FROM changed ORDER BY workspace, service, position`,
      [...valuesOf(filter), ...more],
    );
  }
}
