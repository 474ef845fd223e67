import { ACCESS_EVENTS, type LoggedEvent } from '@holdpoint/contracts';
import { Fault } from '../fault';
import { type Checkpoint, largestSize } from '../signing/checkpoint';

const RESTORED = 'holdpoint.workspace.restored.v1';

export interface Restore {
  time: string;
  backupAt: string | null;
  /** The last position that it kept. Its own event is the next. */
  keptUpTo: number;
  retiredOrigins: string[];
}

export function restoreIn({ type, time, position, data }: LoggedEvent): Restore | undefined {
  const restored = type === RESTORED ? ACCESS_EVENTS[RESTORED].safeParse(data).data : undefined;
  if (!restored) return undefined;
  const { backupAt, retiredOrigins } = restored;
  return { time: time.slice(0, 40), backupAt, keptUpTo: Number(position) - 1, retiredOrigins };
}

export const describeRestore = ({ time, backupAt, keptUpTo }: Restore) =>
  `at ${time} to position ${keptUpTo}${backupAt ? `, from a backup of ${backupAt}` : ''}`;

/**
 * Holds an export against the checkpoints of its workspace's earlier origins. A restore keeps the start of a log as it
 * was, so it explains only a checkpoint that reaches further. Even that is a fault: the restore is the operator's word,
 * and nothing shows what the lost events said.
 */
export function formerFaults(
  former: readonly Checkpoint[],
  roots: ReadonlyMap<number, Buffer>,
  restores: readonly Restore[],
): Fault[] {
  const matches = ({ size, root }: Checkpoint) => roots.get(size)?.equals(root) === true;
  const broken = former.filter((each) => !matches(each)).toSorted((one, other) => one.size - other.size);
  const restoreOf = ({ origin, size }: Checkpoint) =>
    restores.find(({ retiredOrigins, keptUpTo }) => retiredOrigins.includes(origin) && keptUpTo < size);

  const unexplained = broken.find((each) => !restoreOf(each));
  if (unexplained) return [rewritten(unexplained, restores)];
  return restores.flatMap((restore) => {
    const largest = broken.findLast((each) => restoreOf(each) === restore);
    if (!largest) return [];
    // Of the same origin, since one that was signed after the restore says nothing of what came before.
    const proven = former.filter((each) => each.origin === largest.origin && matches(each));
    return lost(largest, restore, largestSize(proven));
  });
}

function rewritten({ origin, size }: Checkpoint, restores: readonly Restore[]): Fault {
  const named = restores.find(({ retiredOrigins }) => retiredOrigins.includes(origin));
  const why = named
    ? `The restore ${describeRestore(named)} does not explain it: a restore leaves those events as they were.`
    : "No restore in the log names that origin, so unless it is another installation's, nothing explains it.";
  return new Fault(
    'rewritten',
    `History was rewritten: the export does not begin with the ${size} events of your checkpoint of ${origin}. ${why}`,
  );
}

function lost({ origin, size }: Checkpoint, restore: Restore, proven: number): Fault {
  const { keptUpTo } = restore;
  const before =
    proven >= keptUpTo
      ? 'All that it kept matches your checkpoints.'
      : `${proven > 0 ? `Positions 1 to ${proven} match your checkpoints, but none` : 'None of your checkpoints'} can show that positions ${proven + 1} to ${keptUpTo} were left alone.`;
  return new Fault(
    'restored',
    `The log says that it was restored ${describeRestore(restore)}. Your checkpoint of ${origin} covers ${size} events, so positions ${keptUpTo + 1} to ${size} of that history are gone. ${before} ` +
      `A restore can hide events, so ask why it was done. Once you accept it, set aside that origin's checkpoints above size ${keptUpTo}.`,
    keptUpTo + 1,
  );
}
