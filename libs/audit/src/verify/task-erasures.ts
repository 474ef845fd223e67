import { isTaskEvent, type LoggedEvent, PRUNING, TaskErasure } from '@holdpoint/contracts';
import { erasedBy } from '../entry';
import { breachAt, type Fault, MOST_LISTED } from '../fault';
import type { Streams } from './streams';

/** Finds an erasure that is not of one whole task, and a task that goes on after its erasure. */
export class TaskErasures {
  /** How many there were, and the newest few. */
  readonly report = { count: 0, newest: [] as (TaskErasure & { time: string })[] };
  private readonly erased = new Set<string>();
  /** The task of each gate that can be read, though that task's own start cannot. */
  private readonly gatesLeft = new Map<string, string>();

  constructor(
    private readonly streams: Streams,
    /** Strikes these positions off the unexplained tombstones, and says how many were among them. */
    private readonly explain: (positions: number[]) => number,
  ) {}

  check(event: LoggedEvent): Fault | undefined {
    const broken = event.type === 'holdpoint.task.erased.v1' ? this.erase(event) : this.breachIn(event);
    return broken ? breachAt(event, `At position ${event.position}, ${broken}.`) : undefined;
  }

  private breachIn(event: LoggedEvent): string | undefined {
    // A long task's gates are pruned before it, and an archive may bring them back after its erasure.
    if (event.type === PRUNING && Array.isArray(event.data.gateIds))
      for (const id of event.data.gateIds) this.gatesLeft.delete(id);
    if (event.type !== 'holdpoint.gate.requested.v1' && !isTaskEvent(event)) return undefined;
    // Nothing has checked that a line has the fields of its type.
    const id = (event.data.task as { id: string } | undefined)?.id ?? '';
    if (this.erased.has(id)) return `task ${id.slice(0, 64)} has an event after it was erased`;
    if (!isTaskEvent(event) && this.streams.eventsOfTask(id) === 0) this.gatesLeft.set(event.subject, id);
    return undefined;
  }

  /** It is the next event of its task, so it names one position for each earlier version. */
  private erase(event: LoggedEvent): string | undefined {
    const { subject, streamversion, time } = event;
    const positions = erasedBy(event);
    // An export that was under way at the time still has the first of them.
    const named = this.explain(positions) + this.streams.eventsOfTask(subject);
    const { data } = TaskErasure.safeParse(event.data);
    if (this.erased.has(subject)) return 'an erasure is of a task that was already erased';
    this.erased.add(subject);
    if (positions.length !== streamversion - 1 || named !== positions.length)
      return 'an erasure does not name exactly the events of its task';
    if ([...this.gatesLeft.values()].includes(subject))
      return "an erasure hides a task's own events, and leaves its gates";
    if (data?.taskId !== subject) return 'an erasure does not say who erased which task, and why';
    this.report.count++;
    if (this.report.newest.push({ ...data, time }) > MOST_LISTED) this.report.newest.shift();
    return undefined;
  }
}
