import { Bus } from '@holdpoint/bus';
import { Database } from '@holdpoint/database';
import { readHeads } from '@holdpoint/event-log';
import { Metrics } from '@holdpoint/service';
import { Injectable } from '@nestjs/common';
import { ParkedTable } from '../parked';
import { Store } from '../store';
import { GateCounts } from './gate-counts';

/** Every replica reads these gauges from the same tables, so take their maximum and not their sum. */
@Injectable()
export class GateMetrics {
  constructor(
    store: Store,
    private readonly database: Database,
    parked: ParkedTable,
    private readonly bus: Bus,
    metrics: Metrics,
  ) {
    if (!metrics.isOn) return;
    const counts = new GateCounts(metrics);
    store.afterCommit((unit) => counts.count(unit));
    metrics.measure({
      collector: 'gates',
      labels: ['workspace'],
      gauges: {
        count: { name: 'holdpoint_gates_pending', help: 'Gates that wait for a person or a model.' },
        age: {
          name: 'holdpoint_oldest_pending_gate_age_seconds',
          help: 'How long the oldest pending gate has waited, or 0.',
        },
      },
      read: async () => {
        const rows = await this.pending();
        for (const { workspace } of rows) counts.expect(workspace);
        return rows;
      },
    });
    metrics.measure({
      collector: 'relay',
      labels: ['workspace'],
      gauges: {
        events: {
          name: 'holdpoint_relay_lag_events',
          help: 'Events in the log that are not yet in the stream.',
        },
        seconds: {
          name: 'holdpoint_relay_lag_seconds',
          help: 'The age of the oldest event that is not yet in the stream, or 0.',
        },
      },
      read: () => this.relayLag(),
    });
    metrics.measure({
      collector: 'parked',
      labels: ['workspace', 'consumer'],
      gauges: {
        count: {
          name: 'holdpoint_parked_events',
          help: 'Events that a service gave up on, until they are retried or dismissed.',
        },
      },
      read: () => parked.counts(),
    });
  }

  /** `is_open` is implied. It lets the index of open gates be used, so that history costs nothing. */
  private pending(): Promise<{ workspace: string; count: number; age: number }[]> {
    return this.database.query(
      `SELECT name AS workspace, coalesce(count, 0)::int AS count,
         coalesce(extract(epoch FROM clock_timestamp() - oldest), 0)::float8 AS age
       FROM gate.workspaces LEFT JOIN (
         SELECT workspace, count(*), min(requested_at) AS oldest
         FROM gate.gates WHERE is_open AND status = 'pending' GROUP BY workspace
       ) pending ON workspace = name`,
    );
  }

  private async relayLag(): Promise<{ workspace: string; events: number; seconds: number }[]> {
    const { database } = this;
    const names = [...(await readHeads(database)).keys()];
    const ends = await Promise.all(
      names.map((name) => this.bus.eventStream(name).lastPosition({ readOnly: true })),
    );
    // An event's time is near its start. The body is not parsed, since it may be megabytes.
    const rows = await database.query<{ workspace: string; events: number; now: Date; time: string | null }>(
      `SELECT name AS workspace, greatest(position - last, 0)::float8 AS events, clock_timestamp() AS now,
         (SELECT substring(substr(gate.whole(body), 1, 1000) FROM '"time":"([^"]+)"')
          FROM gate.events WHERE workspace = name AND events.position = last + 1) AS time
       FROM gate.workspaces JOIN unnest($1::text[], $2::bigint[]) stream (name, last) USING (name)`,
      [names, ends],
    );
    return rows.map(({ now, time, ...row }) => ({
      ...row,
      seconds: time ? (now.getTime() - Date.parse(time)) / 1000 : 0,
    }));
  }
}
