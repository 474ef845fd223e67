// Times signing, `holdpoint audit export` and `holdpoint audit verify` on logs of growing size. It needs Linux's /proc.
// Usage: node dist/apps/bench/src/audit.js [EVENTS…]
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { cleanEnvironment, HOLDPOINT_BIN, tempFolder, withTestServers } from '@holdpoint/testing';
import { growLog, runOneTask } from './grow-log';
import { Installation } from './installation';
import { machine, machineLoad, megabytesIn } from './measure';

const DEFAULT_SIZES = [100_000, 1_000_000];

// Loaded before the command, to make it say what it used.
const REPORT_USAGE = `data:text/javascript,${encodeURIComponent(`
  import { readFileSync } from 'node:fs';
  process.on('exit', () => console.log(JSON.stringify({ ...process.cpuUsage(), status: readFileSync('/proc/self/status', 'utf8') })));`)}`;

const seconds = (ms: number) => (ms / 1000).toFixed(1);

async function measure({ folder }: Installation, args: string[]) {
  const startedAtMs = performance.now();
  const command = ['--import', REPORT_USAGE, HOLDPOINT_BIN, 'audit', ...args, '--json'];
  const child = spawn(process.execPath, command, { env: { ...cleanEnvironment(), HOLDPOINT_DATA: folder } });
  const [output, errors] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
  const elapsedMs = performance.now() - startedAtMs;
  if (child.exitCode !== 0) throw new Error(`holdpoint audit ${args[0]} failed:\n${output}${errors}`);
  const [result, usage] = output
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line) as unknown);
  const { user, system, status } = usage as NodeJS.CpuUsage & { status: string };
  return {
    events: (result as { events: number }).events,
    figures: `${seconds(elapsedMs)} s, ${seconds((user + system) / 1000)} s of CPU, peak ${megabytesIn(status, 'VmHWM')} MB, ${machineLoad()}`,
  };
}

async function benchAudit(installation: Installation, sizes: number[]): Promise<void> {
  const [taskId, file] = [await runOneTask(installation), join(tempFolder(), 'log.ndjson')];
  console.log(machine());
  for (const wanted of sizes) {
    const before = (await installation.admin.getAuditState()).checkpoint.size;
    const size = await growLog(installation, taskId, wanted);
    const seededAtMs = performance.now();
    const key = await installation.signed(size);
    console.log(
      `\n${size} events\n  sign    ${size - before} more in ${seconds(performance.now() - seededAtMs)} s`,
    );

    const exported = await measure(installation, ['export', file]);
    console.log(`  export  ${exported.figures}; ${Math.round(statSync(file).size / 1e6)} MB written`);
    const verified = await measure(installation, ['verify', file, '--key', key]);
    console.log(`  verify  ${verified.figures}`);
    console.log(`  server  peak ${installation.usage().peakMegabytes} MB so far`);
    if (exported.events !== size || verified.events !== size)
      throw new Error('Not every event was exported and verified.');
  }
}

async function main(args: string[]): Promise<void> {
  const sizes = args.length > 0 ? args.map(Number) : DEFAULT_SIZES;
  if (!sizes.every((size, index) => size >= (sizes[index - 1] ?? 0) + 1000))
    throw new Error('Give sizes in rising order, at least 1000 apart.');
  await Installation.with((installation) => benchAudit(installation, sizes));
}

void withTestServers(() => main(process.argv.slice(2)));
