// Which tasks may go, and in what pieces.
import { secondsAfter, type TaskState } from '@holdpoint/gate';

/** Many runners never end their tasks. One that has been silent for this long counts as ended. */
const ABANDONED_SECONDS = 30 * 24 * 3600;
/** They bound how long a batch holds the workspace's lock. */
export const BATCH = { events: 500, bytes: 8 * 2 ** 20 };

/** What a task may still have that is open or in force. */
export const KEPT = {
  open: 'with an open gate',
  stopped: 'stopped',
  grant: 'with a grant in force',
  terms: 'with a pinned policy or a mode',
  continuation: 'with a continuation that runs or is kept',
  limit: "in a limit's window",
  source: 'that delegated a gate which is still open',
  parked: 'with a parked event',
  active: 'not ended, and used in the last 30 days',
};
export type Kept = keyof typeof KEPT;

export interface Standing {
  task: TaskState;
  /** What the tables beside the task say of it. */
  has: Record<'open' | 'grant' | 'continuation' | 'source' | 'parked', boolean>;
}

/** `windowSeconds` is the longest of its agent's limits, if it has added to one. */
export function whyKept({ task, has }: Standing, now: string, windowSeconds = 0): Kept | undefined {
  const isWithin = (seconds: number) => now < secondsAfter(task.updatedAt, seconds);
  const isActive = task.status !== 'ended';
  const holds: Record<Kept, boolean> = {
    ...has,
    stopped: task.status === 'stopped',
    grant: has.grant || task.grants.length > 0,
    terms: isActive && (task.pinnedPolicyVersion !== null || task.mode !== null),
    limit: windowSeconds > 0 && isWithin(windowSeconds),
    active: isActive && isWithin(ABANDONED_SECONDS),
  };
  return (Object.keys(KEPT) as Kept[]).find((reason) => holds[reason]);
}

export interface Row {
  position: number;
  stream: string;
  type: string;
  bytes: number;
}

/** What goes in one commit or not at all: a whole task, or some whole gates of a long one. */
export interface Piece {
  taskId: string;
  /** The position of the task's last event. If that moves, the task is in use again. */
  last: number;
  /** Those of its gates first. */
  rows: Row[];
  /** Nothing of the task is left after it. */
  isLast: boolean;
}

export const isFull = (rows: readonly Row[]): boolean =>
  rows.length >= BATCH.events || rows.reduce((sum, { bytes }) => sum + bytes, 0) >= BATCH.bytes;

/**
 * A task is whole without some of its gates, as after an erasure, but not without any of its own events. So its
 * oldest gates go first, and its own events last.
 */
export function piecesOf(taskId: string, rows: readonly Row[]): Piece[] {
  const gates = new Map<string, Row[]>();
  const own: Row[] = [];
  for (const row of rows) {
    const gateId = /^(?:gate|cards)-(.+)/.exec(row.stream)?.[1];
    if (gateId === undefined) own.push(row);
    else if (gates.has(gateId)) gates.get(gateId)!.push(row);
    else gates.set(gateId, [row]);
  }
  const groups: Row[][] = [[]];
  for (const ofGate of gates.values()) {
    if (isFull(groups.at(-1)!)) groups.push([]);
    groups.at(-1)!.push(...ofGate);
  }
  groups.push(groups.pop()!.concat(own));
  const last = rows.at(-1)!.position;
  return groups.map((group, index) => ({ taskId, last, rows: group, isLast: index === groups.length - 1 }));
}
