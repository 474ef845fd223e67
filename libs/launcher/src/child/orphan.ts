import { spawnSync } from 'node:child_process';
import { readFileSync, rmSync, statSync } from 'node:fs';
import { errorCode, readIfPresent } from '../files';
import { poll } from '../poll';

const EXIT_TIMEOUT_MS = 60_000;

/**
 * A word for a server's command line that ties the process to its folder. It comes from the inode, so a copy
 * of a folder, pid file and all, never claims the original's server.
 */
export function markerOf(home: string): string {
  const { dev, ino } = statSync(home, { bigint: true });
  return `holdpoint-${dev}-${ino}`;
}

/** Ends the server that a killed launcher left behind. A pid that now names another process is left alone. */
export async function endOrphan(pidFile: string, marker: string): Promise<void> {
  const pid = Number.parseInt(readIfPresent(pidFile) ?? '');
  const isOurs = () => pid > 1 && commandWords(pid).some((word) => word.split('=').pop() === marker);
  if (isOurs()) {
    signal(pid, 'SIGINT');
    // In case it was suspended. Its group includes its watcher.
    signal(-pid, 'SIGCONT');
    if (!(await poll(() => !isOurs(), EXIT_TIMEOUT_MS))) {
      throw new Error(`A server from an earlier run (pid ${pid}) does not stop. End it, then start again.`);
    }
  }
  rmSync(pidFile, { force: true });
}

function commandWords(pid: number): string[] {
  if (process.platform !== 'linux') {
    return spawnSync('/bin/ps', ['-ww', '-o', 'command=', '-p', `${pid}`], { encoding: 'utf8' }).stdout.split(
      /\s/,
    );
  }
  try {
    return readFileSync(`/proc/${pid}/cmdline`, 'utf8').split(/[\0 ]/);
  } catch {
    return [];
  }
}

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch (error) {
    if (errorCode(error) !== 'ESRCH') throw error;
  }
}
