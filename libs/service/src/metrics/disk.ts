import type { Metrics } from './metrics';

/** In bytes. */
export interface DiskSpace {
  size: number;
  free: number;
}

export function measureDisk(
  metrics: Metrics,
  disk: 'data-folder' | 'database',
  read: () => DiskSpace | undefined | Promise<DiskSpace>,
): void {
  metrics.measure({
    collector: `${disk}-disk`,
    labels: ['disk'],
    gauges: {
      size: { name: 'holdpoint_disk_size_bytes', help: "The size of a disk that holds Holdpoint's data." },
      free: { name: 'holdpoint_disk_free_bytes', help: 'The room that is left on it.' },
    },
    read: async () => {
      const space = await read();
      return space ? [{ disk, ...space }] : [];
    },
  });
}
