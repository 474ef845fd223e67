// What verifying found, as data and in words.
import {
  describeRestore,
  type ExportReport,
  type Fault,
  largestSize,
  type verifyReceipt,
} from '@holdpoint/audit';
import {
  amount,
  bad,
  faint,
  field,
  good,
  indented,
  type Line,
  line,
  moment,
  nameOf,
  numeral,
  type Result,
  warning,
} from '@holdpoint/console';
import { storyLines } from '../replay/story';
import type { Signed } from './checkpoints';

export type Verification = Result & { data: { verified: boolean; [detail: string]: unknown } };

export const notVerified = (faults: Fault[]): Verification => ({
  data: {
    verified: false,
    faults: faults.map(({ kind, position, message }) => ({ kind, position, detail: message })),
  },
  lines: [bad('NOT VERIFIED'), ...indented(faults.map(({ message }) => line(message)))],
});

export function exportVerified(report: ExportReport, signed: Signed): Verification {
  const { origin, otherOrigins } = signed;
  const older = [...signed.witnessed, ...signed.former];
  const { events, gates, uncovered, unknown, erasures, erasedTasks, pruned, notErased } = report;
  const keptUpTo = largestSize(older);
  const verified =
    uncovered > 0
      ? `the first ${numeral(events)} of ${amount(events + uncovered, 'event')}`
      : amount(events, 'event');
  const caveats = (name: string, ...texts: (string | false)[]): Line[] =>
    field(name, ...texts.map((text) => text && warning(text)));
  return {
    data: { verified: true, origin, ...report, olderCheckpoints: older.length, keptUpTo, otherOrigins },
    lines: [
      line(good('Verified'), ` ${verified} of ${origin}`),
      ...field('Tree', 'matches the signed checkpoint'),
      ...field(
        'History',
        older.length > 0
          ? `matches ${amount(older.length, 'checkpoint')} that you kept, up to position ${keptUpTo}`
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
      ...field(
        'Forgotten',
        erasedTasks.count > 0 &&
          `${amount(erasedTasks.count, 'whole task')}${erasedTasks.count > erasedTasks.newest.length ? `, the last ${erasedTasks.newest.length} of them:` : ''}`,
        ...erasedTasks.newest.map(
          ({ taskId, gateCount, by, time, reason }) =>
            `${taskId} (${amount(gateCount, 'gate')}) by ${nameOf(by)} at ${moment(time)}: ${reason}`,
        ),
      ),
      ...field(
        'Pruned',
        pruned.events > 0 &&
          `${amount(pruned.gates, 'gate')} of ${amount(pruned.tasks, 'task')}${pruned.hidden === 0 ? ', all read from the archive' : ''}`,
        ...pruned.runs.map(pruningText),
      ),
      ...caveats(
        'Restored',
        ...report.restores.map((restore) => `${describeRestore(restore)}. Whatever had followed is gone.`),
      ),
      ...caveats(
        'Not checked',
        uncovered > 0 && `${amount(uncovered, 'event')} after position ${events}, which no checkpoint covers`,
        pruned.hidden > 0 && `what ${amount(pruned.hidden, 'pruned event')} said. Only an archive has that.`,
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
  };
}

/** Their age is what shows a pruning that was meant to hide something. */
function pruningText({
  via,
  account,
  time,
  gates,
  ageSeconds,
}: ExportReport['pruned']['runs'][number]): string {
  const who = via === 'schedule' ? `the schedule, last as ${account}` : account;
  const days = Math.floor(ageSeconds / 86_400);
  const age = days > 0 ? `at least ${amount(days, 'day')} old` : 'perhaps less than a day old';
  return `${amount(gates, 'gate')} by ${who} at ${moment(time)}, ${age}`;
}

export function receiptVerified({
  checkpoint,
  events,
  isChecked,
}: ReturnType<typeof verifyReceipt>): Verification {
  const { origin, size } = checkpoint;
  return {
    data: { verified: true, origin, size, promisesChecked: isChecked, events },
    lines: [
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
    ],
  };
}
