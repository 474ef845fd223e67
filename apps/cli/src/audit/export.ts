import type { GateFilter } from '@holdpoint/client';
import { amount, csvOf, faint, good, line, shellWords } from '@holdpoint/console';
import { LogCopy, save } from '@holdpoint/history';
import { Progress } from '@holdpoint/terminal';
import type { Command } from 'commander';
import { CliError, connect, outputOf } from '../frame';

type Options = Omit<GateFilter, 'label'> & {
  csv?: boolean;
  search?: string;
  label?: Record<string, string>;
  json?: boolean;
  data?: string;
};

export async function exportTo(named: string | undefined, command: Command): Promise<void> {
  const file = named === '-' ? undefined : named;
  const { csv = /\.csv$/i.test(file ?? ''), json: _json, data: _data, ...filter } = command.opts<Options>();
  if (csv) return exportGates(file, filter, command);
  if (Object.keys(filter).length > 0)
    throw new CliError(
      'usage',
      'Filters are for a CSV: add --csv. The log is exported whole, so that it can be verified.',
    );
  if (file === undefined && process.stdout.isTTY)
    throw new CliError(
      'usage',
      "Name a file, or redirect the output: the log holds agents' raw text, which is not for a terminal.",
    );
  return exportLog(file, command);
}

async function exportGates(file: string | undefined, options: Options, command: Command) {
  const { label = {}, search: q, ...filter } = options;
  const [client, output] = [await connect(command), outputOf(command)];
  const progress = new Progress(output, 'Exporting');
  const labels = Object.entries(label).map((pair) => pair.join(':'));
  const counts = { gates: 0, erased: 0 };
  const rows = await csvOf(client, { ...filter, q, label: labels }, (of) => {
    counts[of]++;
    progress.show(counts.gates + counts.erased, 'gates');
  });
  await save(file, rows).finally(() => progress.end());
  if (filter.status === 'approved' && !output.json) {
    output.aside(null, [
      faint('This leaves out approvals that were claimed. `--verdict approve` has them all.'),
    ]);
  }
  const erased = counts.erased > 0 ? `, and ${amount(counts.erased, 'erased gate')} that may belong,` : '';
  if (file)
    output.result({ file, ...counts }, [
      line(good('Saved'), ` ${amount(counts.gates, 'gate')}${erased} to ${file}`),
    ]);
}

async function exportLog(file: string | undefined, command: Command) {
  const [client, output] = [await connect(command), outputOf(command)];
  const copy = new LogCopy(client, new Progress(output, 'Exporting'));
  // A stream has no place beside it for a checkpoint.
  if (file === undefined || file.startsWith('/dev/')) return save(file, copy.range());

  await save(file, copy.upToCheckpoint());
  const { events, checkpoint } = copy;
  if (checkpoint === undefined) {
    throw new CliError(
      'tryAgain',
      `${file} has ${amount(events, 'event')}, but no checkpoint covers them all. \`holdpoint audit status\` says why.`,
    );
  }
  const checkpointFile = `${file}.checkpoint`;
  await save(checkpointFile, [checkpoint]);
  output.result({ file, checkpointFile, events }, [
    line(good('Saved'), ` ${amount(events, 'event')} to ${file}, and the checkpoint to ${checkpointFile}`),
    faint(`Check them with: holdpoint audit verify ${shellWords([file])} --key KEY`),
  ]);
}
