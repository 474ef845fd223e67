import { execFile } from 'node:child_process';
import { homedir } from 'node:os';
import type { Installer, HookVerdict } from '../setup/installer';

const PATIENCE_MS = 45_000;

export type Trial = HookVerdict & { ms: number };

/** Runs a hook as the agent would, but from the root folder and with no PATH, neither of which it may need. */
export function tryHook(installer: Installer, command: string, input: string): Promise<Trial> {
  const startedMs = performance.now();
  const options = { cwd: '/', env: { ...process.env, HOME: homedir(), PATH: '' }, timeout: PATIENCE_MS };
  return new Promise((resolve) => {
    const child = execFile(
      '/bin/sh',
      ['-c', installer.guarding(command)],
      options,
      (_error, stdout, stderr) => {
        const none: HookVerdict = { decision: 'none', reason: stderr.trim() || 'It gave no answer.' };
        resolve({ ...(installer.verdictIn(stdout) ?? none), ms: Math.round(performance.now() - startedMs) });
      },
    );
    child.stdin?.on('error', () => undefined).end(input);
  });
}
