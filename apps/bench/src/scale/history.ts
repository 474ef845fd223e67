import { growLog, runOneTask } from '../grow-log';
import { countOf, Installation } from '../installation';
import { ASK, inParallel } from '../load';
import { median } from '../measure';

const EVENTS = 1_000_000;
const PENDING = 100_000;
const WARM_UP_CALLS = 1000;
const ROUNDS = 5;
const CALLS = 100;
const STARTS = 3;

type Costs = Record<string, number[]>;

/** What a long history and a long inbox add to each call, and to start-up. */
export function benchHistory(empty: Installation): Promise<void> {
  return Installation.with(async (full) => {
    await fill(full);
    const sides: [Installation, Costs][] = [
      [empty, {}],
      [full, {}],
    ];
    for (let start = 0; start < STARTS; start++) {
      for (const [{ server }, costs] of sides) {
        await server.stop();
        await timed(costs, 'start', () => server.start());
      }
    }
    for (const [installation] of sides) {
      // Both list a whole page.
      await inParallel(8, 50, () => installation.open());
      await inParallel(8, WARM_UP_CALLS, () => call(installation, {}));
    }
    for (let round = 0; round < ROUNDS; round++)
      for (const [installation, costs] of sides) await inParallel(1, CALLS, () => call(installation, costs));

    const [before, after] = sides.map(([, costs]) => costs) as [Costs, Costs];
    const rows = Object.keys(before).map((name) => {
      const [emptyMs, fullMs] = [median(before[name]!), median(after[name]!)];
      const ratio = (fullMs / emptyMs).toFixed(2);
      return [name, { 'empty ms': emptyMs.toFixed(1), 'full ms': fullMs.toFixed(1), ratio }];
    });
    console.table(Object.fromEntries(rows));
  });
}

async function fill(installation: Installation): Promise<void> {
  // Another agent's, which is thereby past its own limit.
  const { token } = await installation.admin.addAgent({ name: 'backlog' });
  const pending = await installation.clientOf(token).openGate({
    task: { key: 'waits' },
    callId: '1',
    ask: ASK,
    timeout: { mode: 'hold' },
  });
  const settled = await runOneTask(installation);
  await installation.withServers(async ({ database, drained }) => {
    await drained();
    const pendingEvents =
      PENDING * (await countOf(database, `gate.events WHERE task = '${pending.task.id}'`));
    const first = await growLog(installation, settled, EVENTS - pendingEvents);
    const size = await growLog(installation, pending.task.id, first + pendingEvents);
    await installation.signed(size);
    await database.query('VACUUM gate.events, gate.gates, gate.tasks');
    const waiting = await countOf(database, `gate.gates WHERE status = 'pending'`);
    console.log(`${size} events, and ${waiting} gates pending`);
  });
}

async function call(installation: Installation, costs: Costs): Promise<void> {
  const { id } = await timed(costs, 'open', () => installation.open());
  await timed(costs, 'decide', () => installation.approve(id));
  await timed(costs, 'list', () => installation.send('admin', 'GET', '/v1/gates?status=pending&limit=20'));
}

async function timed<T>(costs: Costs, name: string, work: () => Promise<T>): Promise<T> {
  const startedAtMs = performance.now();
  const result = await work();
  (costs[name] ??= []).push(performance.now() - startedAtMs);
  return result;
}
