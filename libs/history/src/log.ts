import { Fault, isTombstoneLine, linesOf, readEntry, Tombstones } from '@holdpoint/audit';
import type { Holdpoint } from '@holdpoint/client';
import { type LoggedEvent, PRUNING, type Pruning, rangesIn, readOwnJson } from '@holdpoint/contracts';
import { CliError } from '@holdpoint/contracts/cli-error';
import { withArchive } from './archive';
import { readChunks } from './files';
import type { Progress } from './progress';

/** A workspace's log. */
export interface Log {
  /** A server, or the path of an export. */
  source: Holdpoint | string;
  /** The folder that has what was pruned from it. */
  archive?: string;
  progress: Progress;
}

/**
 * Its events from the start. Lines without the text `holding` are not parsed. `onLoss` hears of each pruning whose
 * events no archive has brought back.
 */
export async function* eventsOf(
  { source, archive, progress }: Log,
  holding = '',
  onLoss?: (pruning: Pruning) => void,
): AsyncGenerator<LoggedEvent> {
  const isFile = typeof source === 'string';
  const { chunks, size } = isFile
    ? await readChunks(source)
    : { chunks: source.exportLog(), size: undefined };
  let count = 0;
  const tombstones = new Tombstones();
  try {
    const log = progress.ofBytes(chunks, size);
    for await (const lines of linesOf(archive === undefined ? log : withArchive(log, archive))) {
      for (const line of lines) {
        count++;
        if (onLoss && line.length < 100 && isTombstoneLine(line.toString())) tombstones.add(count);
        if (count > 1 && !line.includes(holding) && !(onLoss && line.includes(PRUNING))) continue;
        const entry = readEntry(line.toString(), readOwnJson);
        if (!entry)
          throw new Fault(
            'unreadable',
            `Line ${count} is not an event. \`holdpoint audit export\` saves a log.`,
          );
        if (entry.event?.type === PRUNING && isAmong(tombstones, entry.event.data))
          onLoss?.(entry.event.data);
        if (entry.event) yield entry.event;
      }
    }
  } catch (error) {
    throw error instanceof Fault
      ? new CliError('invalid', `${isFile ? source : "The server's log"}: ${error.message}`)
      : error;
  }
}

const isAmong = (tombstones: Tombstones, { positions }: Pruning) =>
  rangesIn(positions)?.some((ends) => ends.some((position) => tombstones.has(position)));
