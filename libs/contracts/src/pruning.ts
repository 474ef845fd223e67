// Retention: what the log says of the events that were pruned from it.
import { z } from 'zod';
import { Actor, Time, Via } from './fields';

export const PRUNING = 'holdpoint.content.pruned.v1';

export const Pruning = z.object({
  by: Actor,
  via: Via.describe('`operator` for the command, or `schedule`'),
  account: z.string().describe('The system account that ran it, as `USER@HOST`'),
  before: Time.describe('Every event up to the last one that was pruned is earlier than this'),
  positions: z.string().describe('Those that were pruned, in rising order, such as `12-15,20`'),
  gateIds: z.array(z.string()).describe('Their calls can never be opened or claimed again'),
  taskIds: z.array(z.string()).describe('The gates of a long task go first, and it is named with the last'),
  endedGrantIds: z.array(z.string()).describe('The lasting grants that these tasks gave. All have ended.'),
  usedGrants: z
    .array(z.object({ id: z.string(), uses: z.int(), lastUsedAt: Time }))
    .describe('How each lasting grant stands that these gates had used'),
  archive: z.string().nullable().describe('The name of the file that has the events'),
});
export type Pruning = z.infer<typeof Pruning>;

export const Retention = z.object({
  prunedBefore: Time.nullable().describe('All that was pruned is earlier than this. Null if nothing was.'),
});
export type Retention = z.infer<typeof Retention>;

export type Range = [first: number, last: number];

/** Positions in rising order, as a pruning names them. */
export function rangesText(positions: readonly number[]): string {
  const ranges: Range[] = [];
  for (const position of positions) {
    const range = ranges.at(-1);
    if (range?.[1] === position - 1) range[1] = position;
    else ranges.push([position, position]);
  }
  return ranges.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join();
}

/** Undefined unless the text is ranges in rising order. */
export function rangesIn(text: string): Range[] | undefined {
  const ranges: Range[] = [];
  for (const part of text.split(',')) {
    const [, first, last = first] = /^([1-9]\d{0,14})(?:-([1-9]\d{0,14}))?$/.exec(part) ?? [];
    const range: Range = [Number(first), Number(last)];
    if (!(range[0] > (ranges.at(-1)?.[1] ?? 0) && range[1] >= range[0])) return undefined;
    ranges.push(range);
  }
  return ranges;
}

/** For an event of our own log. One from a file may name more positions than memory holds. */
export const positionsIn = (text: string): number[] =>
  (rangesIn(text) ?? []).flatMap(([first, last]) =>
    Array.from({ length: last - first + 1 }, (_, offset) => first + offset),
  );
