import type { Gate } from '@holdpoint/contracts';
import { Database } from '@holdpoint/database';
import { Logger, Repeater } from '@holdpoint/service';
import { type BeforeApplicationShutdown, Injectable, type OnModuleInit } from '@nestjs/common';
import { Changes } from '../changes';

const WRITE_EVERY_MS = 250;

interface Waits {
  workspace: string;
  gate: string;
  /** When each wait that is under way will end by itself. */
  endsMs: Set<{ ms: number }>;
}

/**
 * Records until when a runner is waiting on each pending gate. A wait is written as it starts and as it ends, so
 * there is no heartbeat, and a gate that is answered quickly is never written at all.
 */
@Injectable()
export class Presence implements OnModuleInit, BeforeApplicationShutdown {
  private readonly waits = new Map<string, Waits>();
  private readonly unwritten = new Map<string, Waits>();
  private readonly writer: Repeater;

  constructor(
    private readonly database: Database,
    private readonly changes: Changes,
    logger: Logger,
  ) {
    this.writer = new Repeater({
      name: 'presence',
      everyMs: WRITE_EVERY_MS,
      logger,
      run: () => this.write(),
    });
  }

  onModuleInit(): void {
    this.writer.start();
  }

  beforeApplicationShutdown(): Promise<void> {
    return this.writer.stop();
  }

  /** Returns the function to call when the wait ends. */
  arrive(workspace: string, gate: string, seconds: number): () => void {
    const key = `${workspace}/${gate}`;
    const waits = this.waits.get(key) ?? { workspace, gate, endsMs: new Set() };
    const end = { ms: performance.now() + seconds * 1000 };
    waits.endsMs.add(end);
    this.waits.set(key, waits);
    this.unwritten.set(key, waits);
    return () => {
      // We ended the wait, not the runner, so the time that it meant to stay still counts.
      if (this.changes.isStopping) return;
      waits.endsMs.delete(end);
      if (waits.endsMs.size === 0) this.waits.delete(key);
      this.unwritten.set(key, waits);
    };
  }

  /** Fills in `runnerSeenAt` on the pending ones. */
  async addTo(workspace: string, gates: Gate[]): Promise<Gate[]> {
    const pending = gates.filter(({ status }) => status === 'pending').map(({ id }) => id);
    if (pending.length === 0) return gates;
    const rows = await this.database.query<{ gate: string; seen: Date }>(
      `SELECT gate, least(max(seen_until), clock_timestamp()) AS seen FROM gate.presence
       WHERE workspace = $1 AND gate = ANY($2) GROUP BY gate`,
      [workspace, pending],
    );
    const seen = new Map(rows.map(({ gate, seen }) => [gate, seen.toISOString()]));
    return gates.map((gate) => ({ ...gate, runnerSeenAt: seen.get(gate.id) ?? null }));
  }

  private async write(): Promise<void> {
    const batch = [...this.unwritten];
    if (batch.length === 0) return;
    this.unwritten.clear();
    const nowMs = performance.now();
    const rows = batch.map(([, { workspace, gate, endsMs }]) => ({
      workspace,
      gate,
      left_ms: [...endsMs].reduce((longest, { ms }) => Math.max(longest, ms - nowMs), 0),
    }));
    try {
      // A subquery, because for a join the planner may choose to scan every gate.
      await this.database.query(
        `INSERT INTO gate.presence
         SELECT w.workspace, w.gate, $2, clock_timestamp() + w.left_ms * interval '1 millisecond'
         FROM json_to_recordset($1) AS w(workspace text, gate text, left_ms float8)
         WHERE (SELECT status FROM gate.gates g WHERE g.workspace = w.workspace AND g.id = w.gate) = 'pending'
         ON CONFLICT (workspace, gate, replica) DO UPDATE SET seen_until = excluded.seen_until`,
        [JSON.stringify(rows), this.changes.replica],
      );
    } catch (error) {
      for (const [key, waits] of batch) if (!this.unwritten.has(key)) this.unwritten.set(key, waits);
      throw error;
    }
  }
}
