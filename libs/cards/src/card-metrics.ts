import { schemaOfPlatform } from '@holdpoint/catalogue';
import type { Sql } from '@holdpoint/database';
import type { Metrics } from '@holdpoint/service';

export function measureCards(metrics: Metrics, sql: Sql, platform: string): void {
  metrics.measure({
    collector: 'cards',
    labels: ['platform'],
    gauges: {
      count: {
        name: 'holdpoint_cards_undelivered',
        help: 'Cards that are waiting to be sent, or to be tried again.',
      },
      age: {
        name: 'holdpoint_oldest_undelivered_card_age_seconds',
        help: 'How long the oldest of those cards has waited, or 0.',
      },
    },
    read: () =>
      sql.query<{ platform: string; count: number; age: number }>(
        `SELECT $1::text AS platform, count(*)::int AS count,
           coalesce(extract(epoch FROM clock_timestamp() - min(created_at)), 0)::float8 AS age
         FROM ${schemaOfPlatform(platform)}.posts
         WHERE due_at IS NOT NULL AND role = 'card' AND message IS NULL AND failure IS NULL`,
        [platform],
      ),
  });
}
