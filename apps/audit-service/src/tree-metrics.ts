import { Database } from '@holdpoint/database';
import { Metrics } from '@holdpoint/service';
import { Injectable } from '@nestjs/common';

@Injectable()
export class TreeMetrics {
  constructor(metrics: Metrics, database: Database) {
    metrics.measure({
      collector: 'checkpoints',
      labels: ['workspace'],
      gauges: {
        age: {
          name: 'holdpoint_checkpoint_age_seconds',
          help: 'Since the last checkpoint was signed. It also grows while nothing is logged.',
        },
        lag: {
          name: 'holdpoint_checkpoint_lag_events',
          help: 'Events in the log that no checkpoint covers yet.',
        },
        alerts: {
          name: 'holdpoint_audit_alerts',
          help: 'Lasting differences between the log and what was signed.',
        },
      },
      read: () =>
        database.query<{ workspace: string; age: number; lag: number; alerts: number }>(
          `SELECT workspace, extract(epoch FROM clock_timestamp() - signed_at)::float8 AS age,
             greatest(log.position - size, 0)::float8 AS lag,
             (SELECT count(*)::int FROM audit.alerts WHERE origin = tree.origin AND ended_at IS NULL) AS alerts
           FROM audit.trees tree LEFT JOIN gate.workspaces log ON name = workspace WHERE retired_at IS NULL`,
        ),
    });
  }
}
