import { Bus } from '@holdpoint/bus';
import { Database } from '@holdpoint/database';
import { measureDisk, Metrics } from '@holdpoint/service';
import { Inject, Injectable } from '@nestjs/common';
import { SETTINGS, type Settings } from '../settings';

/** What the log and its copy in the broker take. */
@Injectable()
export class StorageMetrics {
  constructor(
    @Inject(SETTINGS) { HOLDPOINT_DATABASE_DISK_GB: gigabytes }: Settings,
    private readonly database: Database,
    private readonly bus: Bus,
    metrics: Metrics,
  ) {
    metrics.measure({
      collector: 'database-size',
      labels: [],
      gauges: { bytes: { name: 'holdpoint_database_bytes', help: "The size of gate-service's database." } },
      read: async () => [{ bytes: await this.databaseBytes() }],
    });
    metrics.measure({
      collector: 'streams',
      labels: ['workspace'],
      gauges: {
        bytes: { name: 'holdpoint_stream_bytes', help: "The size of a workspace's events in the broker." },
      },
      read: async () =>
        (await Promise.all((await bus.workspaces()).map((name) => this.streamOf(name)))).flat(),
    });
    // Postgres does not tell how large its disk is.
    if (gigabytes === undefined) return;
    const size = gigabytes * 1e9;
    measureDisk(metrics, 'database', async () => ({
      size,
      free: Math.max(0, size - (await this.databaseBytes())),
    }));
  }

  private async databaseBytes(): Promise<number> {
    const statement = 'SELECT pg_database_size(current_database())::float8 AS bytes';
    return (await this.database.query<{ bytes: number }>(statement))[0]!.bytes;
  }

  private async streamOf(workspace: string): Promise<{ workspace: string; bytes: number }[]> {
    const extent = await this.bus.eventStream(workspace).extent();
    return extent ? [{ workspace, bytes: extent.bytes }] : [];
  }
}
