import type { Installation } from '../installation';
import { median, percentile } from '../measure';
import { type Contender, holdpoint, holdpointGuard, holdpointSdk, peer } from './contenders';
import type { Round, RoundResult } from './round';

const WARM_UP: Round = { concurrency: 32, cycles: 3000, thinkMs: 0 };
const BUSY: Round = { concurrency: 32, cycles: 1000, thinkMs: 0 };
// The pause makes sure that the runner is asleep when the decision comes.
const ALONE: Round = { concurrency: 1, cycles: 60, thinkMs: 50 };
const ROUNDS = 5;

/** Holdpoint beside DBOS and LangGraph, on one Postgres. */
export function benchCycles(installation: Installation): Promise<void> {
  return installation.withServers(async ({ drained, rested }) => {
    const contenders = [holdpoint, holdpointSdk, holdpointGuard].map((ours) => ours(installation, drained));
    try {
      contenders.push(await peer('DBOS', installation.databaseUrl));
      contenders.push(await peer('LangGraph', installation.databaseUrl));
      for (const contender of contenders) await contender.run(WARM_UP);
      for (const round of [BUSY, ALONE]) await compare(contenders, round, rested);
    } finally {
      for (const contender of contenders) contender.stop?.();
    }
  });
}

async function compare(contenders: Contender[], round: Round, rested: () => Promise<void>): Promise<void> {
  const results = contenders.map((): RoundResult[] => []);
  for (let turn = 0; turn < ROUNDS; turn++) {
    for (let nth = 0; nth < contenders.length; nth++) {
      // Each goes first in turn.
      const index = (turn + nth) % contenders.length;
      // Or what one has left to do would be done in the next one's time.
      await rested();
      results[index]!.push(await contenders[index]!.run(round));
    }
  }
  console.log(`\n${round.concurrency} at once, medians of ${ROUNDS} rounds of ${round.cycles} cycles`);
  const rows = results.map((rounds, index) => {
    const rates = rounds.map(({ elapsedMs }) => Math.round((round.cycles / elapsedMs) * 1000));
    const wake = (share: number) =>
      Number(median(rounds.map(({ wakeMs }) => percentile(wakeMs, share))).toFixed(2));
    const speed = { 'cycles/s': median(rates), slowest: Math.min(...rates), fastest: Math.max(...rates) };
    const figures = {
      ...(round.thinkMs === 0 && speed),
      'wake p50 ms': wake(0.5),
      'wake p99 ms': wake(0.99),
    };
    return [contenders[index]!.name, figures];
  });
  console.table(Object.fromEntries(rows));
}
