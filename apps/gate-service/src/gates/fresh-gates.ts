import type { GateState } from '@holdpoint/gate';
import { Injectable } from '@nestjs/common';
import { Changes } from '../changes';
import { Store, type UnitOfWork } from '../store';
import { isSmall } from './gate-table';
import { GateProjection } from './projections';

/**
 * The gates that this replica has just left pending. A runner waits as soon as it has asked, and its wait can start
 * from here without a read, provided that the next sweep still covers all that came after the commit.
 */
@Injectable()
export class FreshGates {
  private readonly byId = new Map<
    string,
    { gate: GateState; now: string; workspace: string; position: number; atMs: number }
  >();

  constructor(
    store: Store,
    private readonly changes: Changes,
  ) {
    store.afterCommit((unit) => this.note(unit));
    changes.onChange((id) => (id ? this.byId.delete(id) : this.byId.clear()));
  }

  /** Stands in for a waiter's first read. Call it while watching. */
  take(workspace: string, id: string): { gate: GateState; now: string } | undefined {
    const fresh = this.byId.get(id);
    if (fresh?.workspace !== workspace || fresh.position < this.changes.sweptTo(workspace)) return undefined;
    this.byId.delete(id);
    const now = new Date(Date.parse(fresh.now) + performance.now() - fresh.atMs).toISOString();
    return { gate: fresh.gate, now };
  }

  private note(unit: UnitOfWork): void {
    const { workspace, position, now } = unit;
    for (const [id, record] of unit.of(GateProjection).changed) {
      if (record.state.status === 'pending' && isSmall(record))
        this.byId.set(id, { gate: record.state, now, workspace, position, atMs: performance.now() });
      else this.byId.delete(id);
    }
  }
}
