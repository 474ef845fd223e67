// Times the two hooks of a shell call that policy allows, as `setup` installs them for Claude Code, against two
// starts of a Node.js that does nothing.
// Usage: node dist/apps/bench/src/hook.js [RUNS]
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { cleanEnvironment, HOLDPOINT_BIN, tempFolder, withTestServers } from '@holdpoint/testing';
import { Installation } from './installation';
import { cpuMsOf, machine, machineLoad, mean, median, percentile } from './measure';

const MOST_TIMES_BARE = 2;
const WARM_UP_RUNS = 20;
const RUNS = Number(process.argv[2] ?? 50);

interface Timing {
  ms: number;
  cpuMs: number;
}

const sum = (a: Timing, b: Timing): Timing => ({ ms: a.ms + b.ms, cpuMs: a.cpuMs + b.cpuMs });

async function timed(args: string[], home: string, input?: object): Promise<Timing & { stdout: string }> {
  const env = { ...cleanEnvironment(), HOME: home, CLAUDE_CONFIG_DIR: '' };
  const [startedMs, startedCpuMs] = [performance.now(), cpuMsOf(process.pid, 'children')];
  const child = spawn(process.execPath, args, { env });

  child.stdin.end(input && JSON.stringify(input));
  const [stdout] = await Promise.all([text(child.stdout), once(child, 'close')]);
  const ms = performance.now() - startedMs;
  return { ms, cpuMs: cpuMsOf(process.pid, 'children') - startedCpuMs, stdout };
}

/** They take turns, so that a change in the machine's load falls on all alike. */
async function measure(home: string, hook: string[], cwd: string) {
  const session = { session_id: 'bench', cwd };
  const prompt = { hook_event_name: 'UserPromptSubmit', prompt: 'Fix the login page', source: 'user' };
  await timed(hook, home, { ...session, ...prompt });

  const runs = [];
  for (let run = -WARM_UP_RUNS; run < RUNS; run++) {
    const call = {
      ...session,
      tool_name: 'Bash',
      tool_input: { command: 'git status' },
      tool_use_id: `call${run}`,
    };
    const bare = sum(await timed(['-e', '0'], home), await timed(['-e', '0'], home));
    const before = await timed(hook, home, { ...call, hook_event_name: 'PreToolUse' });
    const after = await timed(hook, home, { ...call, hook_event_name: 'PostToolUse' });
    if (!before.stdout.includes('"permissionDecision":"allow"') || after.stdout !== '{}\n') {
      throw new Error(`The call did not go through: ${before.stdout}${after.stdout}`);
    }
    if (run >= 0) runs.push({ bare, before, after, both: sum(before, after) });
  }
  return runs;
}

/** A home with the hooks in its settings, since they do more where they will hear of Claude Code's dialog. */
async function install(home: string, credentials: object): Promise<string[]> {
  const hook = [HOLDPOINT_BIN, 'hook', 'claude-code', '--credentials', join(home, 'agent.json')];
  const group = [{ hooks: [{ type: 'command', command: hook.join(' ') }] }];
  const hooks = { PreToolUse: group, PermissionRequest: group, PostToolUse: group };
  await mkdir(join(home, '.claude'));
  await writeFile(join(home, '.claude/settings.json'), JSON.stringify({ hooks }));
  await writeFile(join(home, 'agent.json'), JSON.stringify(credentials));
  return hook;
}

async function benchHook({ admin }: Installation): Promise<void> {
  const { token } = await admin.addAgent({ name: 'bench', preset: 'coding' });
  const [home, project] = [tempFolder(), tempFolder()];
  execFileSync('git', ['init', '--quiet', project]);
  const runs = await measure(home, await install(home, { url: admin.url, agentToken: token }), project);

  const rowOf = (what: keyof (typeof runs)[number]) => {
    const wallMs = runs.map((run) => run[what].ms);
    return {
      medianMs: Math.round(median(wallMs)),
      p95Ms: Math.round(percentile(wallMs, 0.95)),
      meanCpuMs: Math.round(mean(runs.map((run) => run[what].cpuMs))),
    };
  };
  const ratio = median(runs.map(({ both, bare }) => both.ms / bare.ms));
  console.log(`${RUNS} runs, ${machine()}, ${machineLoad()}`);
  console.table({
    'node -e 0, twice': rowOf('bare'),
    'Both hooks': rowOf('both'),
    PreToolUse: rowOf('before'),
    PostToolUse: rowOf('after'),
  });
  console.log(`Both hooks take ${ratio.toFixed(2)} times as long. The bound is ${MOST_TIMES_BARE}.`);
  if (ratio > MOST_TIMES_BARE) process.exitCode = 1;
}

if (!Number.isInteger(RUNS) || RUNS < 1) throw new Error('RUNS must be a whole number from 1.');
void withTestServers(() => Installation.with(benchHook));
