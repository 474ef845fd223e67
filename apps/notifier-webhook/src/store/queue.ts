import type { WebhookAttempt } from '@holdpoint/contracts';
import { Database } from '@holdpoint/database';
import { Injectable } from '@nestjs/common';
import { Keyring, type Sealed } from './seal';

/** A due delivery that one replica has taken. */
export interface Taken extends Sealed {
  id: string;
  lease: string;
  endpoint: string;
  workspace: string;
  position: string;
  eventId: string;
  failures: number;
}

const inSeconds = (parameter: string) => `now() + ${parameter}::float8 * interval '1 second'`;

/** Hands each due delivery to one replica at a time. All times are the database's. */
@Injectable()
export class Queue {
  constructor(
    private readonly database: Database,
    private readonly keyring: Keyring,
  ) {}

  /**
   * Fills each endpoint's free places. `underWay` has an endpoint's id once for each place that is not free. If this
   * replica dies, what it took is due again after `leaseSeconds`. A disabled or locked endpoint's deliveries wait.
   */
  take(places: number, underWay: string[], leaseSeconds: number): Promise<Taken[]> {
    return this.database.query<Taken>(
      `WITH due AS MATERIALIZED (
         SELECT d.id, e.workspace, e.key_id, e.target FROM webhook.endpoints e, LATERAL (
           SELECT id FROM webhook.deliveries WHERE endpoint = e.id AND next_at <= now()
           ORDER BY next_at, number LIMIT $1 - cardinality(array_positions($2::text[], e.id))
           FOR UPDATE SKIP LOCKED) d
         WHERE NOT e.is_disabled AND e.key_id = ANY($4))
       UPDATE webhook.deliveries d SET lease = gen_random_uuid(), next_at = ${inSeconds('$3')}
       FROM due WHERE d.id = due.id
       RETURNING d.id, lease, endpoint, workspace, key_id, target, position, event_id AS "eventId", failures`,
      [places, underWay, leaseSeconds, this.keyring.ids],
    );
  }

  /** With no `retryInSeconds`, a failure is the last. A delivery that was erased meanwhile is not tried again. */
  async record({ id, lease }: Taken, attempt: WebhookAttempt, retryInSeconds?: number): Promise<void> {
    const status = !attempt.failure ? 'delivered' : retryInSeconds === undefined ? 'failed' : 'pending';
    await this.database.query(
      `UPDATE webhook.deliveries SET lease = NULL, last_attempt = $3, attempts = attempts + 1,
         failures = failures + ($4 <> 'delivered')::int,
         status = CASE WHEN status = 'erased' AND $4 <> 'delivered' THEN status ELSE $4 END,
         next_at = CASE WHEN status = 'pending' AND $4 = 'pending' THEN ${inSeconds('$5')} END
       WHERE id = $1 AND lease = $2`,
      [id, lease, JSON.stringify(attempt), status, retryInSeconds],
    );
  }

  async dropAsErased({ id }: Taken): Promise<void> {
    await this.database.query(
      `UPDATE webhook.deliveries SET status = 'erased', next_at = NULL, lease = NULL WHERE id = $1`,
      [id],
    );
  }

  /** For a fault on our side, which costs the endpoint none of its retries. */
  async putBack({ id, lease }: Taken, seconds: number): Promise<void> {
    await this.database.query(
      `UPDATE webhook.deliveries SET lease = NULL, next_at = ${inSeconds('$3')}
       WHERE id = $1 AND lease = $2 AND status = 'pending'`,
      [id, lease, seconds],
    );
  }
}
