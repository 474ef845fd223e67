import { ProblemError } from '@holdpoint/contracts';
import { Database } from '@holdpoint/database';
import { readHeads } from '@holdpoint/event-log';
import { Logger } from '@holdpoint/service';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Store, type UnitOfWork } from '../store';
import { recheck } from './commands';
import { unlessNewer } from './each-gate';
import { expecting, GateProjection } from './projections';

const GATES_AT_ONCE = 50;

/**
 * Fills in the rows of the gates table that an earlier version wrote, and rechecks those gates that are still pending.
 * It works in small commits beside the others, so an upgrade need not wait for it.
 */
@Injectable()
export class Reindexer implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly underWay = new Map<string, Promise<void>>();
  private isStopping = false;

  constructor(
    private readonly store: Store,
    private readonly database: Database,
    private readonly logger: Logger,
  ) {}

  onApplicationBootstrap(): void {
    const all = async () => {
      for (const workspace of (await readHeads(this.database)).keys()) await this.catchUp(workspace);
    };
    all().catch((err: unknown) => {
      if (!this.isStopping)
        this.logger.warn({ err }, 'Older gates are not indexed yet; the next search of them will');
    });
  }

  onModuleDestroy(): void {
    this.isStopping = true;
  }

  /** Before a query that needs the newer columns. */
  catchUp(workspace: string): Promise<void> {
    const work =
      this.underWay.get(workspace) ?? this.reindex(workspace).finally(() => this.underWay.delete(workspace));
    this.underWay.set(workspace, work);
    return work;
  }

  private async reindex(workspace: string): Promise<void> {
    for (let before: string | undefined; ;) {
      if (this.isStopping)
        throw new ProblemError('unavailable', 'Holdpoint is stopping. Send this again shortly.');
      const rows = await this.database.query<{ id: string; position: string }>(
        `SELECT id, position FROM gate.gates
         WHERE workspace = $1 AND indexed_version IS DISTINCT FROM version AND ($2::bigint IS NULL OR position < $2)
         ORDER BY position DESC LIMIT ${GATES_AT_ONCE}`,
        [workspace, before],
      );
      if (rows.length === 0) return;
      await Promise.all(
        rows.map(({ id }) =>
          this.store.commit(workspace, expecting({ gates: [id] }), (unit) =>
            unlessNewer(writeAgain(unit, id)),
          ),
        ),
      );
      before = rows.at(-1)!.position;
    }
  }
}

async function writeAgain(unit: UnitOfWork, gateId: string): Promise<void> {
  await recheck(unit, gateId);
  const gates = unit.of(GateProjection);
  const record = await gates.records.get(gateId);
  if (record) gates.put(record);
}
