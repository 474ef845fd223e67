import type { Page } from '@holdpoint/contracts';
import { eventually } from '@holdpoint/testing';
import { growLog, runOneTask } from '../grow-log';
import { countOf, type Installation } from '../installation';
import { median } from '../measure';

const EVENTS = Number(process.env.BENCH_EVENTS ?? 1_000_000);
const ROUNDS = 9;

/** What is typed, and whether a gate has it. */
const SEARCHES: Record<string, [string, boolean]> = {
  rare: ['ana.lopez@example.com', true],
  'rare, in Japanese': ['田中', true],
  'rare and common': ['lopez fix', true],
  common: ['login', true],
  'common, a path': ['src/login', true],
  'common, only long ago': ['billing', true],
  absent: ['zeppelin', false],
  'absent, of common words': ['billing login', false],
  'absent, a path of common words': ['login/src', false],
};

/** How long a search of a long log takes, and what its index costs. */
export async function benchSearch(installation: Installation): Promise<void> {
  const { admin } = installation;
  await installation.open({ intent: 'Fix the refund of ana.lopez@example.com, 田中さんの注文' });
  const [old, recent] = [await runOneTask(installation, 'billing'), await runOneTask(installation, 'login')];
  await installation.withServers(async ({ database, drained }) => {
    await drained();
    await growLog(installation, old, EVENTS / 4);
    const size = await growLog(installation, recent, EVENTS);
    await installation.signed(size);

    const [startedAtMs, before] = [performance.now(), installation.usage()];
    await eventually(() => admin.listGates({ q: 'first' }), { timeoutMs: 1_800_000 });
    const [seconds, cpuMs] = [
      (performance.now() - startedAtMs) / 1000,
      installation.usage().cpuMs - before.cpuMs,
    ];
    await database.query('VACUUM ANALYZE gate.gates, gate.tasks, gate.search');
    const gates = await countOf(database, 'gate.gates');
    const { rows } = await database.query<{ bytes: string }>(
      `SELECT pg_total_relation_size('gate.search') AS bytes`,
    );
    const each = (total: number) => Math.round(total / gates);
    console.log(`${size} events and ${gates} gates, indexed in ${seconds.toFixed(1)} s`);
    console.log(
      `For each gate: ${each(Number(rows[0]!.bytes))} bytes, and ${each(cpuMs * 1000)} µs of Node's CPU`,
    );
  });

  const table: Record<string, object> = {};
  for (const [name, [q, isThere]] of Object.entries(SEARCHES)) {
    const [gates, tasks] = [await timed(installation, 'gates', q), await timed(installation, 'tasks', q)];
    if (gates.found > 0 !== isThere) throw new Error(`The search for ${q} found ${gates.found} gates.`);
    table[name] = { gates: gates.found, 'gates ms': gates.ms, tasks: tasks.found, 'tasks ms': tasks.ms };
  }
  console.table(table);
}

async function timed(installation: Installation, list: string, q: string) {
  const times: number[] = [];
  let found = 0;
  for (let round = 0; round < ROUNDS; round++) {
    const startedAtMs = performance.now();
    const page = await installation.send<Page<unknown>>(
      'admin',
      'GET',
      `/v1/${list}?q=${encodeURIComponent(q)}`,
    );
    times.push(performance.now() - startedAtMs);
    found = page.items.length;
  }
  return { found, ms: Math.round(median(times)) };
}
