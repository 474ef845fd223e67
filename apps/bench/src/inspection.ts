// Times redaction-service on hostile arguments, as gate-service sees it: over a real broker, from another process.
// Usage: node dist/apps/bench/src/inspection.js [PART OF A SHAPE'S NAME]
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Bus, NatsBus } from '@holdpoint/bus';
import { COMMANDS, type GateRequest } from '@holdpoint/contracts';
import { freePort, startNats } from '@holdpoint/launcher';
import { Logger } from '@holdpoint/service';
import { HOLDPOINT_BIN, tempFolder, withTestServers } from '@holdpoint/testing';
import { type Shape, SHAPES } from './inspection-shapes';
import { cpuMsOf, machine, machineLoad, median } from './measure';

const [SMALL_BYTES, LARGE_BYTES] = [100 * 1024, 1024 * 1024];
const RUNS = 7;
const TIMEOUT_MS = 60_000;

/** The sizes take turns after a round that is not counted, so that neither warm-up nor drift favours one. */
async function measure(bus: Bus, service: ChildProcess, { args, patterns = [] }: Shape) {
  const inspectionOf = (bytes: number) => {
    const request: GateRequest = {
      task: { key: 'bench' },
      callId: 'call',
      ask: { kind: 'tool', name: 'Bash', args: args(bytes) },
    };
    return async () => {
      const [startedMs, startedCpuMs] = [performance.now(), cpuMsOf(service.pid!)];
      await bus.request(COMMANDS.inspect, { request, patterns }, { timeoutMs: TIMEOUT_MS });
      return { wallMs: performance.now() - startedMs, cpuMs: cpuMsOf(service.pid!) - startedCpuMs };
    };
  };
  const [small, large] = [inspectionOf(SMALL_BYTES), inspectionOf(LARGE_BYTES)];
  const rounds = [];
  while (rounds.length <= RUNS) rounds.push({ small: await small(), large: await large() });
  const counted = rounds.slice(1);
  return {
    smallMs: median(counted.map((round) => round.small.wallMs)),
    largeMs: median(counted.map((round) => round.large.wallMs)),
    largeCpuMs: median(counted.map((round) => round.large.cpuMs)),
  };
}

async function untilAnswering(bus: Bus, service: ChildProcess): Promise<void> {
  const deadline = Date.now() + TIMEOUT_MS;
  while (!(await bus.request(COMMANDS.mask, { value: '', patterns: [] }).catch(() => undefined))) {
    if (service.exitCode !== null || Date.now() > deadline)
      throw new Error('redaction-service did not start.');
    await sleep(100);
  }
}

async function report(bus: Bus, service: ChildProcess, shapes: Shape[]): Promise<void> {
  await untilAnswering(bus, service);
  console.log(`${machine()}, ${machineLoad()}, median of ${RUNS}\n`);
  console.log(
    '| Shape | 100 KiB, ms | 1 MiB, ms | Ratio | 1 MiB, CPU ms of the service |\n|---|--:|--:|--:|--:|',
  );
  for (const shape of shapes) {
    const { smallMs, largeMs, largeCpuMs } = await measure(bus, service, shape);
    const ratio = (largeMs / smallMs).toFixed(1);
    console.log(
      `| ${shape.name} | ${smallMs.toFixed(0)} | ${largeMs.toFixed(0)} | ${ratio} | ${largeCpuMs} |`,
    );
  }
}

async function main(filter = ''): Promise<void> {
  const shapes = SHAPES.filter(({ name }) => name.includes(filter));
  if (shapes.length === 0)
    throw new Error(`No shape has "${filter}" in its name. Leave it out to run them all.`);
  const cleanUps: (() => Promise<unknown>)[] = [];
  try {
    const broker = await startNats({ folder: tempFolder() });
    cleanUps.push(() => broker.stop());
    const args = [HOLDPOINT_BIN, 'serve', 'redaction-service', '--port', `${await freePort()}`];
    const env = { ...process.env, NATS_URL: broker.url, HOLDPOINT_LOG_LEVEL: 'error' };
    const service = spawn(process.execPath, args, { env, stdio: ['ignore', 'ignore', 'inherit'] });
    const exited = once(service, 'exit');
    cleanUps.push(() => {
      service.kill();
      return exited;
    });
    const logger = Logger.create('bench', 'error');
    const bus = await NatsBus.connect({ url: broker.url, name: 'bench', logger });
    cleanUps.push(() => bus.close());
    await report(bus, service, shapes);
  } finally {
    for (const cleanUp of cleanUps.reverse()) await cleanUp();
  }
}

withTestServers(() => main(process.argv[2])).catch((error: unknown) => {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
});
