import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { request } from 'undici';
import type { Installation } from '../installation';
import { inParallel } from '../load';
import { mean, percentile } from '../measure';

const IN_FLIGHT = 20;
const ASK_BYTES = 900_000;
const ROUNDS = 3;
const ROUND_MS = 5000;
const PAUSE_MS = 25;

interface Flooder {
  url: string;
  token: string;
}

/** What one agent's flood of large asks does to another's small one. Quiet and flooded rounds take turns. */
export async function benchFlood(installation: Installation): Promise<void> {
  const { token } = await installation.admin.addAgent({ name: 'flooder' });
  const times = { quiet: [] as number[], flooded: [] as number[] };
  const answers: Record<string, number> = {};
  await inParallel(8, 500, () => installation.open());
  for (let round = 0; round < ROUNDS; round++) {
    await installation.withServers(({ drained }) => drained());
    await timeOpens(installation, times.quiet);
    // On a thread of its own, so that sending does not delay the clock.
    const flooder = new Worker(__filename, { workerData: { url: installation.credentials.url, token } });
    await once(flooder, 'message');
    const ended = once(flooder, 'message') as Promise<[number[]]>;
    await timeOpens(installation, times.flooded);
    for (const status of (await ended)[0]) answers[status] = (answers[status] ?? 0) + 1;
  }

  const figures = (all: number[]) => ({
    'p50 ms': percentile(all, 0.5),
    'mean ms': mean(all),
    'p99 ms': percentile(all, 0.99),
  });
  const [quiet, flooded] = [figures(times.quiet), figures(times.flooded)];
  const rows = Object.entries(quiet).map(([name, ms]) => {
    const under = flooded[name as keyof typeof flooded];
    return [name, { quiet: ms.toFixed(1), flooded: under.toFixed(1), ratio: (under / ms).toFixed(1) }];
  });
  console.table(Object.fromEntries(rows));
  console.log("The flooder's answers:", answers);
}

async function timeOpens(installation: Installation, times: number[]): Promise<void> {
  for (const endMs = performance.now() + ROUND_MS; performance.now() < endMs; await sleep(PAUSE_MS)) {
    const startMs = performance.now();
    await installation.open();
    times.push(performance.now() - startMs);
  }
}

/** Each sender asks again as soon as it has an answer, and takes no notice of `Retry-After`. */
async function flood({ url, token }: Flooder): Promise<void> {
  const line = 'grep -r TOKEN src | sort > /tmp/found && echo "done: $?"\n';
  const ask = JSON.stringify({
    kind: 'tool',
    name: 'Bash',
    args: { command: line.repeat(ASK_BYTES / (line.length + 3)) },
  });
  const statuses: number[] = [];
  const endMs = performance.now() + ROUND_MS + 1000;
  const send = async () => {
    while (performance.now() < endMs) {
      const body = `{"task":{"key":"${randomUUID()}"},"callId":"1","ask":${ask}}`;
      const answer = await request(`${url}/v1/gates`, {
        method: 'POST',
        headers: { authorization: `Bearer ${token}` },
        body,
      });
      await answer.body.dump();
      statuses.push(answer.statusCode);
    }
  };
  const sending = Promise.all(Array.from({ length: IN_FLIGHT }, send));
  await sleep(500);
  parentPort!.postMessage('under way');
  await sending;
  parentPort!.postMessage(statuses);
}

if (!isMainThread) void flood(workerData as Flooder);
