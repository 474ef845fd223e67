import type { StoredEvent } from '@holdpoint/event-log';
import { isOpen } from '@holdpoint/gate';
import { foldGate, type GateRecord, isSmall } from './gate-table';

const GATES_KEPT = 1000;

/**
 * Saves folding an open gate again. An entry counts only while its stream, as just read, ends in the very same text.
 * That text has a random id, so no rollback, erasure or other replica can make an entry wrong.
 */
export class FoldedGates {
  private readonly byStream = new Map<string, { lastBody: string; record: GateRecord }>();

  fold(events: readonly StoredEvent[] | undefined): GateRecord | undefined {
    const last = events?.at(-1);
    if (!last) return undefined;
    const kept = this.byStream.get(last.stream);
    if (kept?.lastBody === last.body) return kept.record;
    const record = foldGate(events)!;
    this.keep(record, last);
    return record;
  }

  keep(record: GateRecord, { stream, body }: StoredEvent): void {
    this.byStream.delete(stream);
    if (!isOpen(record.state) || !isSmall(record)) return;
    this.byStream.set(stream, { lastBody: body, record });
    if (this.byStream.size > GATES_KEPT) this.byStream.delete(this.byStream.keys().next().value!);
  }
}
