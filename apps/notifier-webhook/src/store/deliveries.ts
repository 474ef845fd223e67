import {
  type COMMANDS,
  type Page,
  ProblemError,
  type RequestOf,
  type WebhookAttempt,
  type WebhookDelivery,
} from '@holdpoint/contracts';
import { Database } from '@holdpoint/database';
import { Background, Logger } from '@holdpoint/service';
import { Inject, Injectable } from '@nestjs/common';
import { SETTINGS, type Settings } from '../settings';
import { paged } from './paging';

const FORGET_EVERY_MS = 10 * 60_000;
const FORGET_AT_ONCE = 10_000;

interface NewDelivery {
  endpoint: string;
  position: string;
  event_id: string;
  type: string;
  subject: string;
}

interface Row extends NewDelivery, Pick<WebhookDelivery, 'id' | 'status' | 'attempts'> {
  number: string;
  last_attempt: WebhookAttempt | null;
  next_at: Date | null;
  queued_at: Date;
}

const viewOf = (row: Row): WebhookDelivery => ({
  id: row.id,
  event: { id: row.event_id, type: row.type, subject: row.subject, position: row.position },
  status: row.status,
  attempts: row.attempts,
  lastAttempt: row.last_attempt,
  nextAttemptAt: row.next_at?.toISOString() ?? null,
  queuedAt: row.queued_at.toISOString(),
});

function theDelivery([row]: Row[]): WebhookDelivery {
  if (row) return viewOf(row);
  throw new ProblemError('not_found', 'There is no such delivery, or it is too old to have been kept.');
}

/** The record of which events are for which endpoints. `Queue` hands them out to be sent. */
@Injectable()
export class Deliveries extends Background {
  constructor(
    private readonly database: Database,
    @Inject(SETTINGS) private readonly settings: Settings,
    logger: Logger,
  ) {
    super('forget deliveries', FORGET_EVERY_MS, logger);
  }

  /** Adds those that are new. The lock keeps an endpoint from being removed, or its past forgotten, meanwhile. */
  async add(deliveries: NewDelivery[]): Promise<void> {
    await this.database.query(
      `INSERT INTO webhook.deliveries (id, endpoint, position, event_id, type, subject)
       SELECT left(encode(sha256(convert_to(endpoint || event_id, 'UTF8')), 'hex'), 24), given.*
       FROM json_to_recordset($1) given (endpoint text, position bigint, event_id text, type text, subject text)
       JOIN webhook.endpoints e ON e.id = endpoint AND position > e.after_position
       ORDER BY position, endpoint FOR SHARE OF e
       ON CONFLICT DO NOTHING`,
      [JSON.stringify(deliveries)],
    );
  }

  /** What did arrive stays listed as delivered, which tells an admin who else has a copy. */
  async markErased(workspace: string, positions: string[]): Promise<void> {
    await this.database.query(
      `UPDATE webhook.deliveries d SET status = 'erased', next_at = NULL FROM webhook.endpoints e
       WHERE e.id = d.endpoint AND e.workspace = $1 AND position = ANY($2) AND status IN ('pending', 'failed')`,
      [workspace, positions],
    );
  }

  async page(query: RequestOf<typeof COMMANDS.listWebhookDeliveries>): Promise<Page<WebhookDelivery>> {
    const rows = await this.database.query<Row>(
      `SELECT * FROM webhook.deliveries
       WHERE endpoint = $1 AND ($2::bigint IS NULL OR number < $2) AND ($3::text IS NULL OR status = $3)
         AND starts_with(id, $4)
       ORDER BY number DESC LIMIT $5`,
      [query.id, query.cursor, query.status, query.idPrefix ?? '', query.limit + 1],
    );
    return paged(rows, query.limit, viewOf);
  }

  async get(endpoint: string, id: string): Promise<WebhookDelivery> {
    const statement = 'SELECT * FROM webhook.deliveries WHERE endpoint = $1 AND id = $2';
    return theDelivery(await this.database.query<Row>(statement, [endpoint, id]));
  }

  /** An attempt that is under way keeps its lease, and counts as the first of the new round. */
  async queueAgain(id: string): Promise<WebhookDelivery> {
    const rows = await this.database.query<Row>(
      `UPDATE webhook.deliveries SET status = 'pending', failures = 0, queued_at = now(),
         next_at = CASE WHEN lease IS NULL THEN now() ELSE coalesce(next_at, now()) END
       WHERE id = $1 RETURNING *`,
      [id],
    );
    return theDelivery(rows);
  }

  /** Forgets the old ones. The endpoint's start moves first, so a replay brings none of them back. */
  protected async repeat(): Promise<void> {
    const days = this.settings.HOLDPOINT_WEBHOOK_RETENTION_DAYS;
    const old = await this.database.query<{ id: string }>(
      `WITH old AS (
         SELECT id, endpoint, position FROM webhook.deliveries
         WHERE queued_at < now() - $1 * interval '1 day' ORDER BY queued_at LIMIT $2),
       moved AS (
         UPDATE webhook.endpoints e SET after_position = greatest(after_position, last)
         FROM (SELECT endpoint, max(position) AS last FROM old GROUP BY endpoint) ends WHERE e.id = ends.endpoint)
       SELECT id FROM old`,
      [days, FORGET_AT_ONCE],
    );
    if (old.length === 0) return;
    await this.database.query(
      `DELETE FROM webhook.deliveries WHERE id = ANY($1) AND queued_at < now() - $2 * interval '1 day'`,
      [old.map(({ id }) => id), days],
    );
    if (old.length === FORGET_AT_ONCE) this.repeater.nudge();
  }
}
