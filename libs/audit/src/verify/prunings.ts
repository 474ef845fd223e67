import { type LoggedEvent, PRUNING, Pruning, type Range, rangesIn } from '@holdpoint/contracts';
import { breachAt, type Fault, MOST_LISTED } from '../fault';
import type { Promises } from './promises';
import type { Streams } from './streams';
import type { Tombstones } from './tombstones';

/** Far more than one event ever names. It bounds the work that a line can ask for. */
const MOST_POSITIONS = 100_000;

/** One run of the command, or all those of the schedule. */
export interface PruningRun extends Pick<Pruning, 'via' | 'account' | 'before'> {
  time: string;
  tasks: number;
  gates: number;
  /** All that it pruned was at least this old. */
  ageSeconds: number;
}

/** The ranges that an event says were pruned, if it is a pruning and they are earlier than itself. */
export function prunedBy({ type, position, data }: LoggedEvent): Range[] | undefined {
  const ranges =
    type === PRUNING && typeof data.positions === 'string' ? rangesIn(data.positions) : undefined;
  return ranges && ranges.at(-1)![1] < Number(position) && sizeOf(ranges) <= MOST_POSITIONS
    ? ranges
    : undefined;
}

const sizeOf = (ranges: Range[]) => ranges.reduce((sum, [first, last]) => sum + last - first + 1, 0);

/** Holds each pruning to its word: that what it took was old, and over. */
export class Prunings {
  readonly report = {
    tasks: 0,
    gates: 0,
    events: 0,
    /** Those of the events of which the file has only the hash. */
    hidden: 0,
    /** The newest few. */
    runs: [] as PruningRun[],
  };
  /** The position of the last pruning that, with those just before it, accounted for a tombstone. */
  private hidingAt = 0;

  constructor(
    private readonly tombstones: Tombstones,
    private readonly promises: Promises,
    private readonly streams: Streams,
  ) {}

  check(event: LoggedEvent): Fault | undefined {
    if (event.type !== PRUNING) return undefined;
    const broken = this.breachIn(event);
    return broken ? breachAt(event, `The pruning at position ${event.position} ${broken}.`) : undefined;
  }

  private breachIn(event: LoggedEvent): string | undefined {
    const [{ data }, ranges, at] = [Pruning.safeParse(event.data), prunedBy(event), Number(event.position)];
    const ageSeconds = (Date.parse(event.time) - Date.parse(data?.before ?? '')) / 1000;
    if (!data || !ranges || Number.isNaN(ageSeconds))
      return 'does not say who pruned what, and from before when';

    let lastHidden: number | undefined;
    for (const [first, last] of ranges) {
      for (let position = first; position <= last; position++) {
        if (!this.tombstones.delete(position)) continue;
        lastHidden = position;
        this.report.hidden++;
      }
    }
    // A very long task takes several events in a row, of which the last names its gates.
    if (lastHidden || this.hidingAt === at - 1) this.hidingAt = at;
    const open = data.gateIds.find((id) => this.promises.stateOf(id));
    for (const id of data.gateIds) this.promises.notePruned(id);
    for (const id of data.taskIds) this.streams.forgetTask(id);
    this.count(data, event.time, sizeOf(ranges), Math.max(0, ageSeconds));

    const reached = lastHidden && this.tombstones.timeAt(lastHidden);
    if (reached && !(Date.parse(reached) < Date.parse(data.before)))
      return `hides position ${lastHidden}, which is not from before ${data.before.slice(0, 30)} as it says`;
    // With a tombstone among them, this may be an export that was under way, and has just the gate's first events.
    return open && this.hidingAt !== at ? `is of gate ${open.slice(0, 64)}, which was open` : undefined;
  }

  private count(
    { via, account, before, taskIds, gateIds }: Pruning,
    time: string,
    events: number,
    age: number,
  ) {
    const { report } = this;
    report.tasks += taskIds.length;
    report.gates += gateIds.length;
    report.events += events;
    const index = report.runs.findIndex(
      (run) => run.via === via && (via === 'schedule' || (run.account === account && run.before === before)),
    );
    const [earlier] = index < 0 ? [] : report.runs.splice(index, 1);
    report.runs.push({
      ...{ via, account, before, time },
      tasks: (earlier?.tasks ?? 0) + taskIds.length,
      gates: (earlier?.gates ?? 0) + gateIds.length,
      ageSeconds: Math.min(earlier?.ageSeconds ?? Infinity, age),
    });
    if (report.runs.length > MOST_LISTED) report.runs.shift();
  }
}
