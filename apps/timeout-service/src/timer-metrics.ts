import { Database } from '@holdpoint/database';
import { Metrics } from '@holdpoint/service';
import { Injectable } from '@nestjs/common';

@Injectable()
export class TimerMetrics {
  private readonly lateness;

  constructor(metrics: Metrics, database: Database) {
    this.lateness = metrics.histogram({
      name: 'holdpoint_timer_lateness_seconds',
      help: 'From the time that a timer was due to the prompt that gate-service answered.',
      labels: [],
      buckets: [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300],
    });
    // A timer that never fires is never in the histogram.
    metrics.measure({
      collector: 'timers',
      labels: [],
      gauges: {
        overdue: {
          name: 'holdpoint_timer_overdue_seconds',
          help: 'How long ago the oldest timer that has not fired was due, or 0.',
        },
      },
      // A prompt under way, or one that failed, puts `fire_at` seconds ahead. The bound lets its index be used.
      read: () =>
        database.query<{ overdue: number }>(
          `SELECT coalesce(extract(epoch FROM now() - min(due_at)), 0)::float8 AS overdue
           FROM timeout.timers WHERE fire_at < now() + interval '30 seconds' AND due_at < now()`,
        ),
    });
  }

  fired(timers: readonly { lateMs: number }[]): void {
    for (const { lateMs } of timers) this.lateness.observe(lateMs / 1000);
  }
}
