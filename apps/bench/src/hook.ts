// Times the Claude Code hook on a call that policy allows, against a Node.js that does nothing.
// Usage: node dist/apps/bench/src/hook.js [RUNS]
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { cleanEnvironment, HOLDPOINT_BIN, tempFolder, withTestServers } from '@holdpoint/testing';
import { Installation } from './installation';
import { cpuMsOf, machine, machineLoad, mean, median, percentile } from './measure';

const BUDGET_MS = 100;
const WARM_UP_RUNS = 5;
const RUNS = Number(process.argv[2] ?? 50);

interface Timing {
  ms: number;
  cpuMs: number;
  stdout: string;
}

async function timed(args: string[], home: string, input?: object): Promise<Timing> {
  const [startedMs, startedCpuMs] = [performance.now(), cpuMsOf(process.pid, 'children')];
  const child = spawn(process.execPath, args, { env: { ...cleanEnvironment(), HOME: home } });

  child.stdin.end(input && JSON.stringify(input));
  const [stdout] = await Promise.all([text(child.stdout), once(child, 'close')]);
  const cpuMs = cpuMsOf(process.pid, 'children') - startedCpuMs;
  return { ms: performance.now() - startedMs, cpuMs, stdout };
}

/** The three take turns, so that a change in the machine's load falls on all alike. */
async function measure(home: string, credentialsFile: string) {
  const hook = [HOLDPOINT_BIN, 'hook', 'claude-code', '--credentials', credentialsFile];
  const session = { session_id: 'bench', cwd: '/srv/app' };
  await timed(hook, home, { ...session, hook_event_name: 'UserPromptSubmit', prompt: 'Fix the login page' });

  const times = { 'node -e 0': [] as Timing[], PreToolUse: [] as Timing[], PostToolUse: [] as Timing[] };
  for (let run = -WARM_UP_RUNS; run < RUNS; run++) {
    const call = {
      ...session,
      tool_name: 'Bash',
      tool_input: { command: 'git status' },
      tool_use_id: `call${run}`,
    };
    const bare = await timed(['-e', '0'], home);
    const before = await timed(hook, home, { ...call, hook_event_name: 'PreToolUse' });
    const after = await timed(hook, home, { ...call, hook_event_name: 'PostToolUse' });
    if (!before.stdout.includes('"permissionDecision":"allow"') || after.stdout !== '{}\n') {
      throw new Error(`The call did not go through: ${before.stdout}${after.stdout}`);
    }
    if (run < 0) continue;
    times['node -e 0'].push(bare);
    times.PreToolUse.push(before);
    times.PostToolUse.push(after);
  }
  return times;
}

async function benchHook({ admin }: Installation): Promise<void> {
  const { token } = await admin.addAgent({ name: 'bench', preset: 'coding' });
  const home = tempFolder();
  const credentialsFile = join(home, 'agent.json');
  await writeFile(credentialsFile, JSON.stringify({ url: admin.url, agentToken: token }));

  const times = await measure(home, credentialsFile);
  const wallMs = (timings: Timing[]) => timings.map(({ ms }) => ms);
  const bareMs = median(wallMs(times['node -e 0']));
  const rows = Object.entries(times).map(([what, each]) => ({
    what,
    medianMs: Math.round(median(wallMs(each))),
    p95Ms: Math.round(percentile(wallMs(each), 0.95)),
    addedMs: Math.round(median(wallMs(each)) - bareMs),
    meanCpuMs: Math.round(mean(each.map(({ cpuMs }) => cpuMs))),
  }));
  console.log(`${RUNS} runs, ${machine()}, ${machineLoad()}`);
  console.table(rows);
  if (rows.some(({ addedMs }) => addedMs > BUDGET_MS)) {
    console.error(`The hook adds more than ${BUDGET_MS} ms.`);
    process.exitCode = 1;
  }
}

if (!Number.isInteger(RUNS) || RUNS < 1) throw new Error('RUNS must be a whole number from 1.');
void withTestServers(() => Installation.with(benchHook));
