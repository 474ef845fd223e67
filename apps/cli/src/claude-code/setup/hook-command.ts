// The entries that `setup` puts in Claude Code's settings.
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { HOOK_EVENTS, type HookEvent } from '@holdpoint/client/claude';
import { shellWords } from '@holdpoint/console';

/** A gate that holds may wait overnight for a phone. */
const WAIT_SECONDS = 86_400;
/** The hook's own deny comes first, and says why. */
const MARGIN_SECONDS = 60;
const OTHER_EVENT_SECONDS = 30;

export interface CommandHook {
  type: 'command';
  command: string;
  timeout: number;
  onFailure?: 'block';
  statusMessage?: string;
}
export type Hooks = Record<HookEvent, CommandHook>;

function program(folder = __dirname): string {
  const file = join(folder, 'bin', 'holdpoint.js');
  return existsSync(file) || dirname(folder) === folder ? file : program(dirname(folder));
}

/** Every path is absolute, so that the hook needs nothing of the folder or the PATH that it is run with. */
export function hooksFor(credentialsFile: string): Hooks {
  const words = ['hook', 'claude-code', '--credentials', credentialsFile, '--timeout', String(WAIT_SECONDS)];
  const command = shellWords([process.execPath, program(), ...words]);
  const other: CommandHook = { type: 'command', command, timeout: OTHER_EVENT_SECONDS };
  return {
    ...(Object.fromEntries(HOOK_EVENTS.map((event) => [event, other])) as Hooks),
    PreToolUse: {
      type: 'command',
      // Versions before 2.1.295 lack `onFailure`, and block on this status alone.
      command: `${command} || exit 2`,
      timeout: WAIT_SECONDS + MARGIN_SECONDS,
      onFailure: 'block',
      statusMessage: 'Asking Holdpoint',
    },
  };
}

/** Also one that was written by hand, or by another installation. Left beside ours, it would spend the approval first. */
export const isOurCommand = (command: unknown): command is string =>
  typeof command === 'string' &&
  /(?:^|[\s/'"])holdpoint(?:\.js)?['"]? hook claude-code(?:\s|$)/.test(command);

/** The agent whose credentials file a command of ours names. */
export const agentIn = (command: string): string | undefined =>
  /\/claude-code\/([a-z0-9-]{1,63})\.json/.exec(command)?.[1];
