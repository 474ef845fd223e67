import { Erasure, isKnownEvent, type LoggedEvent } from '@holdpoint/contracts';
import { type Entry, ERASURE, erasedBy, isAmbiguous, leafOf, readEntry } from '../entry';
import { breachAt, Fault, MOST_LISTED } from '../fault';
import { type Chunks, linesOf } from '../lines';
import { type Checkpoint, largestSize } from '../signing/checkpoint';
import { Bridges } from './bridges';
import { Offers } from './offers';
import { Coordinators } from './coordinators';
import { Covers } from './covers';
import { Disorder } from './order';
import { Grants } from './grants';
import { Promises } from './promises';
import { prunedBy, Prunings } from './prunings';
import { formerFaults, type Restore, restoreIn } from './restores';
import { Roots } from './roots';
import { Streams } from './streams';
import { TaskErasures } from './task-erasures';
import { Tombstones } from './tombstones';
import { RulesInForce } from './workspace-rules';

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
  /** The newest few. */
  erasures: (Erasure & { time: string })[];
  erasedTasks: TaskErasures['report'];
  pruned: Prunings['report'];
  /** Gates that an event says were erased, and of which the export still has events. */
  notErased: string[];
  /** Each time that the log was put back to an earlier state. */
  restores: Restore[];
}

/**
 * Reads an export once. The checkpoints must be of one origin, and `former` of those that the workspace had before it.
 * All their signatures must be checked already.
 */
export async function verifyExport(
  chunks: Chunks,
  checkpoints: readonly Checkpoint[],
  former: readonly Checkpoint[] = [],
): Promise<ExportReport> {
  const verifier = new Verifier(checkpoints, former);
  for await (const lines of linesOf(chunks)) if (lines.some((line) => verifier.take(line))) break;
  return verifier.finish();
}

class Verifier {
  private readonly roots: Roots;
  private readonly covered: number;
  private readonly promises = new Promises();
  private readonly covers = new Covers();
  private readonly grants = new Grants();
  private readonly offers = new Offers();
  private readonly bridges = new Bridges();
  private readonly coordinators = new Coordinators();
  private readonly rules = new RulesInForce();
  private readonly streams = new Streams();
  private readonly erasures: ExportReport['erasures'] = [];
  private readonly tasks = new TaskErasures(this.streams, (positions) => this.explain(positions));
  private hasTombstone = false;
  private readonly broken: Fault[] = [];
  private readonly tombstones = new Tombstones();
  private readonly prunings = new Prunings(this.tombstones, this.promises, this.streams);
  /** The first tombstone that no covered event names, and the position of an uncovered one that does. */
  private unnamed: { position: number | undefined; namedAt?: number } | undefined;
  private readonly unknown = { events: 0, types: new Set<string>() };
  private readonly notErased: string[] = [];
  private readonly restores: Restore[] = [];
  private position = 0;
  private disorder: Disorder | undefined;
  private garbled: { isLast: boolean } | undefined;

  constructor(
    checkpoints: readonly Checkpoint[],
    private readonly former: readonly Checkpoint[],
  ) {
    this.roots = new Roots(checkpoints, new Set(former.map(({ size }) => size)));
    this.covered = largestSize(checkpoints);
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
    else this.accept(entry, line, bytes);
    return false;
  }

  finish(): ExportReport {
    const stoppedBy = this.disorder?.fault() ?? this.garbledLine();
    const faults = stoppedBy
      ? [stoppedBy]
      : [
          ...this.roots.faults(),
          ...this.unexplained(),
          ...this.formerFaults(),
          ...this.offers.unexplained(),
          ...this.grants.unexplained(),
        ];
    return {
      faults: [...faults, ...this.broken],
      events: Math.min(this.position, this.covered),
      uncovered: Math.max(0, this.position - this.covered),
      unknown: { events: this.unknown.events, types: [...this.unknown.types] },
      gates: this.promises.gates,
      erasures: this.erasures,
      erasedTasks: this.tasks.report,
      pruned: this.prunings.report,
      notErased: this.notErased,
      restores: this.restores,
    };
  }

