import { randomBytes, randomInt, randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { streamName } from '@holdpoint/contracts';
import { eventually, ROOT } from '@holdpoint/testing';
import type { Client } from 'pg';
import { countOf, type Installation } from '../installation';
import { inParallel } from '../load';

const CALLS = Number(process.env.BENCH_CALLS ?? 4000);
const CALLS_IN_TASK = 100;
const CALLS_FOR_PROMPT = 20;
const TASKS_AT_ONCE = 8;
const DOCS = join(ROOT, 'docs');
let manual: string | undefined;
/** Small, so that the first calls fill it. */
export const DISK_SETTINGS = { HOLDPOINT_STREAM_MAX_EVENTS: '1000' };

/** What a coding agent's allowed calls add to the disk, once the stream is at its bound. */
export async function benchDisk(installation: Installation): Promise<void> {
  await installation.admin.savePolicy('default', { interactive: { default: 'allow', rules: [] } });
  await installation.withServers(async ({ database, broker, drained }) => {
    const stored = async () => {
      await drained();
      const { state } = await broker.streams.info(streamName('default'));
      await installation.signed(state.last_seq);
      await eventually(async () => {
        if (await countOf(database, `gate.search_progress WHERE position < ${state.last_seq}`))
          throw new Error('The search index is behind.');
      });
      if (state.first_seq <= 1) throw new Error('The stream is not at its bound.');
      return new Map([...(await sizesOfTables(database)), ['the stream', state.bytes]]);
    };
    for (const promptLength of [0, 2000]) {
      await runCalls(installation, TASKS_AT_ONCE * CALLS_IN_TASK, promptLength);
      const before = await stored();
      await runCalls(installation, CALLS, promptLength);
      const after = await stored();
      const added = [...after]
        .map(([name, bytes]) => ({ name, bytes: (bytes - (before.get(name) ?? 0)) / CALLS }))
        .sort((a, b) => b.bytes - a.bytes);
      const total = added.reduce((sum, { bytes }) => sum + bytes, 0);
      const parts = added
        .filter(({ bytes }) => bytes >= 20)
        .map(({ name, bytes }) => `${name} ${bytes.toFixed()}`);
      console.log(
        `A call with a prompt of ${promptLength} characters adds ${total.toFixed()} bytes: ${parts.join(', ')}`,
      );
    }
  });
}

/** With their indexes, and with the dead rows that autovacuum has not reached. */
async function sizesOfTables(database: Client): Promise<[string, number][]> {
  const { rows } = await database.query<{ name: string; bytes: number }>(
    `SELECT relid::regclass::text AS name, pg_total_relation_size(relid)::float8 AS bytes FROM pg_stat_user_tables`,
  );
  return rows.map(({ name, bytes }) => [name, bytes]);
}

/** Each call is a request, a claim and an outcome. */
async function runCalls(installation: Installation, calls: number, promptLength: number): Promise<void> {
  await inParallel(TASKS_AT_ONCE, calls / CALLS_IN_TASK, async () => {
    const task = {
      key: randomUUID(),
      title: 'shop: Fix the login page, which forgets where the user came from',
    };
    let userRequest: string | undefined;
    for (let call = 0; call < CALLS_IN_TASK; call++) {
      if (promptLength > 0 && call % CALLS_FOR_PROMPT === 0) userRequest = words(promptLength);
      const args = { command: `grep -rn "${words(20)}" src/login`, description: words(40) };
      const ask = { kind: 'tool', name: 'Bash', args, context: { cwd: '/home/ada/work/shop' } };
      const callId = `toolu_${randomBytes(12).toString('hex')}`;
      const { id } = await installation.send('agent', 'POST', '/v1/gates', {
        task,
        callId,
        ask,
        userRequest,
      });
      await installation.send('agent', 'POST', `/v1/gates/${id}/claim`, { claimKey: randomUUID(), ask });
      await installation.send('agent', 'POST', `/v1/gates/${id}/outcome`, { result: 'succeeded' });
    }
  });
}

/** A passage of the manual, from anywhere in it. What the search index takes depends on real words. */
function words(length: number): string {
  manual ??= readdirSync(DOCS, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.md'))
    .map((name) => readFileSync(join(DOCS, name), 'utf8').replace(/[^A-Za-z.,]+/g, ' '))
    .join(' ');
  const start = randomInt(manual.length - length);
  return manual.slice(start, start + length);
}
