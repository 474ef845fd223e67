import { Fault } from '../fault';

/** The first line that is out of place. What became of the one that belongs there shows only in the lines after it. */
export class Disorder {
  private next: number | undefined;
  private linesAfter = 0;
  private isElsewhere = false;

  constructor(
    private readonly expected: number,
    private readonly found: number,
  ) {}

  /** Takes the position of each later line. Returns true once there is no more to learn. */
  see(position: number | undefined): boolean {
    if (this.linesAfter++ === 0) this.next = position;
    this.isElsewhere = position === this.expected;
    return this.isElsewhere || this.found < this.expected;
  }

  fault(): Fault {
    const { expected, found } = this;
    const at = (kind: Fault['kind'], message: string) => new Fault(kind, message, expected);
    if (found < expected && this.next !== expected + 1)
      return new Fault(
        'repeated',
        `Position ${found} is repeated: it comes again after ${expected - 1}.`,
        found,
      );
    if (this.isElsewhere)
      return at('out_of_order', `Lines were swapped or moved: position ${found} comes before ${expected}.`);
    if (this.next === expected + 1)
      return at('changed', `The line at position ${expected} was changed or replaced: it says ${found}.`);
    const gone =
      found === expected + 1 ? `Position ${expected} was` : `Positions ${expected} to ${found - 1} were`;
    const hint = expected === 1 ? ' If this is an export of a range, export from the start.' : '';
    return at('removed', `${gone} removed.${hint}`);
  }
}
