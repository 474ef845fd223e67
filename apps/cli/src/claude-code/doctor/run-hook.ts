import { execFile } from 'node:child_process';
import { homedir } from 'node:os';
import type { HookOutput } from '@holdpoint/client/claude';

const PATIENCE_MS = 45_000;

export interface Ran {
  decision: 'allow' | 'deny' | 'none';
  reason: string;
  ms: number;
}

/** Runs a hook as Claude Code would, but from the root folder and with no PATH, neither of which it may need. */
export function runHook(command: string, input: string): Promise<Ran> {
  const startedMs = performance.now();
  const options = { cwd: '/', env: { ...process.env, HOME: homedir(), PATH: '' }, timeout: PATIENCE_MS };
  return new Promise((resolve) => {
    const child = execFile('/bin/sh', ['-c', command], options, (_error, stdout, stderr) => {
      const ms = Math.round(performance.now() - startedMs);
      resolve({ decision: 'none', reason: stderr.trim() || 'It gave no answer.', ...decisionIn(stdout), ms });
    });
    child.stdin?.on('error', () => undefined).end(input);
  });
}

function decisionIn(stdout: string): Partial<Ran> {
  try {
    const answer = (JSON.parse(stdout) as HookOutput).hookSpecificOutput;
    if (answer?.hookEventName !== 'PreToolUse' || !answer.permissionDecision) return {};
    return { decision: answer.permissionDecision, reason: answer.permissionDecisionReason ?? '' };
  } catch {
    return {};
  }
}
