import { Fault, linesOf, readEntry } from '@holdpoint/audit';
import { type LoggedEvent, readOwnJson } from '@holdpoint/contracts';
import type { Command } from 'commander';
import { CliError, connect, outputOf } from '../frame';
import { readChunks } from './files';
import { Progress } from './progress';

/** The events of the server's log, or of the export in `--from`. Lines without the text `holding` are not parsed. */
export async function* history(command: Command, holding = ''): AsyncGenerator<LoggedEvent> {
  const { from } = command.opts<{ from?: string }>();
  const { chunks, size } =
    from === undefined
      ? { chunks: (await connect(command)).exportLog(), size: undefined }
      : await readChunks(from);
  const progress = new Progress(outputOf(command), 'Reading the log');
  let count = 0;
  try {
    for await (const lines of linesOf(progress.ofBytes(chunks, size))) {
      for (const line of lines) {
        if (++count > 1 && !line.includes(holding)) continue;
        const entry = readEntry(line.toString(), readOwnJson);
        if (!entry)
          throw new Fault(
            'unreadable',
            `Line ${count} is not an event. \`holdpoint audit export\` saves a log.`,
          );
        if (entry.event) yield entry.event;
      }
    }
  } catch (error) {
    throw error instanceof Fault
      ? new CliError('invalid', `${from ?? "The server's log"}: ${error.message}`)
      : error;
  }
}
