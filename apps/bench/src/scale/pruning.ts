import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { promisify } from 'node:util';
import { cleanEnvironment, HOLDPOINT_BIN, tempFolder } from '@holdpoint/testing';
import { Client } from 'pg';
import { growLog } from '../grow-log';
import type { Installation } from '../installation';
import { ASK } from '../load';
import { median } from '../measure';

const EVENTS = Number(process.env.BENCH_EVENTS ?? 1_000_000);
const CALLS_IN_TASK = 20;
const REST_MS = 20;

/** What pruning half of a long log does to calls meanwhile, and what a pruned call leaves behind. */
export async function benchPruning(installation: Installation): Promise<void> {
  const { admin } = installation;
  await admin.savePolicy('default', {
    interactive: { default: 'manual', rules: [{ tool: 'Bash', ruling: 'allow' }] },
  });
  const empty = await compactBytes(installation);
  const old = await endedTask(installation);
  await delay(10);
  const before = new Date().toISOString();
  await growLog(installation, old, EVENTS / 2);
  const size = await growLog(installation, await endedTask(installation), EVENTS);
  await installation.signed(size);
  const full = await compactBytes(installation);

  const calm = await slowestCalls(installation, delay(5000));
  const startedAtMs = performance.now();
  const pruning = prune(installation, before);
  const busy = await slowestCalls(installation, pruning);
  const half = await pruning;
  console.log(
    `Pruned ${half.events} of ${size} events in ${((performance.now() - startedAtMs) / 1000).toFixed(1)} s`,
  );
  console.table({ 'before it': calm, meanwhile: busy });

  const pruned = await fileBytes(installation);
  await growLog(installation, await endedTask(installation), size + half.events);
  await installation.signed(size + half.events);
  const megabytes = (bytes: number) => `${(bytes / 1e6).toFixed(0)} MB`;
  const refilled = await fileBytes(installation);
  console.log(
    `Tables: ${megabytes(full)}, pruned ${megabytes(pruned)}, as many events again ${megabytes(refilled)}`,
  );

  // All the rest too, so that what is measured is nothing but what pruned calls leave.
  const rest = await prune(installation, new Date().toISOString());
  const [left, calls] = [(await compactBytes(installation)) - empty, half.gates + rest.gates];
  console.log(`A pruned call leaves ${(left / calls).toFixed(0)} bytes, over ${calls} calls`);
}

/** Resolves to its task's id. */
async function allowedCall(installation: Installation, key: string, callId: string): Promise<string> {
  const post = (path: string, body: object) => installation.send('agent', 'POST', `/v1/gates${path}`, body);
  const { id, task } = await post('', { task: { key }, callId, ask: ASK });
  await post(`/${id}/claim`, { claimKey: randomUUID(), ask: ASK });
  await post(`/${id}/outcome`, { result: 'succeeded' });
  return task.id;
}

async function endedTask(installation: Installation): Promise<string> {
  const key = randomUUID();
  let taskId = '';
  for (let call = 0; call < CALLS_IN_TASK; call++) taskId = await allowedCall(installation, key, `${call}`);
  await installation.send('agent', 'POST', `/v1/tasks/${taskId}/end`, {});
  return taskId;
}

/** One call after another, until `work` is done. */
async function slowestCalls(installation: Installation, work: Promise<unknown>) {
  const [key, times] = [randomUUID(), [] as number[]];
  const isOver = work.then(() => true);
  let taskId: string;
  do {
    const startedAtMs = performance.now();
    taskId = await allowedCall(installation, key, `${times.length}`);
    times.push(performance.now() - startedAtMs);
  } while (!(await Promise.race([isOver, delay(REST_MS, false)])));
  await installation.send('agent', 'POST', `/v1/tasks/${taskId}/end`, {});
  return {
    calls: times.length,
    'median ms': Math.round(median(times)),
    'slowest ms': Math.round(Math.max(...times)),
  };
}

async function prune({ folder }: Installation, before: string): Promise<{ events: number; gates: number }> {
  const args = ['admin', 'prune', '--before', before, '--archive', tempFolder(), '--data', folder, '--json'];
  const { stdout } = await promisify(execFile)(process.execPath, [HOLDPOINT_BIN, ...args], {
    env: cleanEnvironment(),
  });
  return (JSON.parse(stdout) as { items: [{ events: number; gates: number }] }).items[0];
}

/** Of every service's tables, with their indexes. */
async function fileBytes({ databaseUrl }: Installation, first = 'SELECT'): Promise<number> {
  const database = new Client(databaseUrl);
  await database.connect();
  try {
    await database.query(first);
    const { rows } = await database.query<{ bytes: number }>(
      'SELECT sum(pg_total_relation_size(relid))::float8 AS bytes FROM pg_stat_user_tables',
    );
    return rows[0]!.bytes;
  } finally {
    await database.end();
  }
}

const compactBytes = (installation: Installation) => fileBytes(installation, 'VACUUM (FULL, ANALYZE)');
