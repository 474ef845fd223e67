// Where each gate is in the inbox. Rows are only ever added at the end, so none moves until the list is tidied.
import type { Gate } from '@holdpoint/client';

/** `gate` is as it was when it got its place. A heading has the first gate under it. */
export interface Row {
  type: 'heading' | 'gate';
  gate: Gate;
  /** Its words must not be shown: the gate's, or the task's for a heading. */
  isErased?: boolean;
}

const turnOf = ({ task, turn }: Gate) => JSON.stringify([task.id, turn]);

/** The same rows, then the gates that had none, by task and turn in the order of their arrival. */
export function extended(rows: Row[], gates: Iterable<Gate>): Row[] {
  const placed = new Set(rows.map(({ gate }) => gate.id));
  const last = rows.at(-1);
  const turns = new Map<string, Row[]>(last ? [[turnOf(last.gate), []]] : []);
  for (const gate of gates) {
    if (placed.has(gate.id)) continue;
    const group = turns.get(turnOf(gate)) ?? [{ type: 'heading', gate }];
    group.push({ type: 'gate', gate });
    turns.set(turnOf(gate), group);
  }
  const added = [...turns.values()].flat();
  return added.length > 0 ? [...rows, ...added] : rows;
}

/** The same rows, with those of an erased gate or task marked. */
export const withErased = (rows: Row[], id: string): Row[] =>
  rows.map((row) =>
    (row.type === 'gate' ? row.gate : row.gate.task).id === id ? { ...row, isErased: true } : row,
  );