  private accept({ position, event }: Entry, line: string, bytes: Buffer): void {
    this.position = position;
    if (position <= this.covered) {
      this.roots.add(leafOf(line, bytes));
      if (!event) {
        this.hasTombstone = true;
        this.grants.noteTombstone();
        return this.tombstones.add(position);
      }
      this.tombstones.noteEvent(event.time);
      if (isAmbiguous(line, event)) {
        const detail = `The line at position ${position} repeats a key or nests too deeply, so it can be read in two ways.`;
        this.report(new Fault('unreadable', detail, position));
      }
      this.replay(event);
    } else if (event) {
      const { position: first = 0 } = (this.unnamed ??= { position: this.tombstones.first() });
      if (
        erasedBy(event).includes(first) ||
        prunedBy(event)?.some(([from, to]) => from <= first && first <= to)
      )
        this.unnamed.namedAt = position;
    }
  }

  private replay(event: LoggedEvent): void {
    const { type } = event;
    if (!isKnownEvent({ type })) {
      this.unknown.events++;
      if (this.unknown.types.size < MOST_LISTED) this.unknown.types.add(type.slice(0, 100));
    }
    const restore = restoreIn(event);
    if (restore) this.restores.push(restore);
    const uncovered = this.covers.check(event, this.promises.stateOf(event.subject));
    const unnamed = this.coordinators.check(event);
    const ungranted = this.grants.check(event);
    this.report(this.tasks.check(event) ?? this.prunings.check(event));
    const loosened = this.rules.check(event);
    const [unoffered, unbridged] = [this.offers.check(event, this.hasTombstone), this.bridges.check(event)];
    this.report(
      type === ERASURE
        ? this.erase(event)
        : (this.promises.check(event) ??
            ungranted ??
            uncovered ??
            loosened ??
            unnamed ??
            unoffered ??
            unbridged ??
            this.gapBefore(event)),
    );
  }

  private report(fault: Fault | undefined): void {
    if (fault && this.broken.length < MOST_LISTED) this.broken.push(fault);
  }

  private gapBefore(event: LoggedEvent): Fault | undefined {
    const stream = this.streams.gapBefore(event);
    // An event of a type that we do not know may be the one that seems to be missing.
    if (stream === undefined || !this.hasTombstone || this.unknown.events > 0) return undefined;
    const detail = `An event of ${stream.slice(0, 80)} before position ${event.position} was hidden: only a whole gate or task is ever erased.`;
    return new Fault('unexplained_tombstone', detail);
  }

  /** An erasure is the next event of its gate, so it names one position for each earlier version: no more, no fewer. */
  private erase(event: LoggedEvent): Fault | undefined {
    const positions = erasedBy(event);
    const hidden = this.explain(positions);
    // An export that was under way at the time still has the first of them.
    const shown = this.promises.eventsOf(event.subject);
    this.promises.noteErased(event.subject);
    if (shown && this.notErased.length < MOST_LISTED) this.notErased.push(event.subject.slice(0, 64));

    const broken = (what: string) => breachAt(event, `The erasure at position ${event.position} ${what}.`);
    if (shown === undefined) return broken('is of a gate that was already erased');
    if (positions.length !== event.streamversion - 1 || hidden + shown !== positions.length)
      return broken('does not name exactly the events of its gate');
    const { data } = Erasure.safeParse(event.data);
    if (data?.gateId !== event.subject) return broken('does not say who erased which gate, and why');
    if (this.erasures.push({ ...data, time: event.time }) > MOST_LISTED) this.erasures.shift();
    return undefined;
  }

  private explain(positions: number[]): number {
    return positions.filter((position) => this.tombstones.delete(position)).length;
  }

  /** An export that is not what its own checkpoint signed has no word to give on its past. */
  private formerFaults(): Fault[] {
    if (this.roots.faults().length > 0) return [];
    return formerFaults(this.former, this.roots.noted, this.restores);
  }

  private unexplained(): Fault[] {
    // In an export that is cut short, the erasure may be in the part that is missing.
    const position = this.position < this.covered ? undefined : this.tombstones.first();
    if (!position) return [];
    const erasure = this.unnamed?.namedAt;
    const others = this.tombstones.size > 1 ? `, and so are ${this.tombstones.size - 1} more` : '';
    const detail = erasure
      ? `Position ${position} is a tombstone whose erasure or pruning, at ${erasure}, no checkpoint covers. Give a newer checkpoint, and this one with --against.`
      : `Position ${position} is a tombstone that no erasure or pruning names${others}: an event was hidden.`;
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
