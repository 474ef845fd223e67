import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, ROOT, tempFolder } from '@holdpoint/testing';

const MAIN = join(ROOT, 'dist/apps/faults/src/main.js');
const PATIENTLY = { timeoutMs: 120_000 };

function livingProcesses() {
  const lines = execFileSync('ps', ['-Aww', '-o', 'pid=,ppid=,stat=,args='], { encoding: 'utf8' });
  return [...lines.matchAll(/^ *(\d+) +(\d+) +[^Z ]\S* +(.*)$/gm)].map(([, pid, parent, args]) => ({
    pid: Number(pid),
    parent: Number(parent),
    args,
  }));
}

function descendantsOf(pid: number, all = livingProcesses()): typeof all {
  return all
    .filter(({ parent }) => parent === pid)
    .flatMap((each) => [each, ...descendantsOf(each.pid, all)]);
}

describe('the fault run', () => {
  it.each(['SIGINT', 'SIGKILL'] as const)(
    'leaves no process after %s, not even a paused one',
    async (signal) => {
      const folder = tempFolder();
      const run = spawn(process.execPath, [MAIN], {
        env: { ...process.env, TMPDIR: folder },
        stdio: 'ignore',
      });
      const exited = once(run, 'exit');
      let started: ReturnType<typeof livingProcesses>;
      try {
        started = await eventually(() => {
          const found = descendantsOf(run.pid!);
          const last = found.filter(({ args }) => args.includes('serve notifier-slack'));
          // The service, and its watcher.
          expect(last).toHaveLength(2);
          process.kill(last[0].pid, 'SIGSTOP');
          return found;
        }, PATIENTLY);
      } finally {
        run.kill(signal);
      }

      const [exitCode] = await exited;
      await eventually(() => {
        expect(livingProcesses().filter(({ pid }) => started.some((each) => each.pid === pid))).toEqual([]);
      }, PATIENTLY);
      expect(exitCode).toBe(signal === 'SIGINT' ? 130 : null);
      expect(readdirSync(folder)).toHaveLength(signal === 'SIGINT' ? 0 : 1);
    },
  );
});
