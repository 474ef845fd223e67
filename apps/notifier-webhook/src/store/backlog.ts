import type { Sql } from '@holdpoint/database';
import type { Metrics } from '@holdpoint/service';
import type { Keyring } from './seal';

/** An event is acknowledged once its deliveries are queued, so the consumer's lag says nothing of these. */
export function measureBacklog(metrics: Metrics, sql: Sql, keyring: Keyring): void {
  metrics.measure({
    collector: 'webhooks',
    labels: ['workspace'],
    gauges: {
      count: {
        name: 'holdpoint_webhook_deliveries_pending',
        help: 'Deliveries that are waiting to be sent, or to be tried again.',
      },
      age: {
        name: 'holdpoint_oldest_pending_webhook_delivery_age_seconds',
        help: 'How long the oldest of those deliveries has waited, or 0.',
      },
      stopped: { name: 'holdpoint_webhooks_stopped', help: 'Webhooks that are disabled or locked.' },
    },
    read: () =>
      sql.query<{ workspace: string; count: number; age: number; stopped: number }>(
        `SELECT workspace, sum(count)::int AS count, count(*) FILTER (WHERE is_stopped)::int AS stopped,
           coalesce(extract(epoch FROM clock_timestamp() - min(oldest)), 0)::float8 AS age
         FROM (SELECT id, workspace, is_disabled OR (key_id = ANY($1)) IS NOT TRUE AS is_stopped FROM webhook.endpoints) e,
           LATERAL (SELECT count(*), min(queued_at) AS oldest FROM webhook.deliveries
                    WHERE endpoint = e.id AND next_at IS NOT NULL AND NOT is_stopped) waiting
         GROUP BY workspace`,
        [keyring.ids],
      ),
  });
}
