import { Bus } from '@holdpoint/bus';
import { Database } from '@holdpoint/database';
import { Background, Logger } from '@holdpoint/service';
import { Injectable } from '@nestjs/common';
import { Store } from '../store';
import { runCommand } from './commands';
import { forEachGate } from './each-gate';
import { expecting } from './projections';

const SWEEP_EVERY_MS = 1000;
// A longer gap between two sweeps means that we were down, frozen or asleep.
const DOWNTIME_MS = 4000;
// Covers the time that another replica takes to write down a wait.
const GRACE_SECONDS = 1;
const SWEEPS_BETWEEN_CLEAN_UPS = 60;

/** Withdraws the gates whose runner has not waited for longer than its lease. */
@Injectable()
export class Leases extends Background {
  private upSinceMs = 0;
  private sweptAtMs = -Infinity;
  private sweeps = 0;

  constructor(
    private readonly store: Store,
    private readonly database: Database,
    private readonly bus: Bus,
    logger: Logger,
  ) {
    super('leases', SWEEP_EVERY_MS, logger);
  }

  protected async repeat(): Promise<void> {
    const lastMs = this.sweptAtMs;
    this.sweptAtMs = -Infinity;
    if (!this.bus.isConnected) return;
    // Our own downtime does not count: a runner gets a whole lease of our being there. The wall clock, because the
    // monotonic one stands still while a laptop sleeps.
    if (Date.now() - lastMs > DOWNTIME_MS) this.upSinceMs = Date.now();
    const startedMs = Date.now();
    const lapsed = await this.database.query<{ workspace: string; id: string; task: string }>(
      `SELECT workspace, id, task FROM gate.gates g
       WHERE status = 'pending' AND lease_seconds IS NOT NULL AND lease_seconds + $2::int < $1::float8
         AND now() - (lease_seconds + $2) * interval '1 second' > greatest(
           requested_at, (SELECT max(seen_until) FROM gate.presence p WHERE p.workspace = g.workspace AND p.gate = g.id))
       LIMIT 500`,
      [(startedMs - this.upSinceMs) / 1000, GRACE_SECONDS],
    );
    if (Date.now() - startedMs > SWEEP_EVERY_MS) return;
    await forEachGate(lapsed, ({ workspace, id, task }) =>
      this.store.commit(workspace, expecting({ gates: [id] }), (unit) =>
        runCommand(unit, task, { type: 'lapse', gateId: id }),
      ),
    );
    if (++this.sweeps % SWEEPS_BETWEEN_CLEAN_UPS === 0) await this.forgetSettled();
    this.sweptAtMs = Date.now();
  }

  private async forgetSettled(): Promise<void> {
    await this.database.query(
      `DELETE FROM gate.presence p USING gate.gates g
       WHERE g.workspace = p.workspace AND g.id = p.gate AND g.status <> 'pending'`,
    );
  }
}
