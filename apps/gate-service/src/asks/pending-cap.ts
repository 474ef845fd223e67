import { LIMITS, ProblemError } from '@holdpoint/contracts';
import type { UnitOfWork } from '../store';

const STAYS_FULL_MS = 1000;

/**
 * Keeps an agent's pending gates within the limit, and seldom counts them. Every gate takes a position in the log, so
 * since the last count there can be no more new ones than the log has grown, whichever replica opened them.
 */
export class PendingCap {
  private readonly counts = new Map<string, { pending: number; position: number; atMs: number }>();

  async assertRoom(unit: UnitOfWork, agent: string): Promise<void> {
    const key = `${unit.workspace}/${agent}`;
    let count = this.counts.get(key);
    if (count && count.pending + Math.abs(unit.position - count.position) < LIMITS.pendingGates) return;
    const wasJustFull =
      count && count.pending >= LIMITS.pendingGates && performance.now() - count.atMs < STAYS_FULL_MS;
    if (!wasJustFull) {
      // The position before this transaction, whose own events may yet be rolled back.
      count = {
        pending: await countPending(unit, agent),
        position: unit.position - unit.facts.length,
        atMs: performance.now(),
      };
      this.counts.set(key, count);
    }
    if (count!.pending < LIMITS.pendingGates) return;
    throw new ProblemError(
      'rate_limited',
      `The agent has ${LIMITS.pendingGates} pending gates, which is the limit. Withdraw some, or wait until they are decided.`,
    );
  }
}

async function countPending(unit: UnitOfWork, agent: string): Promise<number> {
  await unit.flush();
  const [row] = await unit.sql.query<{ count: number }>(
    `SELECT count(*)::int FROM gate.gates WHERE workspace = $1 AND agent = $2 AND is_open AND status = 'pending'`,
    [unit.workspace, agent],
  );
  return row!.count;
}
