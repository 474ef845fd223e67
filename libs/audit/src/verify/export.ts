import { isKnownEvent, type LoggedEvent } from '@holdpoint/contracts';
import { type Entry, ERASURE, erasedBy, leafOf, readEntry } from '../entry';
import { Fault } from '../fault';
import { type Chunks, linesOf } from '../lines';
import type { Checkpoint } from '../signing/checkpoint';
import { Disorder } from './order';
import { Promises } from './promises';
import { Roots } from './roots';

const MOST_LISTED = 20;

export interface ExportReport {
  /** The export verifies only if there are none. */
  faults: Fault[];
  /** The events that a checkpoint covers. */
  events: number;
  /** Lines after the largest checkpoint. Nothing is known of them. */
  uncovered: number;
  /** Events that are in the tree, but that this version cannot read, and the first few of their types. */
  unknown: { events: number; types: string[] };
  gates: Promises['gates'];
  /** Gates that an event says were erased, and of which the export still has events. */
  notErased: string[];
}

/** Reads an export once. The checkpoints must be of one origin, and their signatures already checked. */
export async function verifyExport(
  chunks: Chunks,
  checkpoints: readonly Checkpoint[],
): Promise<ExportReport> {
  const verifier = new Verifier(checkpoints);
  for await (const lines of linesOf(chunks)) if (lines.some((line) => verifier.take(line))) break;
  return verifier.finish();
}

class Verifier {
  private readonly roots: Roots;
  private readonly covered: number;
  private readonly promises = new Promises();
  private readonly broken: Fault[] = [];
  /** Each tombstone that no covered erasure has named yet, and the uncovered one that does. */
  private readonly tombstones = new Map<number, number | null>();
  private readonly unknown = { events: 0, types: new Set<string>() };
  private readonly notErased: string[] = [];
  private position = 0;
  private disorder: Disorder | undefined;
  private garbled: { isLast: boolean } | undefined;

  constructor(checkpoints: readonly Checkpoint[]) {
    this.roots = new Roots(checkpoints);
    this.covered = checkpoints.reduce((most, { size }) => Math.max(most, size), 0);
  }

  /** Returns true once more lines would tell nothing more. */
  take(bytes: Buffer): boolean {
    if (this.garbled) {
      this.garbled.isLast = false;
      return true;
    }
    const line = bytes.toString();
    const entry = readEntry(line);
    if (this.disorder) return this.disorder.see(entry?.position);
    if (!entry) this.garbled = { isLast: true };
    else if (entry.position !== this.position + 1)
      this.disorder = new Disorder(this.position + 1, entry.position);
    else this.accept(entry, leafOf(line, bytes));
    return false;
  }

  finish(): ExportReport {
    const stoppedBy = this.disorder?.fault() ?? this.garbledLine();
    return {
      faults: [
        ...(stoppedBy ? [stoppedBy] : [...this.roots.faults(), ...this.unexplained()]),
        ...this.broken,
      ],
      events: Math.min(this.position, this.covered),
      uncovered: Math.max(0, this.position - this.covered),
      unknown: { events: this.unknown.events, types: [...this.unknown.types] },
      gates: this.promises.gates,
      notErased: this.notErased,
    };
  }

  private accept({ position, event }: Entry, leaf: Buffer): void {
    this.position = position;
    if (position <= this.covered) {
      this.roots.add(leaf);
      if (event) this.replay(event);
      else this.tombstones.set(position, null);
    } else if (event) {
      for (const erased of erasedBy(event))
        if (this.tombstones.has(erased)) this.tombstones.set(erased, position);
    }
  }

  private replay(event: LoggedEvent): void {
    const { type, subject } = event;
    if (!isKnownEvent({ type })) {
      this.unknown.events++;
      if (this.unknown.types.size < MOST_LISTED) this.unknown.types.add(type.slice(0, 100));
    }
    const fault = type === ERASURE ? this.erase(event) : this.promises.check(event);
    if (fault && this.broken.length < MOST_LISTED) this.broken.push(fault);
    if (type === ERASURE && this.promises.noteErased(subject) && this.notErased.length < MOST_LISTED)
      this.notErased.push(subject.slice(0, 64));
  }

  /** An erasure is the next event of its gate, so it names one position for each earlier version: no more, no fewer. */
  private erase(event: LoggedEvent): Fault | undefined {
    const positions = erasedBy(event);
    for (const position of positions) this.tombstones.delete(position);
    if (positions.length === event.streamversion - 1) return undefined;
    const detail = `The erasure at position ${event.position} does not name exactly the events of its gate.`;
    return new Fault('broken_promise', detail, Number(event.position));
  }

  private unexplained(): Fault[] {
    // In an export that is cut short, the erasure may be in the part that is missing.
    const [first] = this.position < this.covered ? [] : this.tombstones;
    if (!first) return [];
    const [position, erasure] = first;
    const others = this.tombstones.size > 1 ? `, and so are ${this.tombstones.size - 1} more` : '';
    const detail = erasure
      ? `Position ${position} is a tombstone whose erasure event, at ${erasure}, no checkpoint covers. Give a newer checkpoint, and this one with --against.`
      : `Position ${position} is a tombstone that no erasure event names${others}: an event was hidden.`;
    return [new Fault('unexplained_tombstone', detail, position)];
  }

  private garbledLine(): Fault | undefined {
    if (!this.garbled) return undefined;
    const position = this.position + 1;
    if (this.garbled.isLast && position > 1)
      return new Fault('cut', `The last line, at position ${position}, is cut short or changed.`, position);
    const hint = position === 1 ? ', or the file is not an export' : '';
    return new Fault(
      'changed',
      `The line at position ${position} is not an event: it was changed${hint}.`,
      position,
    );
  }
}
