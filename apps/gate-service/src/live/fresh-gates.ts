import type { GateState } from '@holdpoint/gate';
import type { Batch } from '../store/batch';
import { isSmall } from '../store/gate-table';

/** A gate, and the database's clock. */
export interface FreshGate {
  gate: GateState;
  now: string;
}

/**
 * The gates that this replica has just left pending. A runner waits as soon as it has asked, and its wait can start
 * from here without a read, provided that the next sweep still covers all that came after the commit.
 */
export class FreshGates {
  private readonly byId = new Map<
    string,
    FreshGate & { workspace: string; position: number; atMs: number }
  >();

  note({ workspace, position, now, changedGates }: Batch): void {
    const atMs = performance.now();
    for (const [id, record] of changedGates) {
      if (record.state.status === 'pending' && isSmall(record))
        this.byId.set(id, { gate: record.state, now, workspace, position, atMs });
      else this.forget(id);
    }
  }

  take(workspace: string, id: string, sweptTo: number): FreshGate | undefined {
    const fresh = this.byId.get(id);
    if (fresh?.workspace !== workspace || fresh.position < sweptTo) return undefined;
    this.forget(id);
    const now = new Date(Date.parse(fresh.now) + performance.now() - fresh.atMs).toISOString();
    return { gate: fresh.gate, now };
  }

  forget(id: string): void {
    this.byId.delete(id);
  }

  clear(): void {
    this.byId.clear();
  }
}
