// `holdpoint audit verify`. It reads only the files that it is given.
import { existsSync } from 'node:fs';
import {
  describeRestore,
  type ExportReport,
  Fault,
  isReceipt,
  readVerifierKey,
  type VerifierKey,
  verifyExport,
  verifyReceipt,
} from '@holdpoint/audit';
import {
  bad,
  faint,
  field,
  good,
  indented,
  type Line,
  line,
  moment,
  nameOf,
  warning,
} from '@holdpoint/console';
import type { Command } from 'commander';
import { CliError, EXIT, type Output, outputOf } from '../frame';
import { readCheckpoints, type Signed, unexplainedKey } from './checkpoints';
import { decode, readChunks, readText, textOf } from './files';
import { amount, numeral, Progress } from './progress';
import { storyLines } from './story';

interface Options {
  key: string[];
  checkpoint?: string;
  against?: string[];
}

export async function verify(path: string, command: Command): Promise<void> {
  const [options, output] = [command.opts<Options>(), outputOf(command)];
  try {
    const keys = await Promise.all(options.key.map(readKey));
    const file = await readChunks(path);
    if (file.start.length === 0) throw new Fault('unreadable', `${path} is empty.`);
    if (!isReceipt(decode(file.start.subarray(0, 4096)))) {
      const signed = await readCheckpoints(path, options, keys);
      const chunks = new Progress(output, 'Verifying').ofBytes(file.chunks, file.size);
      return showExport(
        output,
        await verifyExport(chunks, [...signed.given, ...signed.kept], signed.former),
        signed,
      );
    }
    const text = await textOf(path, file.chunks);
    if (options.checkpoint ?? options.against)
      throw new CliError(
        'usage',
        'A receipt holds its own checkpoint. Leave out --checkpoint and --against.',
      );
    showReceipt(output, verifyReceipt(text, keys));
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    showFaults(output, [error]);
  }
}

async function readKey(given: string): Promise<VerifierKey> {
  const isFile = existsSync(given) || !given.includes('+');
  return readVerifierKey(isFile ? await readText(given) : given);
}

function showFaults(output: Output, faults: Fault[]): void {
  process.exitCode = EXIT.invalid;
  output.result(
    {
      verified: false,
      faults: faults.map(({ kind, position, message }) => ({ kind, position, detail: message })),
    },
    [bad('NOT VERIFIED'), ...indented(faults.map(({ message }) => line(message)))],
  );
}

function showExport(output: Output, report: ExportReport, signed: Signed): void {
  const faults = [...report.faults, ...unexplainedKey(signed, report)];
  if (faults.length > 0) return showFaults(output, faults);
  const { origin, otherOrigins } = signed;
  const kept = [...signed.kept, ...signed.former];
  const { events, gates, uncovered, unknown, erasures, notErased } = report;
  const keptUpTo = kept.reduce((most, { size }) => Math.max(most, size), 0);
  const verified =
    uncovered > 0
      ? `the first ${numeral(events)} of ${amount(events + uncovered, 'event')}`
      : amount(events, 'event');
  const caveats = (name: string, ...texts: (string | false)[]): Line[] =>
    field(name, ...texts.map((text) => text && warning(text)));
  output.result(
    { verified: true, origin, ...report, olderCheckpoints: kept.length, keptUpTo, otherOrigins },
    [
      line(good('Verified'), ` ${verified} of ${origin}`),
      ...field('Tree', 'matches the signed checkpoint'),
      ...field(
        'History',
        kept.length > 0
          ? `matches ${amount(kept.length, 'checkpoint')} that you kept, up to position ${keptUpTo}`
          : faint(
              'not checked. Only a checkpoint that you kept, with --against, shows that it was not rewritten.',
            ),
      ),
      ...field(
        'Gates',
        `${numeral(gates.checked)} replayed: at most one verdict and one claim each, and no late approval`,
      ),
      ...field(
        'Erased',
        gates.erased > 0 &&
          `${amount(gates.erased, 'gate')}${gates.erased > erasures.length ? `, the last ${erasures.length} of them:` : ''}`,
        ...erasures.map(
          ({ gateId, positions, by, time, reason }) =>
            `${gateId} (${amount(positions.length, 'event')}) by ${nameOf(by)} at ${moment(time)}: ${reason}`,
        ),
      ),
      ...caveats(
        'Restored',
        ...report.restores.map((restore) => `${describeRestore(restore)}. Whatever had followed is gone.`),
      ),
      ...caveats(
        'Not checked',
        uncovered > 0 && `${amount(uncovered, 'event')} after position ${events}, which no checkpoint covers`,
        unknown.events > 0 &&
          `the meaning of ${amount(unknown.events, 'event')} that this version does not know: ${unknown.types.join(', ')}`,
        gates.unchecked > 0 && `${amount(gates.unchecked, 'gate')} with such events`,
        otherOrigins.length > 0 && `the checkpoints of other logs: ${otherOrigins.join(', ')}`,
      ),
      ...caveats(
        'Not erased',
        notErased.length > 0 && `this file still has events of the erased gates ${notErased.join(', ')}`,
      ),
    ],
  );
}

function showReceipt(
  output: Output,
  { checkpoint, events, isChecked }: ReturnType<typeof verifyReceipt>,
): void {
  const { origin, size } = checkpoint;
  output.result({ verified: true, origin, size, promisesChecked: isChecked, events }, [
    line(
      good('Verified'),
      ` ${amount(events.length, 'event')} of one gate, in the checkpoint of size ${size} of ${origin}`,
    ),
    faint('A receipt cannot show that no later event followed.'),
    ...(isChecked
      ? []
      : [warning('Some are of a type that this version does not know, and are left out below.')]),
    [],
    ...storyLines(events),
  ]);
}
