import { Fault } from '../fault';
import type { Checkpoint } from '../signing/checkpoint';
import { Frontier } from '../tree/hash';

/** Grows the tree, and holds it against each checkpoint as it passes that size. */
export class Roots {
  private readonly tree = new Frontier();
  /** The largest first, so that the next one is last. */
  private readonly ahead: Checkpoint[];
  private readonly sizes = { matching: [] as number[], differing: [] as number[] };

  /** The root at each size that was asked for, once the tree has passed it. */
  readonly noted = new Map<number, Buffer>();

  constructor(
    checkpoints: readonly Checkpoint[],
    private readonly sizesToNote: ReadonlySet<number>,
  ) {
    this.ahead = checkpoints.toSorted((one, other) => other.size - one.size);
    this.compare();
  }

  add(leaf: Buffer): void {
    this.tree.add(leaf);
    this.compare();
  }

  faults(): Fault[] {
    return [this.difference(), this.shortfall()].filter((fault) => fault !== undefined);
  }

  private compare(): void {
    if (this.sizesToNote.has(this.tree.size)) this.noted.set(this.tree.size, this.tree.root());
    while (this.ahead.at(-1)?.size === this.tree.size) {
      const { root, size } = this.ahead.pop()!;
      this.sizes[root.equals(this.tree.root()) ? 'matching' : 'differing'].push(size);
    }
  }

  private difference(): Fault | undefined {
    const { matching, differing } = this.sizes;
    const [end] = differing;
    if (end === undefined) return undefined;
    const start = (matching.findLast((size) => size < end) ?? 0) + 1;
    const position = start === end ? end : null;
    const where = position ? `at position ${position}` : `somewhere from position ${start} to ${end}`;
    const resigned = matching.find((size) => size >= end);
    if (resigned !== undefined) {
      return new Fault(
        'rewritten',
        `History was rewritten ${where} and signed again: the export matches the checkpoint of size ${resigned}, but not the one of size ${end} by the same key.`,
        position,
      );
    }
    const hint = position
      ? ''
      : ' Reformatting counts as a change. A root hash cannot say where; older checkpoints, with --against, narrow it down.';
    return new Fault(
      'changed',
      `The export was changed ${where}: it does not match the checkpoint of size ${end}.${hint}`,
      position,
    );
  }

  private shortfall(): Fault | undefined {
    const [{ size }, largest] = [this.tree, this.ahead[0]];
    if (!largest) return undefined;
    return new Fault(
      'cut',
      `The end is cut off: the export stops at position ${size}, and a checkpoint covers ${largest.size}. If that checkpoint is newer than the export, export again.`,
      size + 1,
    );
  }
}
